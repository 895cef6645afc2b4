"""Where a repository came from, and where its files are on the web."""

import re
from typing import NamedTuple
from urllib.parse import quote

from nixl_checks.repo.cloning import without_credentials
from nixl_checks.repo.git import Git, to_bytes, to_text

_ON_A_FORGE = r"""(?x)
    (?: (?:https?|ssh|git):// | [\w.-]+@ )
    (?P<host> (?:[a-z\d-]+\.)*? (?P<forge>github|gitlab) [a-z\d.-]* ) (?P<port>:\d+(?=/))? [:/]/?
    (?P<project> [\w.-]+ (?:/[\w.-]+?)+? ) (?:\.git)? /?
"""


class Forge(NamedTuple):
    """A project's pages on GitHub or GitLab."""

    start: str

    def commit_url(self, commit: str) -> str:
        return f"{self.start}/commit/{commit}"

    def line_url(self, commit: str, path: str, line: int) -> str:
        return f"{self.start}/blob/{commit}/{quote(to_bytes(path))}#L{line}"


def remote_url(git: Git) -> str | None:
    """That of `origin`, or else of the first remote, without credentials."""
    found = git.attempt("config", "--local", "--get-regexp", r"^remote\..*\.url$")
    urls = dict(re.findall(r"(?m)^(\S+) (.+)", to_text(found.stdout)))
    url = urls.get("remote.origin.url") or next(iter(urls.values()), None)
    return url and without_credentials(url)


def forge_of(url: str) -> Forge | None:
    if not (match := re.fullmatch(_ON_A_FORGE, url, re.ASCII)):
        return None
    port = match["port"] if match["port"] and url.startswith("https") else ""
    start = f"https://{match['host']}{port}/{match['project']}"
    return Forge(f"{start}/-" if match["forge"] == "gitlab" else start)
