"""Finds the commands in shell text, with simple variables filled in. Nothing is run."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from typing import Literal, NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from nixl_checks.formats.text import Source
from nixl_checks.model.errors import Unjudgeable
from nixl_checks.model.finding import Place
from nixl_checks.system.limits import MAX_SECONDS, require_depth
from nixl_checks.system.workers import ChildFailed, isolated

# Stands in a word for a part that only running the script would tell.
UNKNOWN = "\0"
_LONGEST_VALUE = 10_000
_LONGEST_SCRIPT = 500_000
_SURELY_QUICK = 25_000
_LONGEST_LINE = 20_000
_MOST_HEREDOCS_IN_A_LINE = 10
_EXPANSION = r"\$\{?(?P<name>[A-Za-z_]\w*)(?:\[[@*]\])?(?:(?P<colon>:?)[-=](?P<default>.*))?\}?"
_WRAPPERS = ("sudo", "env", "time", "command", "exec", "nice", "nohup", "timeout", "retry")


class Word(NamedTuple):
    text: str
    written: str
    place: Place

    @property
    def is_known(self) -> bool:
        return UNKNOWN not in self.text


Arm = Literal["condition", "negated condition", "then", "else", "maybe"]


class Branch(NamedTuple):
    statement: Place
    arm: Arm


class Command(NamedTuple):
    words: tuple[Word, ...]
    environment: Mapping[str, str]
    # Where `cd` has led since the script began; it may hold UNKNOWN.
    folder: str
    branches: tuple[Branch, ...]
    redirects: tuple[str, ...]  # without spaces, such as `2>/dev/null`

    def unwrapped(self) -> tuple[Word, ...]:
        """The words from the real program on: past `sudo`, `env`, `$SUDO` and their like."""
        words, wrapped = self.words, False
        while len(words) > 1:
            text, written = words[0][:2]
            is_option = wrapped and re.fullmatch(r"-.*|\w+=.*|\d+\w?", text)
            is_wrapper = posixpath.basename(text) in _WRAPPERS
            if not (is_option or is_wrapper or (text == UNKNOWN and "SUDO" in written.upper())):
                break
            words, wrapped = words[1:], True
        return words


class Shell:
    """One shell's state, which lasts from one piece of text to the next."""

    def __init__(self, source: Source, environment: Mapping[str, str], folder: str = "") -> None:
        self.variables = dict(environment)
        self.commands: list[Command] = []
        self._source = source
        self._exported = set(environment)
        self._folder = folder
        self._branches: tuple[Branch, ...] = ()
        self._lines = 1, 1
        self._depth = 0

    def read(self, text: str, line: int, last_line: int) -> "Shell":
        """Read `text`, which stands between those lines of the source."""
        outer, self._lines = self._lines, (line, last_line)
        self._visit(_parse(text), ())
        self._lines = outer
        return self

    def _visit(self, node: Node, redirects: tuple[str, ...]) -> None:
        self._depth += 1
        require_depth(self._depth)
        if node.type == "command":
            self._command(node, redirects)
        elif node.type == "variable_assignment":
            name, value = self._assignment(node)
            self.variables[name] = value
        elif node.type in ("declaration_command", "unset_command"):
            self._declaration(node)
        elif node.type == "if_statement":
            self._conditional(node)
        elif node.type == "redirected_statement":
            self._redirected(node)
        elif node.type in ("case_item", "function_definition", "for_statement", "while_statement"):
            with self._inside(Branch(self._place(node), "maybe")):
                if variable := node.child_by_field_name("variable"):
                    self.variables[_text(variable)] = UNKNOWN
                self._visit_children(node, ())
        elif node.type in ("subshell", "command_substitution"):
            state = dict(self.variables), self._folder
            self._visit_children(node, redirects)
            self.variables, self._folder = state
        else:
            self._visit_children(node, redirects)
        self._depth -= 1

    def _visit_children(self, node: Node, redirects: tuple[str, ...]) -> None:
        # `a && b && c` nests to the left, as deep as it is long.
        pending = node.named_children[::-1]
        while pending:
            child = pending.pop()
            if child.type == "list":
                pending += child.named_children[::-1]
            elif child.named_child_count:
                self._visit(child, () if pending and node.type == "list" else redirects)

    def _redirected(self, node: Node) -> None:
        found = node.children_by_field_name("redirect")
        redirects = tuple(_redirect(each) for each in found if each.type == "file_redirect")
        before = len(self.commands)
        if body := node.child_by_field_name("body"):
            self._visit(body, redirects)
        # The grammar takes the arguments after a redirection for more destinations.
        late = [word for each in found for word in each.children_by_field_name("destination")[1:]]
        if late and len(self.commands) > before:
            last = self.commands.pop()
            words = (word for each in late for word in self._words(each))
            self.commands.append(last._replace(words=(*last.words, *words)))
        for each in found:
            self._visit_children(each, ())

    def _conditional(self, node: Node) -> None:
        outer, before = self._branches, dict(self.variables)
        # Each `elif` is an `if` inside the `else` of the one before it.
        failed = outer
        for clause in node, *(c for c in node.children if c.type.endswith("_clause")):
            self._forget_changes(before)
            place, tested = self._place(clause), False
            for child in clause.children:
                tested = tested or child.type == "then"
                if child.is_named and not child.type.endswith("_clause"):
                    test: Arm = "negated condition" if _text(child)[:1] == "!" else "condition"
                    branch = Branch(place, "then" if tested else test)
                    self._branches = failed if clause.type == "else_clause" else (*failed, branch)
                    self._visit(child, ())
            failed = (*failed, Branch(place, "else"))
        self._branches = outer
        self._forget_changes(before)

    @contextmanager
    def _inside(self, branch: Branch) -> Iterator[None]:
        outer, before, folder = self._branches, dict(self.variables), self._folder
        self._branches = (*outer, branch)
        yield
        self._branches, self._folder = outer, folder
        self._forget_changes(before)

    def _forget_changes(self, before: dict[str, str]) -> None:
        """What a branch assigned may or may not hold after it."""
        self.variables = {
            n: v if before.get(n) == v else UNKNOWN for n, v in self.variables.items()
        }

    def _declaration(self, node: Node) -> None:
        for child in node.named_children:
            name = _text(child)
            if child.type == "variable_assignment":
                name, self.variables[name] = self._assignment(child)
            if node.type == "unset_command":
                self.variables.pop(name, None)
            elif _text(node).startswith(("export", "declare -x")):
                self._exported.add(name)

    def _assignment(self, node: Node) -> tuple[str, str]:
        target, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        name, text = _text(target) if target else "", self._expanded(value) if value else ""
        if any(child.type == "+=" for child in node.children):
            gap = " " if value and value.type == "array" else ""
            text = self.variables.get(name, "") + gap + text
        return name, text if len(text) < _LONGEST_VALUE else UNKNOWN

    def _command(self, node: Node, redirects: tuple[str, ...]) -> None:
        environment = {n: v for n, v in self.variables.items() if n in self._exported}
        words: list[Word] = []
        for child in node.named_children:
            if child.type == "variable_assignment":
                environment.update([self._assignment(child)])
            elif child.type.endswith("_redirect"):
                redirects += (_redirect(child),)
            else:
                words += self._words(child.children[0] if child.type == "command_name" else child)
        command = Command(tuple(words), environment, self._folder, self._branches, redirects)
        own = command.unwrapped()
        for word in words[: len(words) - len(own)]:  # as in `env NAME=value program`
            environment.update(re.findall(r"(?s)^(\w+)=(.*)", word.text))
        texts = [word.text for word in own]
        if texts[:1] in (["cd"], ["pushd"], ["popd"]):
            target = texts[-1] if len(texts) > 1 and texts[-1] != "-" else f"/{UNKNOWN}"
            self._folder = posixpath.join(self._folder, target)[-_LONGEST_VALUE:]
        elif texts[:1] in (["read"], ["getopts"]):
            self.variables.update(dict.fromkeys(texts[1:], UNKNOWN))
        if len(texts) > 2 and texts[0].endswith("sh") and re.fullmatch(r"-\w*c", texts[1]):
            self.read(texts[2].replace(UNKNOWN, "$?"), own[2].place.line, self._lines[1])
        elif words:
            self.commands.append(command)

    def _words(self, node: Node) -> list[Word]:
        text, written, place = self._expanded(node), _text(node), self._place(node)
        is_split = node.type in ("simple_expansion", "expansion") or "[@]}" in written
        return [Word(each, written, place) for each in (text.split() if is_split else [text])]

    def _expanded(self, node: Node) -> str:
        kind, text = node.type, _text(node)
        if kind in ("word", "number", "$"):
            return re.sub(r"\\(.)", r"\1", text)
        if kind == "raw_string":
            return text[1:-1]
        if kind in ("concatenation", "array"):
            parts = node.children if kind == "concatenation" else node.named_children
            return (" " * (kind == "array")).join(
                self._expanded(p) for p in parts if p.type != "comment"
            )
        if kind == "string":
            return self._quoted(node)
        if kind in ("simple_expansion", "expansion"):
            # The grammar hands an expansion the spaces that come before it in a string.
            return text[: len(text) - len(text.lstrip())] + expand(text.lstrip(), self.variables)
        self._visit(node, ())
        return UNKNOWN

    def _quoted(self, node: Node) -> str:
        data, parts, done = node.text or b"", [], 1
        for child in node.named_children:
            if child.type != "string_content":
                parts += [
                    _unescaped(data[done : child.start_byte - node.start_byte]),
                    self._expanded(child),
                ]
                done = child.end_byte - node.start_byte
        return "".join([*parts, _unescaped(data[done:-1])])

    def _place(self, node: Node) -> Place:
        first, last = self._lines
        line = min(first + node.start_point[0], last)
        return self._source.locate(
            _text(node)[:200].partition("\n")[0].strip(), line, min(last, line + 50)
        )


