"""The shell commands of each job in a GitHub workflow or action, or a GitLab pipeline."""

import re
from collections.abc import Iterator, Mapping

import yaml

from nixl_checks.formats.shell import UNKNOWN, Command, Shell, expand_all
from nixl_checks.formats.text import Source
from nixl_checks.formats.yaml_tree import Node, Scalar, documents
from nixl_checks.model.errors import Unjudgeable

_EXPRESSION = r"\$\{\{\s*(?:env\.(?P<name>\w+)\s*|[^\n]{0,500}?)\}\}"
# Aliases can multiply a short file into a vast one.
_MOST_SCRIPT_NODES = 5000
Table = dict[str, Node]


def ci_jobs(source: Source) -> Iterator[list[Command]]:
    try:
        tops = [_table(document) for document in documents(source.text)]
    except yaml.YAMLError as error:
        if "{{" in source.text.replace("${{", ""):  # a template
            return
        raise Unjudgeable("it is not valid YAML, so its commands cannot be found") from error
    for top in tops:
        for job in *map(_table, _table(top.get("jobs")).values()), _table(top.get("runs")), top:
            if isinstance(steps := job.get("steps"), list):
                yield list(_github_commands(source, top, job, steps))
        yield from _gitlab_jobs(source, top)


def _github_commands(
    source: Source, top: Table, job: Table, steps: list[Node]
) -> Iterator[Command]:
    variables = _variables(job.get("env"), _variables(top.get("env"), {}))
    defaults = _table(_table(top.get("defaults")).get("run")) | _table(
        _table(job.get("defaults")).get("run")
    )
    for step in (defaults | _table(each) for each in steps):
        script, language = step.get("run"), _string(step.get("shell")) or "bash"
        if not isinstance(script, Scalar) or not re.match(r"\S*\b(?:ba|z)?sh\b", language):
            continue
        folder = expand_all(_as_shell(_string(step.get("working-directory"))), variables)
        shell = Shell(source, _variables(step.get("env"), variables), folder)
        for command in shell.read(_as_shell(script.value), script.line, script.last_line).commands:
            if any("GITHUB_ENV" in redirect for redirect in command.redirects):
                for name, value in re.findall(r"^(\w+)=(.*)", command.words[-1].text):
                    variables[name] = UNKNOWN if command.branches else value
            yield command


def _gitlab_jobs(source: Source, top: Table) -> Iterator[list[Command]]:
    extended = {base for job in top.values() for base in _bases(_table(job))}
    defaults = {key: top[key] for key in ("before_script",) if key in top} | _table(
        top.get("default")
    )
    for name in top:
        if name == "default" or (name.startswith(".") and name in extended):
            continue
        job, variables = defaults, _variables(top.get("variables"), {})
        for layer in _lineage(top, name):
            job, variables = job | layer, _variables(layer.get("variables"), variables)
        if "script" in job:
            shell = Shell(source, variables)
            keys = "before_script", "script", "after_script"
            for line in _script_lines(top, [job.get(key, []) for key in keys]):
                shell.read(line.value, line.line, line.last_line)
            yield shell.commands


def _bases(job: Table) -> list[str]:
    bases = job.get("extends", [])
    return [_string(base) for base in (bases if isinstance(bases, list) else [bases])]


def _lineage(top: Table, name: str) -> list[Table]:
    """A job's templates, furthest first, and then the job."""
    names = [name]
    for each in names:
        names += [base for base in reversed(_bases(_table(top.get(each)))) if base not in names]
    return [_table(top.get(each)) for each in reversed(names)]


def _script_lines(top: Table, script: Node) -> Iterator[Scalar]:
    pending = [script]
    for _ in range(_MOST_SCRIPT_NODES):
        if not pending:
            return
        if isinstance(node := pending.pop(), Scalar):
            yield node
        elif isinstance(node, list):
            # `!reference [job, key]`
            target = (
                _table(top.get(_string(node[0]))).get(_string(node[1])) if len(node) == 2 else None
            )
            pending += [target] if target else reversed(node)
    raise Unjudgeable("its YAML aliases expand to too many commands")


def _variables(node: Node | None, outer: Mapping[str, str]) -> dict[str, str]:
    variables = dict(outer)
    for name, value in _table(node).items():
        text = _string(value.get("value") if isinstance(value, dict) else value)
        variables[name] = expand_all(_as_shell(text), variables)
    return variables


def _as_shell(text: str) -> str:
    """GitHub's expressions as shell variables; all but `env.NAME` become one that is never set."""
    return re.sub(_EXPRESSION, lambda match: f"${{{match['name'] or 'GITHUB_EXPRESSION'}}}", text)


def _table(node: Node | None) -> Table:
    return node if isinstance(node, dict) else {}


def _string(node: Node | None) -> str:
    return node.value if isinstance(node, Scalar) else ""
