"""Code that a test expects to raise, and so is meant as it is."""

import ast

from nixl_checks.formats.python import dotted, imported_names, qualified, statements

_EXPECTING = ("assertRaises", "assert_raises")


def expects_error(node: ast.AST, imports: dict[str, str]) -> bool:
    """Whether `node` is a call such as `pytest.raises(...)` or `self.assertRaisesRegex(...)`."""
    if not isinstance(node, ast.Call):
        return False
    if isinstance(node.func, ast.Attribute):
        name = node.func.attr
    else:
        name = qualified(dotted(node.func), imports).rpartition(".")[2]
    return name == "raises" or name.startswith(_EXPECTING)


def expected_to_raise(tree: ast.Module) -> set[ast.AST]:
    """Every node in the block of such a call, or in a lambda that it is given."""
    imports = imported_names(statements(tree.body))
    found: set[ast.AST] = set()
    for node in ast.walk(tree):
        if node in found:
            continue
        parts: list[ast.AST] = []
        if isinstance(node, ast.With | ast.AsyncWith):
            if any(expects_error(item.context_expr, imports) for item in node.items):
                parts += node.body
        elif isinstance(node, ast.Call) and expects_error(node, imports):
            parts += (each for each in node.args if isinstance(each, ast.Lambda))
        for part in parts:
            found.update(ast.walk(part))
    return found
