"""Find the form of the input lines that one line of a spec has to describe.

A row is one line of an input, as a list of its tokens.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from judge.specs.guess.formulas import Formula, Key, Scope, constant, count_formulas

Row = list[str]

# A number as programs print it. A token with a leading zero or with more digits is a string.
WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,39}")
NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")

_MAX_SINGLE_VALUES, _MAX_BEFORE_ARRAY, _MAX_KINDS = 12, 3, 12
# The first rows are enough to see whether numbers and text are mixed.
_ROWS_TO_COMPARE = 50

# The costs of the forms. A single value costs 1.
_ARRAY, _CONSTANT_LENGTH, _FREE_LENGTH, _KINDS, _MIXED = 1.5, 4, 10, 3, 4
# A number that is already a count is less likely to be another count than an unused number is.
_REUSE = 0.7


class Form(NamedTuple):
    """The form of a row: `before` single values, then perhaps an array and `after` more values."""

    before: int
    has_array: bool = False
    # None if no formula gives the array's length.
    length: Formula | None = None
    after: int = 0


class Fit(NamedTuple):
    """One way to describe some rows."""

    cost: float
    # The form of each kind of query, by its first token. If the rows are all of one kind, the only
    # key is the empty string.
    forms: dict[str, Form]

    @property
    def keys(self) -> set[Key]:
        """The numbers that the lengths of the arrays use."""
        return {key for form in self.forms.values() if form.length for key in form.length.keys}


def cost_of(formula: Formula, used: Collection[Key]) -> float:
    """Return the cost of a count or a length, given the keys that earlier ones have `used`."""
    return formula.cost + _REUSE * any(key in used for key in formula.keys)


def whole_numbers(rows: Sequence[Row], line: int, count: int) -> dict[Key, list[int]]:
    """Return the columns that hold only whole numbers, among the first `count` columns."""
    numbers = {}
    for position in range(count):
        tokens = [row[position] for row in rows]
        if all(map(WHOLE_NUMBER.fullmatch, set(tokens))):
            numbers[line, position] = list(map(int, tokens))
    return numbers


def group_by_kind(rows: Sequence[Row]) -> dict[str, list[int]]:
    """Return the indexes of the rows that start with each token, with the tokens in order."""
    groups: dict[str, list[int]] = {}
    for index, row in enumerate(rows):
        groups.setdefault(row[0], []).append(index)
    return dict(sorted(groups.items()))


def fit_rows(
    rows: Sequence[Row], scope: Scope, line: int, used: Collection[Key], *, repeated: bool
) -> list[Fit]:
    """Return the ways to describe the rows, cheapest first. Each row is a visit of `scope`."""
    fits = [Fit(cost, {"": form}) for cost, form in _forms(rows, scope, line, used)]
    if repeated and (kinds := _fit_kinds(rows, scope, line, used)):
        fits.append(kinds)
    if not fits and all(rows) and _may_have_any_length(rows, scope):
        fits.append(Fit(_FREE_LENGTH, {"": Form(0, has_array=True)}))
    return sorted(fits, key=lambda fit: fit.cost)


def _forms(
    rows: Sequence[Row], scope: Scope, line: int, used: Collection[Key]
) -> Iterator[tuple[float, Form]]:
    lengths = list(map(len, rows))
    shortest, longest = min(lengths, default=0), max(lengths, default=0)
    first = rows[:_ROWS_TO_COMPARE]
    if shortest == longest <= _MAX_SINGLE_VALUES:
        mixed = sum(map(_is_mixed, zip(*first, strict=True)))
        yield longest + _MIXED * mixed, Form(longest)
    if longest == 0:
        return
    # Arrays usually have a line of their own, or follow a few values that include their length.
    for before in range(min(shortest, _MAX_BEFORE_ARRAY) + 1):
        inner = scope.extended(whole_numbers(rows, line, before))
        formulas = count_formulas(inner)
        if before == 0 and longest > 2:
            formulas.append(constant(longest, _CONSTANT_LENGTH))
        for after in range(min(shortest - before, 1) + 1):
            wanted = [length - before - after for length in lengths]
            matching = [each for each in formulas if inner.gives(each, wanted)]
            if not matching or max(wanted) == 0:
                continue
            formula = min(matching, key=lambda each: cost_of(each, used))
            cost = _ARRAY + cost_of(formula, used) + before + 3 * after
            if before and all(key[0] != line for key in formula.keys):
                cost += 2
            if shortest == longest <= 3:
                # Pairs and triples are so common that an equal N is probably a coincidence.
                cost += 1.6 * (len(rows) > 1 and (before > 0 or longest < 3)) + before
            items = [token for row in first for token in row[before : len(row) - after][:20]]
            yield cost + _MIXED * _is_mixed(items), Form(before, True, formula, after)


def _fit_kinds(rows: Sequence[Row], scope: Scope, line: int, used: Collection[Key]) -> Fit | None:
    """Describe the rows as kinds of query, if their first token decides their form."""
    if not all(rows) or not 2 <= len(heads := {row[0] for row in rows}) <= _MAX_KINDS:
        return None
    if not all(re.fullmatch(r"[0-9]|[^0-9\"\\]{1,12}", head) for head in heads):
        return None
    cost, forms = float(_KINDS), {}
    for head, indexes in group_by_kind(rows).items():
        found = _forms([rows[n] for n in indexes], scope.only(indexes), line, used)
        best = min((each for each in found if each[1].before), key=lambda e: e[0], default=None)
        if best is None:
            return None
        cost += best[0] / 2
        forms[head] = best[1]
    return Fit(cost, forms)


def _is_mixed(tokens: Sequence[str]) -> bool:
    return len({NUMBER.fullmatch(token) is None for token in tokens}) > 1


def _may_have_any_length(rows: Sequence[Row], scope: Scope) -> bool:
    """Return whether the rows are sentences, or lists that no number comes before.

    Other rows of unexplained lengths mean that the layout is wrong.
    """
    is_text = not any(NUMBER.fullmatch(row[0]) for row in rows[:_ROWS_TO_COMPARE])
    return is_text or not scope.usable_keys()
