import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.specifiers import Specifier, SpecifierSet
from packaging.version import Version

from nixl_checks.formats.specifiers import admits, is_satisfiable

SELECT = "--select=pin-conflicts"
VERSIONS = st.sampled_from(["1.0", "1.0.1", "1.1", "1.1rc1", "1.1.post1", "2.0", "2.0.dev1"])


@given(VERSIONS, st.lists(st.tuples(st.sampled_from("< <= > >= == != ~=".split()), VERSIONS)))
def test_specifiers_that_admit_a_version_are_satisfiable(version, pairs):
    admitting = [
        each for each in map(Specifier, map("".join, pairs)) if admits([each], Version(version))
    ]
    assert is_satisfiable(admitting)


@pytest.mark.parametrize(
    ("specifiers", "expected"),
    [
        (">1.0,<1.0.1", True),
        ("==1+cpu,==1", True),
        (">1,<=1", False),
        ("==1.*,>=2", False),
        ("~=1.4.2,!=1.4.*", False),
    ],
)
def test_satisfiable(specifiers, expected):
    assert is_satisfiable(list(SpecifierSet(specifiers))) == expected


def test_no_conflict(repo):
    repo.stage(
        {
            "requirements.txt": 'a<2; python_version<"3.11"\na>=2; python_version>="3.11"\n-c limits.txt\n',
            "requirements-gpu.txt": 'e==1\ne==2; platform_machine=="s390x"\n',
            "limits.txt": "b<1\nb>2\n",
            "pyproject.toml": '[project.optional-dependencies]\nx = ["c==1"]\ny = ["c==2"]\n',
            "ci.sh": "pip install d==1\npip install d==2\n",
        }
    )
    assert repo.found(SELECT) == []


def test_conflict_is_at_the_later_one(repo):
    groups = '[dependency-groups]\nbase = ["PyTest==9.1.0"]\ntest = [{include-group = "base"}]\n'
    repo.stage({"pyproject.toml": groups, "ci.sh": 'pip install --group test "pytest<9"\n'})
    assert repo.found() == []
    [finding] = repo.findings(SELECT, "pyproject.toml")
    assert (finding["path"], [(r["path"], r["line"]) for r in finding["related"]]) == (
        "ci.sh",
        [("pyproject.toml", 2)],
    )
