"""Judges Python by compiling it, with a second opinion on syntax newer than this interpreter."""

import re
from functools import partial
from itertools import accumulate

from nixl_checks.checks.merge_damage.damage import Damage, is_template
from nixl_checks.formats.kinds import interpreter_of
from nixl_checks.formats.python import code_only, guarded
from nixl_checks.formats.text import Source
from nixl_checks.model.errors import Unjudgeable
from nixl_checks.system.limits import MAX_SECONDS

# libcst overflows its stack well before the interpreter's own limit.
_LIBCST_NESTING = 60
_NEWER_SYNTAX = r"""(?x)
    ^\s* (?: type\ \w | (?:async\ )?(?:def|class)\ \w+\[ | except\b | lazy\  )
  | \b[rR]?[ftFT][rR]?["'] | [\[:]\ *\*
"""
# What an older compiler refuses after parsing, and a newer one accepts.
_RELAXED_LATER = ("asynchronous comprehension outside",)
# libcst does not look for these faults, and no Python accepts them.
_NEVER_VALID = (
    "cannot assign",
    "cannot delete",
    "illegal target",
    "(unicode error)",
    "leading zeros",
)


def judge_python(source: Source) -> Damage | None:
    if not (error := _error(source.text, parse_only=False)):
        return None
    if is_template(source) or error.msg.startswith(_RELAXED_LATER):
        return None
    if interpreter_of(source.text).startswith("python2") or "in call to 'print'" in error.msg:
        raise Unjudgeable("it is Python 2")
    damage = Damage(error.lineno or 1, error.offset or 1, f"Python rejects this: {error.msg}")
    if not _error(source.text, parse_only=True) or error.msg.startswith(_NEVER_VALID):
        return damage
    code = code_only(source.text)
    if (second := _libcst_error_line(source.text, code)) is None:
        return None
    if second > damage.line + 1 and re.search(_NEWER_SYNTAX, source.line(damage.line)[:1000]):
        damage = Damage(second, 1, "Python rejects the syntax at or just before this line")
    elif "unterminated triple" in error.msg:
        return _runaway_docstring(source, damage)
    elif "unterminated" in error.msg:
        return damage._replace(remedy="add the missing quote")

    from nixl_checks.checks.merge_damage.nesting import locate_bracket

    bracket = locate_bracket(code)
    explains = bracket and bracket.line <= max(damage.line, second)
    return bracket.seen_by_parser(damage) if bracket and explains else damage


def _error(text: str, parse_only: bool) -> SyntaxError | None:
    from ast import PyCF_ONLY_AST

    try:
        with guarded():
            compile(text, "<checked>", "exec", PyCF_ONLY_AST * parse_only, dont_inherit=True)
    except SyntaxError as error:
        return error
    except ValueError as error:
        return SyntaxError(str(error))
    return None


def _libcst_error_line(text: str, code: str) -> int | None:
    steps = (1 if sign in "([{" else -1 for sign in re.findall(r"[][(){}]", code))
    if max(accumulate(steps), default=0) > _LIBCST_NESTING:
        raise Unjudgeable("it is nested too deeply to ask libcst whether its syntax is only newer")

    import libcst  # noqa: F401  (once here, and not in each forked child)

    from nixl_checks.system.workers import ChildFailed, isolated

    try:
        return isolated(partial(_ask_libcst, text), MAX_SECONDS)
    except ChildFailed as error:
        raise Unjudgeable("libcst failed when asked whether its syntax is only newer") from error


def _ask_libcst(text: str) -> int | None:
    import libcst

    try:
        libcst.parse_module(text)
    except libcst.ParserSyntaxError as error:
        return error.raw_line
    except (libcst.CSTValidationError, libcst.CSTLogicError, SyntaxError):
        return 1
    return None


def _runaway_docstring(source: Source, damage: Damage) -> Damage:
    """One lost quote turns every later docstring inside out, and Python blames the last."""
    from nixl_checks.formats.python import string_spans

    damage = damage._replace(remedy="add the missing triple quote")
    for start, end in string_spans(source.text):
        closing = source.place(end - 1).line
        opens_docstring = source.line(closing - 1).rstrip().endswith(":")
        if opens_docstring and source.line(closing).lstrip().startswith(source.text[end - 3 : end]):
            _, line, column = source.place(start)
            message = "this triple-quoted string runs into the next docstring"
            return Damage(line, column, message, damage.remedy).seen_by_parser(damage)
    return damage
