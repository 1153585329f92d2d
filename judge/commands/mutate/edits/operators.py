"""Make small edits to one node of the syntax tree: an operator, constant, sign or statement.

Each rule for such an edit, such as "replace `+` with `-`", is called a mutation operator.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from judge.commands.mutate.edits.source import Source
from judge.commands.mutate.result import Edit, Kind

_OPERATORS: dict[type[ast.AST], tuple[str, ...]] = {
    ast.Add: ("-",),
    ast.Sub: ("+",),
    ast.Mult: ("+", "//"),
    ast.Div: ("//", "*"),
    ast.FloorDiv: ("/", "%", "*"),
    ast.Mod: ("//",),
    ast.Pow: ("*",),
    ast.LShift: (">>",),
    ast.RShift: ("<<",),
    ast.BitAnd: ("|",),
    ast.BitOr: ("&", "^"),
    ast.BitXor: ("|", "&"),
    ast.And: ("or",),
    ast.Or: ("and",),
}
# The first replacement reverses the comparison, as `>` does for `<`. The others make a smaller
# change, as `<=` does for `<`.
_COMPARISONS: dict[type[ast.AST], tuple[str, ...]] = {
    ast.Lt: (">", "<="),
    ast.LtE: (">=", "<"),
    ast.Gt: ("<", ">="),
    ast.GtE: ("<=", ">"),
    ast.Eq: ("!=", "<=", ">="),
    ast.NotEq: ("==", "<", ">"),
    ast.In: ("not in",),
    ast.NotIn: ("in",),
    ast.Is: ("is not",),
    ast.IsNot: ("is",),
}
# Between two operands there are only brackets, comments, white space and the operator.
_BETWEEN = re.compile(r"(?:[\s()\\]|#.*)*+(not\s+in|is\s+not|[a-z]+|[^\s\w()\\#]+)")
_REMOVABLE_CALLS = ("abs", "sorted", "reversed", "set", "round")
_REMOVABLE_STATEMENTS = (
    ast.Expr,
    ast.Assign,
    ast.AnnAssign,
    ast.AugAssign,
    ast.Return,
    ast.Delete,
    ast.Raise,
)
# A number this large is probably a limit, such as an array size. A common mistake in a limit is a
# missing zero, so one mutant divides it by 10.
_MIN_BOUND = 1000


def edits_at(source: Source, node: ast.AST) -> Iterator[Edit]:
    """Yield every edit that a mutation operator can make at `node`."""
    match node:
        case ast.BinOp(left, operator, right):
            yield from _replace_operator(
                source, left, right, _OPERATORS.get(type(operator), ()), "operator"
            )
            yield source.replace(node, _operand_text(source, left), "operator")
        case ast.AugAssign(target, operator, value):
            others = [f"{other}=" for other in (*_OPERATORS.get(type(operator), ()), "")]
            yield from _replace_operator(source, target, value, others, "operator")
        case ast.BoolOp(operator, values):
            for left, right in pairwise(values):
                yield from _replace_operator(
                    source, left, right, _OPERATORS[type(operator)], "operator"
                )
            separator = " and " if isinstance(operator, ast.And) else " or "
            for dropped in values:
                kept = (_operand_text(source, each) for each in values if each is not dropped)
                yield source.replace(node, separator.join(kept), "operator")
        case ast.Compare(first, operators, rest):
            for comparison, (left, right) in zip(operators, pairwise([first, *rest]), strict=True):
                choices = _COMPARISONS[type(comparison)]
                # Nobody writes `<` for `==` by mistake when comparing with a string.
                if isinstance(comparison, ast.Eq | ast.NotEq) and any(map(is_text, (left, right))):
                    choices = choices[:1]
                yield from _replace_operator(source, left, right, choices, "comparison")
        case ast.UnaryOp(ast.USub() | ast.Invert() | ast.Not(), operand):
            yield source.replace(node, _operand_text(source, operand), "sign")
        case ast.Call(ast.Name(name), [argument]) if name in _REMOVABLE_CALLS:
            kind: Kind = "sign" if name == "abs" else "operator"
            yield source.replace(node, _operand_text(source, argument), kind)
        case ast.Constant(value):
            yield from (
                source.replace(node, other, "constant") for other in _similar_constants(value)
            )
        case ast.Break() | ast.Continue():
            other = "continue" if isinstance(node, ast.Break) else "break"
            yield from (source.replace(node, new, "statement") for new in (other, "pass"))
        case ast.If(ast.Compare(ast.Name("__name__"))):
            pass
        case ast.If(test) | ast.IfExp(test):
            yield from (source.replace(test, new, "comparison") for new in ("True", "False"))
    if isinstance(node, _REMOVABLE_STATEMENTS):
        yield source.replace(node, "pass", "statement")


def is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)


def _replace_operator(
    source: Source, left: ast.expr, right: ast.expr, operators: Sequence[str], kind: Kind
) -> Iterator[Edit]:
    """Yield edits that replace the operator between `left` and `right` with each of `operators`."""
    if found := _BETWEEN.match(source.text, source.span(left)[1], source.span(right)[0]):
        yield from (Edit(*found.span(1), operator, kind) for operator in operators)


def _operand_text(source: Source, node: ast.expr) -> str:
    """Return the source text of an operand, so that it can replace the expression that it is in.

    Brackets are kept where they are needed: for the left side of `(a + b) * c`, return `(a + b)`.
    """
    start, end = source.span(node)
    text = source.text[start:end]
    opened = source.text[:start].rstrip().endswith("(")
    closed = source.text[end:].lstrip().startswith(")")
    is_compound = isinstance(node, ast.BinOp | ast.BoolOp | ast.Compare | ast.IfExp | ast.NamedExpr)
    return f"({text})" if (is_compound and opened and closed) or "\n" in text else text


def _similar_constants(value: object) -> list[str]:
    """Return constants that someone might write instead of `value`, such as "6" and "4" for 5."""
    match value:
        case bool():
            return [str(not value)]
        case int() if value.bit_length() < 1000:
            shorter = [value // 10] if value >= _MIN_BOUND else []
            return [str(other) for other in (value + 1, value - 1, *shorter)]
        case float() if value < float("inf"):
            return [repr(other) for other in (value + 1, value / 10)]
        case str():
            return ['""' if value else '" "']
        case bytes():
            return ['b""' if value else 'b" "']
    return []
