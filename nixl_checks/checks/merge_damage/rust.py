"""Judges Rust by a lexer."""

import re

from nixl_checks.checks.merge_damage.damage import Damage, is_template, never_closed
from nixl_checks.checks.merge_damage.nesting import locate_bracket
from nixl_checks.formats.text import Source, blanked

# An apostrophe that starts no character literal starts a lifetime or a label.
_TOKEN = re.compile(
    r"""(?xs)
      //[^\n]*
    | (?P<comment>/\*)
    | (?P<raw>r(?:(?<!\wr)|(?<=\b[bc]r))\#{0,255}")
    | (?P<string>") [^"\\]* (?:\\.[^"\\]*)* (?P<closed>")?
    | '(?:[^'\\\n]|\\(?:u\{\w{1,12}\}|x\w\w|.))'
    """
)
_COMMENT_SIGN = re.compile(r"/\*|\*/")


def judge_rust(source: Source) -> Damage | None:
    damage = _judge(source)
    return None if damage and is_template(source) else damage


def _judge(source: Source) -> Damage | None:
    text, parts, done = source.text, [], 0
    runaway: int | None = None
    while token := _TOKEN.search(text, done):
        start, end = token.span()
        if token["comment"]:
            if (end := _comment_end(text, start)) < 0:
                return never_closed(source, start, "comment", "`*/`")
        elif token["raw"]:
            closer = '"' + token["raw"][1:-1]
            if (end := text.find(closer, end)) < 0:
                return never_closed(source, start, "raw string", f"`{closer}`")
            end += len(closer)
        elif token["string"]:
            # Strings may span lines, so one lost quote turns every later string inside out.
            if runaway is None and re.match(r'"[^\n]*[;,){]\n', token[0][:500]):
                runaway = start
            if not token["closed"]:
                return never_closed(source, start if runaway is None else runaway, "quote", '`"`')
        parts += [text[done:start], blanked(text[start:end])]
        done = end
    return locate_bracket("".join([*parts, text[done:]]))


def _comment_end(text: str, start: int) -> int:
    depth = 0
    for sign in _COMMENT_SIGN.finditer(text, start):
        depth += 1 if sign[0] == "/*" else -1
        if not depth:
            return sign.end()
    return -1
