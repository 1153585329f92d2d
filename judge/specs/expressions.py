"""Compile and evaluate the expressions in a spec: bounds, counts and `where` conditions.

They are a small part of Python. A spec may come with someone else's problem, and it is evaluated
inside the judge. So only listed syntax and functions are allowed, and their work is limited.
"""

import ast
import math
import re
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from fractions import Fraction
from types import SimpleNamespace
from typing import Any, NamedTuple

from judge.model.errors import JudgeError
from judge.model.quantities import truncate

# The value of each name: a number or a string, or a list for an array or a repeat.
Values = dict[str, Any]

_MAX_LENGTH, _MAX_BITS, _MAX_ITEMS, _MAX_SECONDS = 1000, 10**6, 10**7, 5
_ALLOWED_SYNTAX = (
    *(ast.Expression, ast.Name, ast.Constant, ast.Call, ast.Attribute, ast.Subscript, ast.Slice),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Tuple, ast.List, ast.Set),
    *(ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.comprehension),
    *(ast.operator, ast.unaryop, ast.boolop, ast.cmpop, ast.expr_context),
)
_METHODS = ("count", "index", "startswith", "endswith", "islower", "isupper", "isdigit", "split")
# People write 10^9 and N^2 for powers. Between two names, `^` keeps Python's meaning, which is xor.
_POWER_OF_A_NUMBER = re.compile(r"""("[^"]*"|'[^']*')|((?<![\w.])\d+\s*)\^|\^(?=\s*\d)""")
_SYNTAX_ADVICE = (
    (r"&&|\|\||!(?!=)", "write `and`, `or` and `not`"),
    (r"(?<![<>=!])=(?!=)", "write `==` to compare"),
    (r"[≤≥≠]", "write `<=`, `>=` and `!=`"),
    (r"[\u00d7\u00b7\u22c5]|\b\d+[A-Za-df-z]", "write `*` to multiply"),
    (r"\w \w", "is a comma or an operator missing?"),
)
_evaluation = threading.local()


class Place(NamedTuple):
    """A position in a spec. Lines and columns count from 1."""

    file: str
    line: int
    column: int

    def after(self, characters: int) -> "Place":
        return self._replace(column=self.column + characters)


class SpecError(JudgeError):
    """A mistake in a spec. The message starts with the file, the line and the column."""

    def __init__(self, place: Place, message: str) -> None:
        super().__init__(f"{place.file}:{place.line}:{place.column}: {message}")


class NoValue(SpecError):
    """An expression has no value for one input, for example because it divides by zero."""


class TooMuchWork(SpecError):
    """An expression needs too much time or memory for one input."""


class _OverLimit(Exception):
    """Stops an evaluation. `Expression.evaluate` turns it into TooMuchWork."""


