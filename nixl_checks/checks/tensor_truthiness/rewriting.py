"""Rewrites a truth test as a test for None, keeping its comments and layout."""

import ast

import libcst as cst

from nixl_checks.checks.tensor_truthiness.expressions import Suspect
from nixl_checks.formats.python import code_only, dotted, span_of
from nixl_checks.formats.text import Source
from nixl_checks.model.finding import Edit

# Parents in which a comparison or a conditional expression needs no parentheses.
_LOOSE = (
    ast.stmt | ast.keyword | ast.Tuple | ast.List | ast.Set | ast.Dict | ast.Lambda | ast.NamedExpr
)
_TIGHT = cst.Name | cst.Attribute | cst.Call | cst.Await
_LONGEST_EXPRESSION = 2000
_MOST_BRACKETS = 50  # libcst cannot be trusted with deep nesting


class Rewriter:
    def __init__(self, source: Source, tree: ast.Module) -> None:
        self._source = source
        self._parents = {
            child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)
        }
        self._properties = {
            node.name
            for node in self._parents
            if isinstance(node, ast.FunctionDef) and node.decorator_list
        }

    def edit(self, suspect: Suspect) -> Edit | None:
        node, form, _ = suspect
        parent = self._parents[node]
        is_negated = isinstance(parent, ast.UnaryOp)
        is_converted = isinstance(parent, ast.Call) and form == "test"
        whole = (
            parent if form == "or" or (form == "test" and (is_negated or is_converted)) else node
        )
        assert isinstance(whole, ast.expr)
        start, end = span_of(self._source, whole)
        if isinstance(whole, ast.NamedExpr) and self._is_parenthesized(start, end):
            start, end = start - 1, end + 1
        if not (old := self._parsed(whole, start, end)):
            return None
        new: cst.BaseExpression | None = None
        if isinstance(old, cst.Call) and form == "filter":
            new = self._generator(old, whole)
        elif (
            isinstance(old, cst.BooleanOperation) and isinstance(whole, ast.BoolOp) and form == "or"
        ):
            if dotted(node) and self._properties.isdisjoint(dotted(node).split(".")[1:]):
                new = _conditional(old, len(whole.values), whole.values.index(node))
        elif isinstance(old, cst.UnaryOperation) and is_negated:
            new = _compared(old.expression, cst.Is())
        elif form == "test":
            operand = old.args[0].value if isinstance(old, cst.Call) and is_converted else old
            new = _compared(operand, cst.IsNot())
        if new is None:
            return None
        if (is_converted or form == "or") and self._binds_tightly(whole, start, end, form == "or"):
            new = _parenthesized(new)
        text = cst.Module([]).code_for_node(new)
        keeps_comments = text.count("#") == self._source.text.count("#", start, end)
        return Edit(start, end, text) if keeps_comments else None

    def _parsed(self, node: ast.expr, start: int, end: int) -> cst.BaseExpression | None:
        text = self._source.text[start:end]
        if (
            len(text) > _LONGEST_EXPRESSION
            or sum(map(code_only(text).count, "([{")) > _MOST_BRACKETS
        ):
            return None
        # In an f-string, new text may change what is printed, and old Pythons give wrong positions.
        ancestor: ast.AST | None = node
        while ancestor := self._parents.get(ancestor or node):
            if isinstance(ancestor, ast.JoinedStr):
                return None
        try:
            if ast.dump(ast.parse(f"({text})", mode="eval").body) != ast.dump(node):
                return None
            wrapped = cst.parse_expression(f"({text})")
        except (SyntaxError, cst.ParserSyntaxError):
            return None
        return wrapped.with_changes(lpar=wrapped.lpar[1:], rpar=wrapped.rpar[:-1])

    def _is_parenthesized(self, start: int, end: int) -> bool:
        return self._source.text[start - 1 : start] + self._source.text[end : end + 1] == "()"

    def _binds_tightly(self, node: ast.expr, start: int, end: int, is_conditional: bool) -> bool:
        parent = self._parents[node]
        is_argument = isinstance(parent, ast.Call) and node in parent.args
        takes_comparison = isinstance(parent, ast.BoolOp | ast.IfExp) and not is_conditional
        loose = isinstance(parent, _LOOSE) or is_argument or takes_comparison
        return not loose and not self._is_parenthesized(start, end)

    def _generator(self, call: cst.Call, node: ast.expr) -> cst.BaseExpression | None:
        test, items = call.args
        # These mean something else, or nothing, inside a generator.
        if any(isinstance(each, ast.NamedExpr | ast.Yield | ast.Await) for each in ast.walk(node)):
            return None
        parent = self._parents[node]
        is_only_argument = (
            isinstance(parent, ast.Call)
            and [*parent.args, *parent.keywords] == [node]
            and not self._source.text[
                span_of(self._source, node)[1] : span_of(self._source, parent)[1]
            ].count(",")
        )
        comma = test.comma.whitespace_after if isinstance(test.comma, cst.Comma) else None
        trailing = (
            items.comma.whitespace_after
            if isinstance(items.comma, cst.Comma)
            else items.whitespace_after_arg
        )
        is_split = any(
            isinstance(space, cst.ParenthesizedWhitespace)
            for space in (call.whitespace_before_args, comma, trailing)
        )
        item, space = cst.Name("item"), cst.SimpleWhitespace(" ")
        loose = isinstance(items.value, cst.IfExp | cst.Lambda)
        loop = cst.CompFor(
            item,
            _parenthesized(items.value) if loose else items.value,
            ifs=[cst.CompIf(_compared(item, cst.IsNot()))],
            whitespace_before=comma if isinstance(comma, cst.ParenthesizedWhitespace) else space,
        )
        if is_only_argument and not is_split:
            return cst.GeneratorExp(item, loop, lpar=(), rpar=())
        left, right = cst.LeftParen(call.whitespace_before_args), cst.RightParen(trailing)
        return cst.GeneratorExp(item, loop, lpar=[left], rpar=[right])


