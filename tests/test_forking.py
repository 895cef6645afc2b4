import os
import signal
import time

import pytest

from nixl_checks import forking


@pytest.fixture
def always_sharing(monkeypatch):
    monkeypatch.setattr(forking, "_SAMPLE_SECONDS", -1)
    monkeypatch.setattr(forking, "_WORTH_SHARING_SECONDS", -1)
    monkeypatch.setattr(forking, "_cores", lambda: 3)


def test_shared_work_keeps_its_order(always_sharing):
    results = forking.shared_map(lambda n: (n * n, os.getpid()), range(20))
    assert [square for square, _ in results] == [n * n for n in range(20)]
    assert len({pid for _, pid in results}) == 3


def test_share_of_a_killed_child_is_done_again(always_sharing):
    parent = os.getpid()

    def work(n):
        return n if os.getpid() == parent else os.kill(os.getpid(), signal.SIGKILL)

    assert forking.shared_map(work, range(9)) == list(range(9))


@pytest.mark.parametrize(
    "work", [lambda: os.kill(os.getpid(), signal.SIGKILL), lambda: time.sleep(60)]
)
def test_isolated_work_may_crash_or_hang(work):
    with pytest.raises(forking.ChildFailed):
        forking.isolated(work, 1)
