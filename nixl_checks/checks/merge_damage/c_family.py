"""Judges C, C++ and CUDA by a lexer: a parser would reject too much real code."""

import re
from typing import NamedTuple

from nixl_checks.checks.merge_damage.damage import Damage, is_template, never_closed
from nixl_checks.checks.merge_damage.nesting import brackets_balance, locate_bracket
from nixl_checks.formats.text import Source, blanked
from nixl_checks.system.limits import require_depth

# Every branch begins with a literal sign, which lets the search skip plain code quickly.
_TOKEN = re.compile(
    r"""(?xs)
      //[^\n\\]* (?:\\[ \t]*.[^\n\\]*)*
    | /\* .*? (?:\*/|\Z)
    | "(?:(?<=\bR")|(?<=\b[uUL]R")|(?<=\bu8R")) (?P<tag>[^\s()\\]{0,16}) \( .*? (?:\)(?P=tag)"|\Z)
    | " [^"\\\n]* (?:\\.[^"\\\n]*)* (?P<quote>")?
    | '(?<=[0-9a-fA-F]')(?<!\bu8')(?<!\bcase')(?P<separator>)(?=[0-9a-fA-F])
    | ' [^'\\\n]* (?:\\.[^'\\\n]*)* (?P<apostrophe>')?
    """
)
_DIRECTIVE = re.compile(r"\n[ \t]*\#[ \t]*(\w*)([^\n\\]*(?:\\[ \t]*\n?[^\n\\]*)*)")
_UNCLOSED = "\0"  # stands for a quote that its line does not close
_NEVER = ("0", "false", "(0)")


class _Stretch(NamedTuple):
    """Text between directives."""

    start: int
    end: int
    is_chosen: bool  # it is in the first live branch of every `#if` around it
    is_dead: bool  # it is under an `#if 0`


class _Conditional(NamedTuple):
    offset: int
    condition: str
    outer: tuple[bool, bool]
    has_chosen: bool
    has_else: bool = False


def judge_c(source: Source) -> Damage | None:
    damage = _judge(source)
    return None if damage and is_template(source) else damage


def _judge(source: Source) -> Damage | None:
    endless: list[Damage] = []

    def blank(token: re.Match[str]) -> str:
        text = token[0]
        if token["tag"] is not None or text.startswith("/*"):
            closer = "*/" if text[0] == "/" else f'){token["tag"]}"'
            if not text[2:].endswith(closer):
                what = "comment" if text[0] == "/" else "raw string"
                endless.append(never_closed(source, token.start(), what, f"`{closer}`"))
        elif text[0] != "/" and token.lastgroup is None:
            return _UNCLOSED + blanked(text[1:])
        if "\n" not in text:
            return ('"' if text[0] != "/" else " ").ljust(len(text))
        # A directive goes on through a comment or a string, as if each line ended in a backslash.
        *inner, last = text.split("\n")
        return "".join(
            f"{' ' * (len(line) - 1)}\\\n" if line else "\n" for line in inner
        ) + " " * len(last)

    code = _TOKEN.sub(blank, source.text.replace(_UNCLOSED, " "))
    if endless:
        return endless[0]
    macros: dict[str, str] = {}
    stretches = _stretches(source, code, macros)
    if isinstance(stretches, Damage):
        return stretches
    for start, end, _, is_dead in stretches if _UNCLOSED in code else ():
        if not is_dead and (offset := code.find(_UNCLOSED, start, end)) >= 0:
            return never_closed(source, offset, "quote", f"`{source.text[offset]}` on this line")
    return _unbalanced(code, stretches, macros)


def _unbalanced(code: str, stretches: list[_Stretch], macros: dict[str, str]) -> Damage | None:
    chosen = [stretch for stretch in stretches if stretch.is_chosen]
    # On real code, either view alone gives false alarms.
    for view in chosen, stretches, [stretch for stretch in stretches if not stretch.is_dead]:
        text = "".join(code[stretch.start : stretch.end] for stretch in view)
        if brackets_balance(text) or brackets_balance(_expanded(text, macros)):
            return None
    parts, done = [], 0
    for start, end, _, _ in chosen:
        parts += [blanked(code[done:start]), code[start:end].replace("\\", " ")]
        done = end
    return locate_bracket("".join(parts))


