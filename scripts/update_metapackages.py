"""Regenerate the bundled table of what each metapackage release requires of its backends.

Run `make metapackages`. It reads the package index that pip is configured with. The table is
replaced only after every download has succeeded.
"""

import argparse
import io
import json
import os
import re
import subprocess
import sys
import tarfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from email.parser import BytesHeaderParser
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import requests
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version
from pypi_simple import PYPI_SIMPLE_ENDPOINT, DistributionPackage, NoSuchProjectError, PyPISimple

TABLE = Path(__file__).parent.parent / "nixl_checks" / "data" / "metapackages.json"
TIMEOUT = 120
T = TypeVar("T")
# Requirements are recorded as they apply on the platform that GPU stacks are built for.
PLATFORM = {"sys_platform": "linux", "platform_system": "Linux", "platform_machine": "x86_64"}


class Family(NamedTuple):
    backends: str  # a pattern for the names of its backends
    match: str
    # Backends that no release has to require, yet that must match when they are installed.
    companions: tuple[str, ...] = ()
    # Backends require each other, and they are numbered apart from the metapackage.
    second_level: bool = False


FAMILIES = {
    "nixl": Family(r"nixl-cu\d+", "exact"),
    "jax": Family(r"jaxlib|jax-cuda\d+-plugin", "exact", companions=("jaxlib",)),
    "flashinfer-python": Family(r"flashinfer-cubin", "exact", companions=("flashinfer-cubin",)),
    "pyqt6": Family(r"pyqt6-qt6", "minor"),
    "cuda-toolkit": Family(r"nvidia-.*", "minor", second_level=True),
}


class RemoteFile(io.RawIOBase):
    """Reads parts of a download, so that a wheel's metadata costs kilobytes."""

    def __init__(self, session: requests.Session, url: str) -> None:
        self._session, self._url, self._position = session, url, 0
        self._whole: bytes | None = None
        response = self._get(0, 0)
        self._size = int(response.headers.get("Content-Range", "/0").rpartition("/")[2])
        if response.status_code != requests.codes.partial_content:
            self._whole, self._size = response.content, len(response.content)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        start, end = self._position, min(self._position + len(buffer), self._size)
        if start >= end:
            return 0
        data = self._whole[start:end] if self._whole else self._get(start, end - 1).content
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def _get(self, first: int, last: int) -> requests.Response:
        headers = {"Range": f"bytes={first}-{last}", "Accept-Encoding": "identity"}
        response = self._session.get(self._url, headers=headers, timeout=TIMEOUT)
        response.raise_for_status()
        return response


class Index:
    def __init__(self, url: str) -> None:
        self._client = PyPISimple(url)
        self.releases = cache(self._releases)

    def _releases(self, name: str) -> dict[Version, DistributionPackage]:
        """One file of each final release, preferring a Linux wheel."""
        files = self._client.get_project_page(name, timeout=TIMEOUT).packages
        files.sort(
            key=lambda f: (not f.is_yanked, f.package_type == "wheel", "linux" in f.filename)
        )
        releases = {}
        for file in files:
            try:
                version = Version(file.version or "")
            except InvalidVersion:
                continue
            if not version.is_prerelease:
                releases[version] = file
        return dict(sorted(releases.items()))

    def requirements(self, file: DistributionPackage) -> list[str]:
        if file.package_type != "wheel":
            return self._sdist_requirements(file)
        if file.has_metadata:
            metadata = self._client.get_package_metadata_bytes(file, timeout=TIMEOUT)
        else:
            remote = io.BufferedReader(RemoteFile(self._client.s, file.url), 64 * 1024)
            with zipfile.ZipFile(remote) as wheel:
                names = (n for n in wheel.namelist() if re.fullmatch(r"[^/]+-info/METADATA", n))
                metadata = wheel.read(next(names))
        return _requires_dist(metadata)

    def _sdist_requirements(self, file: DistributionPackage) -> list[str]:
        response = self._client.s.get(file.url, timeout=TIMEOUT)
        response.raise_for_status()
        with tarfile.open(fileobj=io.BytesIO(response.content)) as archive:
            for member in sorted(archive, key=lambda member: member.name.endswith("PKG-INFO")):
                wanted = re.fullmatch(
                    r"[^/]+/(PKG-INFO|[^/]+\.egg-info/requires\.txt)", member.name
                )
                if wanted and (content := archive.extractfile(member)):
                    read = _requires_dist if wanted[1] == "PKG-INFO" else _requires_txt
                    return read(content.read())
        return []


def _requires_dist(metadata: bytes) -> list[str]:
    return [
        str(line) for line in BytesHeaderParser().parsebytes(metadata).get_all("Requires-Dist", [])
    ]


