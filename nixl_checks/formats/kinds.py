"""Tells a file's language from its name, or from its shebang."""

import re
from functools import lru_cache

ATTRIBUTES_FILE = ".gitattributes"
_BY_SUFFIX = {
    suffix: kind
    for kind, suffixes in {
        "c": "c cc cpp cxx c++ h hh hpp hxx h++ cu cuh hip tpp ipp",
        "cmake": "cmake",
        "dockerfile": "dockerfile containerfile",
        "json": "json",
        "markdown": "md markdown mdx",
        "prose": "rst txt adoc asciidoc org tex",
        "python": "py pyi",
        "rust": "rs",
        "shell": "sh bash ksh zsh sbatch slurm",
        "template": "in j2 jinja jinja2 template tmpl tpl",
        "toml": "toml",
        "wrap": "wrap",
        "yaml": "yaml yml",
    }.items()
    for suffix in suffixes.split()
}
_BY_NAME = {
    "CMakeLists.txt": "cmake",
    "Cargo.lock": "toml",
    "meson.build": "meson",
    "meson.options": "meson",
    "meson_options.txt": "meson",
    "poetry.lock": "toml",
    "uv.lock": "toml",
}
# `Dockerfile.rocm` is a Dockerfile; `Dockerfile.patch` and `test_dockerfile.go` are not.
_DOCKERFILE = r"""(?x)
    (?!.*\.(?:dockerignore|patch|diff|orig|rej|bak|go|js|ts|rb|java|html|png|svg|m4|erb|log|env)$)
    (?:(?:Docker|Container)file(?:[._-].*)? | .*[_-]Dockerfile | dockerfile)$
    """
_SHELLS = ("sh", "bash", "dash", "ash", "ksh", "zsh")


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def folders_above(path: str) -> list[str]:
    """From the root down, each ready to have a name appended."""
    return ["", *(path[: slash.end()] for slash in re.finditer("/", path))]


@lru_cache(maxsize=16)  # each check asks about the same file in turn
def suffix_of(path: str) -> str:
    stem, _, suffix = name_of(path).rpartition(".")
    return suffix.lower() if stem else ""


def kind_of(path: str, text: str = "") -> str:
    """The file's language, or "" if unknown. With `text`, a shebang counts too."""
    name, suffix = name_of(path), suffix_of(path)
    kind = _BY_NAME.get(name) or _BY_SUFFIX.get(suffix, "")
    if not kind and "file" in name and re.match(_DOCKERFILE, name):
        return "dockerfile"
    if (kind == "shell" or not (kind or suffix)) and (program := interpreter_of(text)):
        return "shell" if program in _SHELLS else "python" if program.startswith("python") else ""
    return kind


def interpreter_of(text: str) -> str:
    """The bare name of the program in the shebang, or ""."""
    if not text.startswith("#!"):
        return ""
    names = (name_of(word) for word in text[2:200].partition("\n")[0].split() if "=" not in word)
    return next((name for name in names if name != "env" and not name.startswith("-")), "")
