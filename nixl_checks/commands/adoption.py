"""Works out first settings for a repository."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from importlib import metadata

from nixl_checks.checks.spdx_header.header import LICENSE_TAG
from nixl_checks.checks.spdx_header.holders import majority_holder, tracked_headers
from nixl_checks.checks.table import CHECKS
from nixl_checks.checks.version_drift.components import built_in_names, load_components
from nixl_checks.checks.version_drift.survey import survey
from nixl_checks.commands.opening import whole_view
from nixl_checks.facts.files import Files
from nixl_checks.repo.cloning import without_credentials
from nixl_checks.settings.loading import SETTINGS_FILE, Settings
from nixl_checks.system.writing import create


def write_settings(files: Files, settings: Settings, preset: str | None) -> str:
    lines = ["# Settings of nixl-checks; `nixl-checks explain CHECK` lists each check's keys."]
    if preset:
        lines.append(f"preset = {toml_value(preset)}")
    else:
        lines += ["exclude = []", "", "[spdx-header]", *_header_lines(files, settings)]
        lines += ["", "[version-drift]", f"components = {toml_value(_components(files, settings))}"]
    text = "\n".join(lines) + "\n"
    create(os.path.join(files.snapshot.git.root, SETTINGS_FILE), text.encode())
    return text


def hook_entry() -> str:
    """The entry for .pre-commit-config.yaml, pointing where this copy was installed from."""
    try:
        origin = json.loads(
            metadata.distribution("nixl-checks").read_text("direct_url.json") or "{}"
        )
    except metadata.PackageNotFoundError:
        origin = {}
    is_source = "vcs_info" in origin or "dir_info" in origin
    url = (
        json.dumps(without_credentials(origin["url"]))
        if is_source
        else "PATH-OR-GIT-URL-OF-NIXL-CHECKS"
    )
    revision = origin.get("vcs_info", {}).get(
        "commit_id", "main  # then pin it: pre-commit autoupdate"
    )
    hooks = (
        f"      - id: {check.id}\n" + "        args: [--fix]\n" * (check.id == "spdx-header")
        for check in CHECKS.values()
        if check.default
    )
    return (
        "default_install_hook_types: [pre-commit, pre-merge-commit, pre-push]\n"
        f"repos:\n  - repo: {url}\n    rev: {revision}\n    hooks:\n{''.join(hooks)}"
    )


def toml_value(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _header_lines(files: Files, settings: Settings) -> Iterator[str]:
    headers = tracked_headers(whole_view("spdx-header", files, settings), None)
    holder = majority_holder(headers)
    yield f"holders = {toml_value([holder])}" if holder else '# holders = ["Your Organisation"]'
    licenses = Counter(
        re.sub(r"\s*(?:\*/|-->|#[}>]).*", "", line.partition(LICENSE_TAG)[2]).strip()
        for header in headers.values()
        for line in header.license_lines[:1]
    )
    most = [name for name, count in licenses.most_common(1) if count * 2 > licenses.total()]
    yield f"license = {toml_value(most[0])}" if most else '# license = "Apache-2.0"'
    yield '# require = ["*.py", "*.sh"]  # files that must have a header'


def _components(files: Files, settings: Settings) -> list[str]:
    view = whole_view("version-drift", files, settings)
    components = load_components({"components": built_in_names()})
    return [each.name for each in components if survey(view, each).pins] or ["doca"]
