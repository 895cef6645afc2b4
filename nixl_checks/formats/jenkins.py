"""The shell commands of a Jenkins pipeline's `sh` steps, with a job for each agent."""

import re

from nixl_checks.formats.expansions import expand_all
from nixl_checks.formats.shell import Shell
from nixl_checks.formats.steps import Command, Job, job_of
from nixl_checks.formats.text import Source

_STRING = r""" \"\"\".*?\"\"\" | '''.*?''' | "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*' """
_TOKEN = rf"""(?xs)
    //[^\n]* | /\*.*?\*/
  | (?P<agent> \b(?:agent|node|inside) \s* [({{] )
  | \bsh \b [\s(]* (?: \w+ \s*:\s* (?:{_STRING}|\w+) \s*,\s* ){{0,5}}? (?:script\s*:\s*)?
    (?P<script>{_STRING})
  | \b(?P<name>\w+) [ \t]*=[ \t]* (?P<value>{_STRING})
  | {_STRING}
"""


def read_jenkins_jobs(source: Source) -> list[Job]:
    jobs: list[list[Command]] = [[]]
    variables: dict[str, str] = {}
    for token in re.finditer(_TOKEN, source.text):
        if token["agent"]:
            jobs.append([])
        elif token["name"]:
            variables[token["name"]] = expand_all(_as_shell(token["value"]), variables)
        elif token["script"]:
            first, last = source.place(token.start("script")).line, source.place(token.end()).line
            jobs[-1] += (
                Shell(source, variables).read(_as_shell(token["script"]), first, last).commands
            )
    return [job_of(commands) for commands in jobs if commands]


def _as_shell(literal: str) -> str:
    """The content of a Groovy string, with Groovy's variables as the shell's."""
    quote = literal[:3] if literal[:3] in ('"""', "'''") else literal[0]
    text = re.sub(r"(\$\{?)(?:env|params)\.", r"\1", literal[len(quote) : -len(quote)])
    return re.sub(r"""\\([\\$"'])""", r"\1", text)