def _expanded(text: str, macros: dict[str, str]) -> str:
    """`text` with the brackets that this file's own macros open or close."""
    loose = {
        name: re.sub(r"[^][(){}]", "", body)[:50]
        for name, body in macros.items()
        if not brackets_balance(body)
    }
    return re.sub(r"\w+", lambda word: loose.get(word[0], ""), text) if loose else text


def _stretches(source: Source, code: str, macros: dict[str, str]) -> list[_Stretch] | Damage:
    stretches: list[_Stretch] = []
    stack: list[_Conditional] = []
    closed: list[tuple[_Conditional, int]] = []
    done, chosen, dead = 0, True, False
    for directive in _DIRECTIVE.finditer(f"\n{code}"):
        name, rest, offset = directive[1], directive[2].strip(), directive.start()
        stretches.append(_Stretch(done, offset, chosen, dead))
        done = directive.end() - 1
        if name == "define" and (macro := re.match(r"\w+", rest)):
            macros[macro[0]] = rest
        elif name in ("if", "ifdef", "ifndef"):
            stack.append(_Conditional(offset, rest, (chosen, dead), has_chosen=False))
            require_depth(len(stack))
        elif name not in ("elif", "elifdef", "elifndef", "else", "endif"):
            continue
        elif not stack or (stack[-1].has_else and name != "endif"):
            return _stray(source, offset, name, closed, bool(stack))
        if name == "endif":
            closed.append((stack.pop(), offset))
            chosen, dead = closed[-1][0].outer
        elif name != "define":
            top, never = stack[-1], name in ("if", "elif") and rest in _NEVER
            chosen, dead = top.outer[0] and not (never or top.has_chosen), top.outer[1] or never
            stack[-1] = top._replace(
                has_chosen=top.has_chosen or not never, has_else=name == "else"
            )
    if stack:
        return _unclosed(source, code, stack[-1], closed)
    return [*stretches, _Stretch(done, len(code), chosen, dead)]


def _stray(
    source: Source, offset: int, name: str, closed: list[tuple[_Conditional, int]], is_open: bool
) -> Damage:
    line = source.place(offset).line
    problem = "follows an `#else`" if is_open else "has no `#if`"
    remedy = "delete it, or restore the directive that it belonged to"
    damage = Damage(line, 1, f"this `#{name}` {problem}", remedy)
    # In a header, the stray one closes the include guard early, and the guard's own is left over.
    if name == "endif" and closed and _is_guard(source, closed[-1][0]):
        early = source.place(closed[-1][1]).line
        return damage._replace(line=early).seen_by_parser(damage)
    return damage


def _unclosed(
    source: Source, code: str, left: _Conditional, closed: list[tuple[_Conditional, int]]
) -> Damage:
    damage = never_closed(source, left.offset, "`#if`", "`#endif`")
    for inner, end in closed:
        ending = source.line(source.place(end).line)
        named = set(re.findall(r"\w{4,}", ending.partition("endif")[2]))
        # An inner `#if` took the `#endif` whose comment names the outer one, or the guard's.
        by_comment = named.intersection(re.findall(r"\w+", left.condition)) - {"defined"}
        by_guard = _is_guard(source, left) and not code[end:].partition("endif")[2].strip()
        if inner.offset > left.offset and (
            by_guard or (by_comment and inner.condition != left.condition)
        ):
            return never_closed(source, inner.offset, "`#if`", "`#endif`").seen_by_parser(damage)
    return damage


def _is_guard(source: Source, conditional: _Conditional) -> bool:
    following = source.text[conditional.offset : conditional.offset + 400]
    return bool(re.match(r"\s*#\s*ifndef\s+(\w+)\s+#\s*define\s+\1[ \t1]*\n", following))
