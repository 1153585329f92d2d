"""Parse a Python file, and find the parts of it that are worth mutating."""

import ast
import warnings
from collections.abc import Iterator
from importlib.util import decode_source
from itertools import accumulate

from judge.commands.mutate.result import Edit, Kind

Located = ast.expr | ast.stmt
# The arguments of these calls are rough upper bounds, so a small change to one is not a bug.
_TUNING_CALLS = ("setrecursionlimit", "stack_size", "setrlimit")
_DECLARATIONS = (ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal, ast.Pass)


class Source:
    """The text and the syntax tree of a Python file.

    The constructor raises SyntaxError, ValueError or RecursionError if it cannot parse the file.
    """

    def __init__(self, content: bytes) -> None:
        self.text = decode_source(content)
        self.tree = parse(self.text)
        self._lines = self.text.split("\n")
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self._lines)]

    def span(self, node: Located) -> tuple[int, int]:
        """Return the start and the end of `node`, as character offsets in the text."""
        assert node.end_lineno is not None and node.end_col_offset is not None
        start = self._offset(node.lineno, node.col_offset)
        return start, self._offset(node.end_lineno, node.end_col_offset)

    def segment(self, node: Located) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    def replace(self, node: Located, new: str, kind: Kind) -> Edit:
        return Edit(*self.span(node), new, kind)

    def edited(self, edit: Edit) -> str:
        return self.text[: edit.start] + edit.new + self.text[edit.end :]

    def nodes_to_mutate(self) -> Iterator[ast.AST]:
        """Yield the nodes that take part in computing the output."""
        waiting: list[ast.AST] = [self.tree]
        while waiting:
            node = waiting.pop()
            if not _is_ignored(node):
                yield node
                waiting += self._children_to_mutate(node)

    def _children_to_mutate(self, node: ast.AST) -> list[ast.AST]:
        match node:
            case ast.JoinedStr(values):
                fields = (each.value for each in values if isinstance(each, ast.FormattedValue))
                return [field for field in fields if self._has_right_position(field)]
            case ast.If(ast.Compare(ast.Name("__name__")), body):
                return list(body)
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name in _TUNING_CALLS:
                return []
        hints = (getattr(node, "annotation", None), getattr(node, "returns", None))
        return [child for child in ast.iter_child_nodes(node) if child not in hints]

    def _has_right_position(self, field: ast.expr) -> bool:
        """Return whether Python gives the right position for a `{...}` expression in an f-string.

        Before Python 3.12 the position can be wrong, and an edit would then change the wrong text.
        """
        try:
            return ast.dump(parse(f"({self.segment(field)})").body[0]) == ast.dump(ast.Expr(field))
        except (SyntaxError, ValueError, IndexError):
            return False

    def _offset(self, line: int, utf8_column: int) -> int:
        return self._line_starts[line - 1] + len(
            self._lines[line - 1].encode()[:utf8_column].decode()
        )


def parse(text: str) -> ast.Module:
    """Parse Python code without printing its syntax warnings."""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def _is_ignored(node: ast.AST) -> bool:
    """Return whether `node` is a docstring, a declaration, an assertion or debugging output."""
    match node:
        case ast.Expr(ast.Constant()) | ast.Assert() | ast.AnnAssign(value=None):
            return True
        case ast.Expr(ast.Call() as call):
            names = (getattr(each, "attr", getattr(each, "id", "")) for each in ast.walk(call))
            return "stderr" in names
    return isinstance(node, _DECLARATIONS)