def _requires_txt(content: bytes) -> list[str]:
    lines, extra = [], ""
    for line in filter(None, map(str.strip, content.decode().splitlines())):
        if line.startswith("["):
            extra = line.strip("[]").partition(":")[0]
        else:
            lines.append(f"{line} ; extra == '{extra}'" if extra else line)
    return lines


def by_extra(lines: Iterable[str], family: Family, version: Version) -> dict[str, str]:
    """Each extra's requirements on backends, with `-` for the unconditional ones.

    The extra `all` is `*` where it is just every other extra together.
    """
    extras = defaultdict(set)
    for line in lines:
        name = canonicalize_name(re.split(r"[^\w.-]", line, maxsplit=1)[0])
        if not re.fullmatch(family.backends, name):
            continue
        requirement = Requirement(line)
        # `$` stands for the release's own version, which lets like releases share a row.
        own = rf"(?<=[=<>]){re.escape(str(version))}(?![.\d])"
        text = name + re.sub(own, "$", str(requirement.specifier))
        marker = requirement.marker
        for extra in re.findall(r"extra == \"([^\"]+)", str(marker)) or [""]:
            if not marker or marker.evaluate({**PLATFORM, "extra": extra}):
                extras[str(canonicalize_name(extra)) or "-"].add(text)
    if extras.get("all") == set().union(*(texts for key, texts in extras.items() if key != "all")):
        extras["all"] = {"*"}
    return _grouped((extra, " ".join(sorted(texts))) for extra, texts in sorted(extras.items()))


def _grouped(pairs: Iterable[tuple[str, T]]) -> dict[str, T]:
    """A table in which keys with equal values are joined by spaces."""
    rows: dict[str, tuple[list[str], T]] = {}
    for key, value in pairs:
        rows.setdefault(json.dumps(value), ([], value))[0].append(key)
    return {" ".join(keys): value for keys, value in rows.values()}


def requirement_rows(index: Index, name: str, family: Family) -> dict[str, dict[str, str]]:
    """Requirements by release, with releases that say the same in one row."""
    releases = index.releases(name)
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(index.requirements, releases.values()))
    pairs = zip(releases, found, strict=True)
    return _grouped((str(version), by_extra(lines, family, version)) for version, lines in pairs)


def describe(index: Index, name: str, family: Family) -> dict[str, Any]:
    rows = requirement_rows(index, name, family)
    texts = " ".join(text for extras in rows.values() for text in extras.values())
    backends = {re.split(r"[^\w.-]", text)[0] for text in texts.split() if text != "*"} | set(
        family.companions
    )
    versions, second_level = {}, {}
    for backend in sorted(backends):
        try:
            versions[backend] = " ".join(map(str, index.releases(backend)))
        except NoSuchProjectError:  # published on another index only
            continue
        if family.second_level:
            found = requirement_rows(index, backend, family)
            if needs := {key: extras["-"] for key, extras in found.items() if "-" in extras}:
                second_level[backend] = needs
    return {
        "match": family.match,
        "companions": " ".join(family.companions),
        "yanked": " ".join(str(v) for v, file in index.releases(name).items() if file.is_yanked),
        "releases": rows,
        "backend-releases": versions,
        "second-level": second_level,
    }


def compact(value: Any, depth: int = 0) -> str:
    """JSON with one line for each row, so that a new release makes a small diff."""
    if depth == 3 or not isinstance(value, dict) or not value:
        return json.dumps(value, separators=(",", ":"))
    rows = (f"{' ' * depth} {json.dumps(k)}: {compact(v, depth + 1)}" for k, v in value.items())
    return "{\n" + ",\n".join(rows) + f"\n{' ' * depth}}}"


def configured_index() -> str:
    command = [sys.executable, "-m", "pip", "config", "list"]
    listing = subprocess.run(command, capture_output=True, text=True).stdout
    for key in ":env:.index-url", "install.index-url", "global.index-url":
        if match := re.search(rf"(?m)^{re.escape(key)}='(.+)'$", listing):
            return match[1]
    return PYPI_SIMPLE_ENDPOINT


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--index-url", help="default: pip's")
    parser.add_argument("--table", type=Path, default=TABLE)
    options = parser.parse_args(arguments)
    index = Index(options.index_url or configured_index())
    try:
        table = {name: describe(index, name, family) for name, family in FAMILIES.items()}
    except (OSError, NoSuchProjectError, zipfile.BadZipFile, tarfile.TarError) as error:
        print(f"{options.table} is unchanged: {error}", file=sys.stderr)
        return 2
    temporary = options.table.with_suffix(".new")
    temporary.write_text(compact(table) + "\n")
    temporary.replace(options.table)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
