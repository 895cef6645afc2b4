import json
import os
import signal
import time

import pytest

from nixl_checks.cli import main
from nixl_checks.engine import runner
from nixl_checks.system import workers
from tests.scratch import CONFLICT, TENSOR_BUG, header


@pytest.fixture
def always_sharing(monkeypatch):
    monkeypatch.setattr(workers, "_SAMPLE_SECONDS", -1)
    monkeypatch.setattr(workers, "_WORTH_SHARING_SECONDS", -1)
    monkeypatch.setattr(workers, "_cores", lambda: 3)


def test_shared_work_keeps_its_order(always_sharing):
    results = workers.shared_map(lambda n: (n * n, os.getpid()), range(20))
    assert [square for square, _ in results] == [n * n for n in range(20)]
    assert len({pid for _, pid in results}) == 3


def test_share_of_a_killed_child_is_done_again(always_sharing):
    parent = os.getpid()

    def work(n):
        return n if os.getpid() == parent else os.kill(os.getpid(), signal.SIGKILL)

    assert workers.shared_map(work, range(9)) == list(range(9))


def test_work_is_started_elsewhere_only_when_worthwhile(always_sharing):
    with workers.meanwhile(os.getpid, True) as there, workers.meanwhile(os.getpid, False) as here:
        assert there() != here() == os.getpid()


def test_error_of_work_started_elsewhere_surfaces(always_sharing):
    with workers.meanwhile(lambda: 1 / 0, True) as answer, pytest.raises(ZeroDivisionError):
        answer()


@pytest.mark.parametrize("way", [[], ["--rev=HEAD"], ["--select=spdx-header,tensor-truthiness"]])
def test_many_processes_give_the_report_of_one(repo, always_sharing, monkeypatch, capsys, way):
    files = {"a.py": header(2023) + TENSOR_BUG, "b.txt": CONFLICT, "c.sh": b"\0"}
    repo.commit({**files, "d.sh": "DOCA_VERSION=3.3.0\nDOCA_VERSION=3.5.0\n"}, 2024)
    monkeypatch.setattr(runner, "_MANY_FILES", 0)
    monkeypatch.chdir(repo.root)
    assert main(["check", "--format=json", *way]) == 1
    assert json.loads(capsys.readouterr().out) == repo.report(*way)


@pytest.mark.parametrize("text", [header(2023), TENSOR_BUG], ids=["repository check", "file check"])
def test_file_edited_after_a_child_read_it_is_not_fixed(
    repo, always_sharing, monkeypatch, capsys, text
):
    repo.commit({"a.txt": "a\n", "b.txt": "b\n", "c.py": text}, 2024)
    drop = runner.Suppressor.drop_silenced

    def edit_then_drop(run, outcomes):
        repo.write({"c.py": "# edited\n" + text})
        return drop(run, outcomes)

    monkeypatch.setattr(runner, "_MANY_FILES", 0)
    monkeypatch.setattr(runner.Suppressor, "drop_silenced", edit_then_drop)
    monkeypatch.chdir(repo.root)
    assert main(["check", "--fix"]) == 2
    assert "changed while it was being checked" in "".join(capsys.readouterr())
    assert repo.read("c.py") == "# edited\n" + text


@pytest.mark.parametrize(
    "work", [lambda: os.kill(os.getpid(), signal.SIGKILL), lambda: time.sleep(60)]
)
def test_isolated_work_may_crash_or_hang(work):
    with pytest.raises(workers.ChildFailed):
        workers.isolated(work, 1)