def _compared(operand: cst.BaseExpression, operator: cst.BaseCompOp) -> cst.Comparison:
    left = operand if isinstance(operand, _TIGHT) else _parenthesized(operand)
    return cst.Comparison(left, [cst.ComparisonTarget(operator, cst.Name("None"))])


def _parenthesized(node: cst.BaseExpression) -> cst.BaseExpression:
    return node if node.lpar else node.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])


def _conditional(chain: cst.BooleanOperation, count: int, index: int) -> cst.BaseExpression:
    """Rewrite one operand of `a or b or c`, which libcst holds as `(a or b) or c`."""
    operands: list[cst.BaseExpression] = []
    operators: list[cst.BaseBooleanOp] = []
    left: cst.BaseExpression = chain
    while len(operators) < count - 1 and isinstance(left, cst.BooleanOperation):
        operands.insert(0, left.right)
        operators.insert(0, left.operator)
        left = left.left
    operands.insert(0, left)

    def rejoined(parts: list[cst.BaseExpression], first: int) -> cst.BaseExpression:
        result = parts[0]
        for operator, part in zip(operators[first:], parts[1:], strict=False):
            result = cst.BooleanOperation(result, operator, part)
        return result

    def spaced(space: cst.BaseParenthesizableWhitespace) -> cst.BaseParenthesizableWhitespace:
        return cst.SimpleWhitespace(" ") if space.empty else space

    subject = operands[index]
    choice = cst.IfExp(
        test=_compared(subject.with_changes(lpar=(), rpar=()), cst.IsNot()),
        body=subject,
        orelse=rejoined(operands[index + 1 :], index + 1),
        whitespace_before_else=spaced(operators[index].whitespace_before),
        whitespace_after_else=spaced(operators[index].whitespace_after),
    )
    return rejoined([*operands[:index], _parenthesized(choice)], 0) if index else choice
