import os
import resource

import pytest

from nixl_checks.cli import main
from nixl_checks.commands import bumping
from nixl_checks.facts import files
from nixl_checks.model.errors import Refusal
from nixl_checks.model.finding import Rewrite
from nixl_checks.repo.git import Git
from nixl_checks.repo.rewriting import write_all, write_each
from tests.scratch import NOW, TENSOR_BUG, header

FIXED = TENSOR_BUG.replace("if x", "if x is not None")


def test_one_fix_calls_for_another_and_both_land_in_one_run(repo):
    repo.commit({"a.py": header(2023) + TENSOR_BUG}, 2023)
    (repo.root / "a.py").chmod(0o751)
    assert repo.found("--fix") == ["a.py:1 stale-year", "a.py:7 ambiguous-truth"]
    assert repo.read("a.py") == header(f"2023-{NOW}") + FIXED
    assert (repo.root / "a.py").stat().st_mode & 0o777 == 0o751
    assert repo.found("--fix") == []


@pytest.mark.parametrize("name", ["a.py", "a b.py", 'é"\n.py'])
def test_diff_changes_nothing_and_applies_to_what_fix_writes(repo, name):
    text = header(2023) + TENSOR_BUG.rstrip()
    repo.commit({name: text}, 2023)
    done = repo.run("check", "--diff")
    assert (done.returncode, repo.read(name)) == (1, text)
    repo.call("git", "apply", input=done.stdout, check=True)
    assert repo.read(name) == header(f"2023-{NOW}") + FIXED.rstrip()


def test_staged_fix_leaves_unstaged_work_alone(repo):
    repo.stage({"a.py": TENSOR_BUG, "b.py": TENSOR_BUG})
    repo.write({"a.py": TENSOR_BUG + "more = 1\n"})
    assert "a.py: not fixed: the file in the working tree differs" in repo.refusal(
        "check", "--staged", "--fix"
    )
    assert (repo.read("a.py"), repo.read("b.py")) == (TENSOR_BUG + "more = 1\n", FIXED)


def test_full_disk_leaves_the_file_whole(repo):
    text = TENSOR_BUG + "# filler\n" * 1000
    repo.commit({"a.py": text})

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    options = {"preexec_fn": limit, "env": {"PYTHONDONTWRITEBYTECODE": "1"}}
    assert "File too large" in repo.refusal("check", "--fix", **options)
    assert repo.git("status", "--porcelain") == ""


def test_nothing_is_read_or_written_through_a_symlink(repo, tmp_path):
    repo.commit({"a.py": TENSOR_BUG, "sub/a.py": TENSOR_BUG})
    (repo.root / "sub").rename(outside := tmp_path / "outside")
    (repo.root / "a.py").unlink()
    os.symlink(outside, repo.root / "sub")
    os.symlink(outside / "a.py", repo.root / "a.py")
    assert repo.found("--fix") == repo.found("--fix", "a.py", "sub/a.py") == []
    assert "not a regular file" in repo.refusal("check", "--fix", "--staged", ".")
    assert (outside / "a.py").read_text() == TENSOR_BUG


def test_file_that_changed_since_it_was_read_stops_its_own_fix_or_a_whole_bump(repo):
    repo.commit({"a": "old", "b": "changed"})
    rewrites = {name: Rewrite(b"old", b"new") for name in "ab"}
    with pytest.raises(Refusal, match="nothing was changed, because of b"):
        write_all(Git(str(repo.root)), rewrites)
    assert repo.git("status", "--porcelain") == ""
    assert list(write_each(Git(str(repo.root)), rewrites)) == ["b"]
    assert (repo.read("a"), repo.read("b")) == ("new", "changed")


def test_file_edited_after_its_pins_were_found_stops_a_bump(repo, monkeypatch, capsys):
    pin = "DOCA_VERSION=3.3.0\n"
    repo.commit({"a.sh": pin, "b.sh": pin})
    survey = bumping.survey

    def survey_then_edit(*args):
        found = survey(*args)
        repo.write({"a.sh": "set -e\n" + pin})
        return found

    monkeypatch.setattr(files, "_KEPT_CHARACTERS", 0)
    monkeypatch.setattr(bumping, "survey", survey_then_edit)
    monkeypatch.chdir(repo.root)
    assert main(["bump", "doca", "3.5.0"]) == 2
    assert "a.sh was edited meanwhile" in capsys.readouterr().err
    assert (repo.read("a.sh"), repo.read("b.sh")) == ("set -e\n" + pin, pin)


def test_interrupted_write_leaves_the_old_file_and_no_other(repo, monkeypatch):
    def interrupt(handle):
        raise KeyboardInterrupt

    repo.commit({"a": "old"})
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_each(Git(str(repo.root)), {"a": Rewrite(b"old", b"new")})
    assert repo.git("status", "--porcelain") == ""


def test_text_that_the_encoding_cannot_hold_is_not_written(repo):
    settings = '[spdx-header]\nholders = ["日本"]\nrequire = ["*.sh"]\n'
    repo.commit({".nixl-checks.toml": settings, "a.sh": b"echo \xe9\n"})
    assert "encoding" in repo.refusal("check", "--fix")
    assert repo.git("status", "--porcelain") == ""
