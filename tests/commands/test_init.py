import os
import textwrap

import tomli
import yaml

from tests.scratch import TENSOR_BUG, header


def test_writes_what_it_finds_and_shows_what_fails(repo):
    holder = 'A "B" Corp'
    script = header(2024, holder) + "UCX_REF=v1.22.x\n"
    repo.commit({"a.sh": script, "b[1].py": header(2024, holder) + TENSOR_BUG}, 2024)
    done = repo.run("init")
    assert done.returncode == 0
    assert tomli.loads(repo.read(".nixl-checks.toml")) == {
        "exclude": [],
        "spdx-header": {"holders": [holder], "license": "Apache-2.0"},
        "version-drift": {"components": ["ucx"]},
    }
    entry = yaml.safe_load(textwrap.dedent(done.stdout.split("install`:\n\n")[1].split("\n\n")[0]))
    assert entry["repos"][0]["hooks"][0] == {"id": "spdx-header", "args": ["--fix"]}
    assert "ignore[ambiguous-truth]" in done.stdout
    pattern = done.stdout.split("exclude it: add ")[1].split(" to `exclude`")[0]
    repo.write({".nixl-checks.toml": f"exclude = [{pattern}]\n"})
    assert repo.found() == []


def test_never_overwrites(repo, tmp_path):
    repo.commit({"pyproject.toml": "[tool.nixl-checks]\n"})
    assert "pyproject.toml already exist" in repo.run("init").stdout
    assert repo.git("status", "--porcelain") == ""
    (repo.root / "pyproject.toml").unlink()
    os.symlink(tmp_path / "elsewhere", repo.root / ".nixl-checks.toml")
    assert "File exists" in repo.refusal("init")
    assert not (tmp_path / "elsewhere").exists()