def expand(reference: str, variables: Mapping[str, str]) -> str:
    """The value of one `$NAME`, `${NAME}` or `${NAME:-default}`."""
    if not (match := re.fullmatch(_EXPANSION, reference.removesuffix("}"))):
        return UNKNOWN
    value = variables.get(match["name"])
    if match["default"] is not None and (value is None or (match["colon"] and not value)):
        return expand_all(match["default"].strip("\"'"), variables)
    return UNKNOWN if value is None else value


def expand_all(text: str, variables: Mapping[str, str]) -> str:
    references = r"\$\{(?:[^{}]|\{[^{}]*\}){0,500}\}|\$\w+|\$\("
    expanded = re.sub(references, lambda match: expand(match[0], variables), text[:_LONGEST_VALUE])
    return expanded if len(expanded) < _LONGEST_VALUE else UNKNOWN


def _parse(text: str) -> Node:
    lines = text.split("\n")
    # The grammar's scanner is slow on huge lines, and keeps here-documents in a small buffer.
    crowded = any(line.count("<<") > _MOST_HEREDOCS_IN_A_LINE for line in lines)
    if crowded or len(text) > _LONGEST_SCRIPT or max(map(len, lines)) > _LONGEST_LINE:
        raise Unjudgeable("its shell text is too long or too intricate to search for commands")
    data = f"{text}\n".encode(errors="replace")
    if len(data) > _SURELY_QUICK:  # native code cannot be interrupted, so a child tries it first
        try:
            isolated(partial(_try_parsing, data), MAX_SECONDS)
        except ChildFailed as error:
            raise Unjudgeable("its shell text defeats the parser that finds commands") from error
    return _parser().parse(data).root_node


def _try_parsing(data: bytes) -> None:
    _parser().parse(data)


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _unescaped(data: bytes) -> str:
    return re.sub(r'\\\n|\\([$`"\\])', lambda m: m[1] or "", data.decode(errors="replace"))


def _redirect(node: Node) -> str:
    late = node.children_by_field_name("destination")[1:]
    text = (node.text or b"")[: late[0].start_byte - node.start_byte if late else None]
    return re.sub(r"[\s\"'\\]", "", text.decode(errors="replace"))