class Expression:
    """A compiled expression. `names` are the spec's names that it uses."""

    def __init__(self, text: str, place: Place, known: Collection[str]) -> None:
        """Compile `text`, which may use the `known` names. Raise SpecError for a mistake."""
        self.text, self.place = text, place
        source = _POWER_OF_A_NUMBER.sub(lambda match: match[1] or (match[2] or "") + "**", text)
        tree = self._parse(source)
        self.names = self._check(tree, known)
        self._parameters = sorted(self.names)
        self._has_loop = any(
            isinstance(node, ast.comprehension | ast.Call) for node in ast.walk(tree)
        )
        function = ast.parse(f"lambda {', '.join(self._parameters)}: 0", mode="eval")
        assert isinstance(function.body, ast.Lambda)
        function.body.body = _Rewriter(source).visit(tree.body)
        code = compile(ast.fix_missing_locations(function), place.file, "eval")
        self._function = eval(code, {"__builtins__": {}, **_FUNCTIONS, **_OPERATORS})
        # The value, once it is known, if it is a whole number that depends on no name. Most bounds
        # are, and they are needed for every line of an input.
        self.constant: int | None = None

    def evaluate(self, values: Values) -> Any:
        """Return the value. Raise NoValue or TooMuchWork if there is none."""
        return self.evaluate_rows(values, {}, 1)[0]

    def evaluate_rows(self, values: Values, columns: Values, count: int) -> list[Any]:
        """Return the value for each of `count` rows. A name in `columns` has a value for each."""
        if self.constant is not None:
            return [self.constant] * count
        _evaluation.items = 0
        if self._has_loop:
            _evaluation.ends = time.thread_time() + _MAX_SECONDS
        try:
            if self.names.isdisjoint(columns):
                value = self._function(*[values[name] for name in self._parameters])
                if not self.names and type(value) is int:
                    self.constant = value
                return [value] * count
            arguments = (
                columns[name] if name in columns else [values[name]] * count
                for name in self._parameters
            )
            return list(map(self._function, *arguments))
        except (_OverLimit, MemoryError) as error:
            raise TooMuchWork(
                self.place, f"`{self.text}` {str(error) or 'needs too much memory'}; simplify it"
            ) from None
        except (ArithmeticError, LookupError, ValueError) as error:
            raise NoValue(self.place, f"`{self.text}` has no value: {error}") from None
        except (TypeError, AttributeError) as error:
            raise SpecError(self.place, f"cannot compute `{self.text}`: {error}") from None

    def _parse(self, source: str) -> ast.Expression:
        if len(source) > _MAX_LENGTH:
            raise SpecError(self.place, f"an expression may have at most {_MAX_LENGTH} characters")
        try:
            tree = ast.parse(source, mode="eval")
            # The later steps are recursive, so find out now whether the tree is too deep for them.
            ast.unparse(tree)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            advice = (advice for pattern, advice in _SYNTAX_ADVICE if re.search(pattern, source))
            offset = min(max((getattr(error, "offset", 0) or 1) - 1, 0), len(self.text))
            raise SpecError(
                self.place.after(offset),
                f"cannot read `{truncate(self.text, 60)}`; "
                + next(advice, "write an expression such as `2*N-1`"),
            ) from None
        return tree

    def _check(self, tree: ast.Expression, known: Collection[str]) -> frozenset[str]:
        """Raise SpecError for anything that is not allowed. Return the `known` names in use."""
        names = set()

        def visit(node: ast.AST, local: frozenset[str]) -> None:
            place = self.place.after(getattr(node, "col_offset", 0))
            if not isinstance(node, _ALLOWED_SYNTAX) or getattr(node, "is_async", False):
                raise SpecError(place, f"a spec cannot use `{ast.unparse(node)}`; remove it")
            if isinstance(node, ast.Attribute) and node.attr not in (*_METHODS, *vars(_MATH)):
                raise SpecError(place, f"a spec cannot use `.{node.attr}`; remove it")
            for loop in getattr(node, "generators", ()):
                for target in ast.walk(loop.target):
                    if isinstance(target, ast.Attribute | ast.Subscript):
                        raise SpecError(place, "write a name after `for`")
                    local |= {target.id} if isinstance(target, ast.Name) else set()
            if isinstance(node, ast.Name) and node.id.startswith("_") and node.id != "_":
                raise SpecError(place, "a name must start with a letter")
            if isinstance(node, ast.Name) and node.id not in local:
                if node.id in known:
                    names.add(node.id)
                elif node.id not in _FUNCTIONS:
                    advice = "; a comment starts with `#`" if "//" in self.text else ""
                    raise SpecError(place, _unknown_name(node.id, known) + advice)
            for child in ast.iter_child_nodes(node):
                visit(child, local)

        visit(tree, frozenset())
        return frozenset(names)


def _unknown_name(name: str, known: Collection[str]) -> str:
    if name == "i":
        return "`i` has a value only inside a repeat or an array"
    similar = [each for each in known if each.lower() == name.lower()]
    if similar := similar or get_close_matches(name, [*known, *_FUNCTIONS], n=1, cutoff=0.75):
        return f"unknown name `{name}`; did you mean `{similar[0]}`?"
    return f"unknown name `{name}`; an expression can use only the names that come before it"


