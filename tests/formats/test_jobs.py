import pytest

from nixl_checks.formats.jobs import read_jobs
from tests.scratch import source


def commands(path, text):
    """Each job's `run` commands, with ? for what is unknown."""
    jobs = (
        [step.command.unwrapped() for step in job.steps] for job in read_jobs(source(path, text))
    )
    return [
        [
            " | ".join(w.text.replace("\0", "?") for w in words[1:])
            for words in job
            if words[0].text == "run"
        ]
        for job in jobs
    ]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("run a 'b c' \"d $X e\" f\\<g", ["a | b c | d ? e | f<g"]),
        ('V=1; run "a==${V}" $V"x" "$V $V"', ["a==1 | 1x | 1 1"]),
        ("V=${V:-2}; run $V ${W:-$V} ${V%.*}", ["2 | 2 | ?"]),
        ("V=$(date); run ${V:-2}", ["?"]),
        ('A="x y"; B=(p q); B+=(r); run $A "${B[@]}"', ["x | y | p | q | r"]),
        ("V=1; if a; then V=2; run $V; else run $V; fi; run $V", ["2", "?", "?"]),
        ("V=1; (V=2); run $V; for V in a b; do run $V; done", ["1", "?"]),
        ("sudo -E env A=1 run a; $SUDO run b; echo run c", ["a", "b"]),
        ("run a 2>/dev/null b", ["a | b"]),
        ("bash -c 'run a'; x=$(run b)", ["a", "b"]),
        ("cat <<EOF\nrun a\nEOF\n# run b", []),
        (" && ".join(["run a"] * 500), ["a"] * 500),
    ],
    ids=range(12),
)
def test_shell(script, expected):
    assert commands("a.sh", script) == [expected]


def test_dockerfile_stages_variables_and_forms():
    text = (
        "ARG V=1\nFROM a AS base\nRUN run $V\nARG V\nENV W $V\nRUN --network=none run $W \\\n# note\n  x\n"
        'FROM base\nRUN ["run", "a b"]\nRUN <<EOF\nrun c\nEOF\nFROM other\nRUN run $W\n'
    )
    assert commands("Dockerfile", text) == [["?", "1 | x", "a b", "c"], ["?"]]


def test_github_steps_share_only_the_environment():
    text = """\
env: {V: 1}
jobs:
  a:
    steps:
      - run: X=1; echo "Y=2" >> "$GITHUB_ENV"
      - run: run $V $X $Y ${{ env.V }} ${{ matrix.v }}
      - {run: run python, shell: python}
"""
    assert commands("ci.yml", text) == [["1 | ? | 2 | 1 | ?"]]


def test_gitlab_templates_and_references():
    text = """\
variables: {V: 1}
.base: {before_script: [X=2], variables: {V: 3}}
.lib: {steps2: [run lib]}
job:
  extends: .base
  script:
    - !reference [.lib, steps2]
    - run $V $X
"""
    assert commands(".gitlab-ci.yml", text) == [["lib", "3 | 2"]]
