import json

SELECT = "--select=temporary-commits"
INNOCENT = [
    "Add a template",
    "Honour TMPDIR",
    "TEMP_DIR is unset",
    "Read $TEMP: it is set",
    "Do not merge adjacent ranges",
    "Support fixup! commits",
]
MARKED = [
    "TEMP: a",
    "ci: TEMP use a fork",
    "[DO NOT MERGE] b",
    "c\n\nRevert before\nmerging.",
    "fixup! d",
    "squash! e",
    "Do not merge: f",
]


def test_marks(repo):
    base = repo.commit({}, message="TEMP: before the range")
    for number, message in enumerate(INNOCENT + MARKED):
        repo.commit({f"{number:02}": "x", "z": message}, message=message)
    expected = [f"{len(INNOCENT) + n:02}:1 temporary-commit" for n in range(len(MARKED))]
    assert repo.found(SELECT, "--since", base) == expected
    assert "no range" in repo.skipped(SELECT)["."]


def test_reverts(repo):
    base = repo.commit({"a": "1"})
    repo.commit({"a": "2"}, message="TEMP: a")
    repo.git("revert", "--no-edit", "HEAD")
    assert repo.found(SELECT, "--since", base) == []
    repo.git("revert", "--no-edit", "HEAD")
    assert repo.found(SELECT, "--since", base) == ["a:1 temporary-commit"]
    repo.commit({"a": "1"}, message="Go back by hand")
    repo.commit({"b": "1"}, message="TEMP: b")
    repo.commit({"b": "2"}, message='Revert "TEMP: b"\n\nThis reverts commit 0123456789.')
    assert repo.found(SELECT, "--since", base) == []


def test_revert_by_id_and_merge_of_a_marked_branch(repo):
    base = repo.commit({"a": "1"})
    marked = repo.commit({"a": "2"}, message="TEMP: a")
    repo.commit({"a": "3"}, message=f"Tidy up\n\nThis reverts commit {marked}.")
    repo.commit({"b": "1"}, message="Merge branch 'DO-NOT-MERGE'")
    assert repo.found(SELECT, "--since", base) == []


def test_finding_names_the_commit_and_how_to_undo_it(repo):
    base = repo.commit({"a": "1"})
    marked = repo.commit({"a": "2"}, message="TEMP: use a fork")[:9]
    [finding] = repo.findings(SELECT, "--since", base)
    assert finding["message"].startswith(f"commit {marked} (TEMP: use a fork) is marked `TEMP")
    assert finding["remedy"].endswith(f"`git revert {marked}`")


def test_finding_shows_the_subject_and_not_a_line_of_the_file(repo):
    base = repo.commit({"a": "1"})
    repo.commit({"a": "2"}, message="TEMP: use a fork")
    assert (
        repo.run("check", SELECT, "--since", base).stdout.splitlines()[1] == "  | TEMP: use a fork"
    )


def test_fingerprint_follows_the_subject_of_a_commit_that_touches_no_text(repo):
    def fingerprint_of(message, content):
        repo.git("reset", "-q", "--hard", base)
        repo.commit({"a.bin": content}, message=message)
        [finding] = json.loads(repo.run("check", SELECT, "--since", base, "--format=gitlab").stdout)
        return finding["fingerprint"]

    base = repo.commit({})
    first = fingerprint_of("TEMP: a", b"\0a")
    assert fingerprint_of("TEMP: a", b"\0amended") == first
    assert fingerprint_of("TEMP: b", b"\0a") != first