class _Rewriter(ast.NodeTransformer):
    """Makes numbers exact, and replaces unlimited operations with the functions in `_OPERATORS`."""

    def __init__(self, source: str) -> None:
        self._source = source

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        # A float cannot hold 1e18+1, so read the digits as they were written.
        if not (isinstance(node.value, float) and 1e-300 < node.value < math.inf):
            return node
        exact = Fraction((ast.get_source_segment(self._source, node) or "").replace("_", ""))
        numerator, denominator = ast.Constant(exact.numerator), ast.Constant(exact.denominator)
        return numerator if exact.denominator == 1 else _call("_Div", numerator, denominator)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        name = "_" + type(node.op).__name__
        return _call(name, node.left, node.right) if name in _OPERATORS else node

    def visit_comprehension(self, node: ast.comprehension) -> ast.comprehension:
        self.generic_visit(node)
        node.iter = _call("_timed", node.iter)
        return node


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _divide(left: Any, right: Any) -> Any:
    if right == 0:
        raise ZeroDivisionError("division by zero")
    result = Fraction(left) / Fraction(right)
    return result.numerator if result.denominator == 1 else result


def _bits(number: Any) -> int:
    return max(part.bit_length() for part in map(int, number.as_integer_ratio()))


def _require_bits(bits: float) -> None:
    if bits > _MAX_BITS:
        raise _OverLimit(f"makes a number with more than {_MAX_BITS:,} bits")


def _count_items(count: int) -> None:
    """Add to the number of items that the current evaluation has stored."""
    _evaluation.items += count
    _require_items(_evaluation.items)


def _require_items(count: int) -> None:
    if count > _MAX_ITEMS:
        raise _OverLimit(f"makes more than {_MAX_ITEMS:,} items")


def _multiply(left: Any, right: Any) -> Any:
    if isinstance(left, int | Fraction | float) and isinstance(right, int | Fraction | float):
        product = left * right
        _require_bits(_bits(product))
        return product
    items, times = (left, right) if isinstance(left, Sequence) else (right, left)
    _count_items(len(items) * (max(times, 0) if isinstance(times, int) else 1))
    return left * right


def _power(base: Any, exponent: Any) -> Any:
    _require_bits((_bits(base) - 1) * abs(exponent))
    return _divide(1, base**-exponent) if exponent < 0 else base**exponent


def _shift(number: int, bits: int) -> int:
    _require_bits(number.bit_length() + bits)
    return number << bits


def _remainder(left: Any, right: Any) -> Any:
    if isinstance(left, str | bytes):
        raise TypeError("`%` needs numbers")
    return left % right


def _timed(items: Iterable[Any]) -> Iterator[Any]:
    """Yield the items of a loop, and stop the evaluation if it has used too much CPU time."""
    for item in items:
        if time.thread_time() > _evaluation.ends:
            raise _OverLimit(f"takes more than {_MAX_SECONDS}s")
        yield item


def _map(function: Callable[..., Any], *sequences: Iterable[Any]) -> Iterator[Any]:
    return map(function, *map(_timed, sequences))


def _counted(collect: Callable[[Iterable[Any]], Collection[Any]]) -> Callable[..., Collection[Any]]:
    """Wrap a function such as `list`, so that the items which it stores count towards the limit."""

    def counted(items: Iterable[Any] = ()) -> Collection[Any]:
        result = collect(items)
        _count_items(len(result))
        return result

    return counted


def _range(*bounds: int) -> range:
    numbers = range(*bounds)
    _require_items(len(numbers[: _MAX_ITEMS + 1]))
    return numbers


def _product(numbers: Iterable[Any]) -> Any:
    product = 1
    for number in numbers:
        product = _multiply(product, number)
    return product


_MATH = SimpleNamespace(
    prod=_product,
    **{name: getattr(math, name) for name in ("gcd", "lcm", "isqrt", "sqrt", "floor", "ceil")},
)
_FUNCTIONS: dict[str, object] = {
    **{each.__name__: each for each in (min, max, sum, len, abs, all, any, ord, bin)},
    **{each.__name__: each for each in (int, str, zip, enumerate, reversed)},
    **{each.__name__: _counted(each) for each in (set, list, tuple, sorted)},
    **vars(_MATH),
    "range": _range,
    "map": _map,
    "math": _MATH,
}
_OPERATORS: dict[str, Callable[..., Any]] = {
    "_Div": _divide,
    "_Mult": _multiply,
    "_Pow": _power,
    "_LShift": _shift,
    "_Mod": _remainder,
    "_timed": _timed,
}
