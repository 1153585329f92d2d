"""Find the form of the input lines that one line of a spec has to describe.

A row is one line of an input, as a list of its tokens.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from judge.specs.guess.formulas import INDEX, Formula, Key, Scope, constant, formulas_for

Row = list[str]

# A number as programs print it. A token with a leading zero or with more digits is a string.
WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,39}")
NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_COMMAND = re.compile(r"[^0-9]{1,12}")

_MAX_SINGLE_VALUES, _MAX_BEFORE_ARRAY, _MAX_KINDS, _MAX_VALUES_OF_A_KIND = 12, 3, 12, 7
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
    rows: Sequence[Row], scope: Scope, line: int, used: Collection[Key], repeats: int | None
) -> list[Fit]:
    """Return the ways to describe the rows, cheapest first. Each row is a visit of `scope`.

    `repeats` is how many different counts the line has, or None if it is not repeated.
    """
    fits = [Fit(cost, {"": form}) for cost, form in _forms(rows, scope, line, used, repeats)]
    if repeats and (kinds := _fit_kinds(rows, scope, line, used)):
        fits.append(kinds)
    if not fits and all(rows) and _may_have_any_length(rows, scope):
        fits.append(Fit(_FREE_LENGTH, {"": Form(0, has_array=True)}))
    return sorted(fits, key=lambda fit: fit.cost)


def _forms(
    rows: Sequence[Row], scope: Scope, line: int, used: Collection[Key], repeats: int | None
) -> Iterator[tuple[float, Form]]:
    lengths = list(map(len, rows))
    shortest, longest = min(lengths, default=0), max(lengths, default=0)
    first = rows[:_ROWS_TO_COMPARE]
    if shortest == longest <= _MAX_SINGLE_VALUES:
        mixed = sum(map(_is_mixed, zip(*first, strict=True)))
        # A line that is not repeated seldom has more than six separate values.
        extra = 0 if repeats else 3 * max(0, longest - 6)
        yield longest + extra + _MIXED * mixed, Form(longest)
    if longest == 0 or shortest == longest == 1:
        return
    # An array usually has a line of its own, or follows a few values that include its length.
    for before in range(min(shortest, _MAX_BEFORE_ARRAY) + 1):
        if before and shortest == longest <= before + 2:
            return
        inner = scope.extended(whole_numbers(rows, line, before))
        for after in range(min(shortest - before, shortest < longest) + 1):
            wanted = [length - before - after for length in lengths]
            formulas = formulas_for(inner, wanted) if any(wanted) else []
            if shortest == longest > 2 and not before:
                formulas.append(constant(longest, _CONSTANT_LENGTH))
            if not formulas:
                continue
            formula = min(formulas, key=lambda each: cost_of(each, used))
            cost = _ARRAY + cost_of(formula, used) + before + 3 * after
            if before and all(key[0] != line for key in formula.keys):
                cost += 2
            if shortest == longest and formula.keys:
                cost += _coincidence(formula, longest, used, repeats) + before
            items = [token for row in first for token in row[before : len(row) - after][:20]]
            yield cost + _MIXED * _is_mixed(items), Form(before, True, formula, after)


def _coincidence(length: Formula, value: int, used: Collection[Key], repeats: int | None) -> float:
    """Return the extra cost of an array whose length is the same in every row."""
    cost = 2.0 * (length.cost > 0 and (repeats is not None or value <= 3))
    if repeats is None or value > 4:
        return cost
    # Lines of two to four values are so common that an equal N is probably a coincidence, and more
    # so if N stays the same while the count changes, or already counts something else.
    return cost + 1.6 * (value == 2) + 3 * (repeats > 1) + any(key in used for key in length.keys)


def _fit_kinds(rows: Sequence[Row], scope: Scope, line: int, used: Collection[Key]) -> Fit | None:
    """Describe the rows as kinds of query, if their first token decides their form."""
    if not all(rows) or not 2 <= len(heads := {row[0] for row in rows}) <= _MAX_KINDS:
        return None
    are_words = all(map(_COMMAND.fullmatch, heads))
    if not are_words and not all(len(head) == 1 and head.isdigit() for head in heads):
        return None
    cost, forms = float(_KINDS), {}
    for head, indexes in group_by_kind(rows).items():
        found = _forms([rows[n] for n in indexes], scope.only(indexes), line, used, None)
        # The first token is fixed text in the spec, so it is not in an array, and not a length.
        usable = (
            (own_cost, form)
            for own_cost, form in found
            if form.before and not (form.length and (line, 0) in form.length.keys)
        )
        best = min(usable, key=itemgetter(0), default=None)
        if best is None or best[1].before > _MAX_VALUES_OF_A_KIND:
            return None
        cost += best[0] / 2
        forms[head] = best[1]
    # If every line starts with another word, the lines are more likely sentences.
    return Fit(cost + _FREE_LENGTH * (are_words and len(heads) == len(rows) > 3), forms)


def _is_mixed(tokens: Sequence[str]) -> bool:
    return len({NUMBER.fullmatch(token) is None for token in tokens}) > 1


def _may_have_any_length(rows: Sequence[Row], scope: Scope) -> bool:
    """Return whether the rows are sentences, or lists of numbers that no number comes before.

    Other rows of unexplained lengths mean that the layout is wrong.
    """
    starts_with_number = {bool(NUMBER.fullmatch(row[0])) for row in rows[:_ROWS_TO_COMPARE]}
    if starts_with_number == {True}:
        # A line with one number among them is more likely a count that was not understood.
        return not scope.usable_keys() and (INDEX not in scope.numbers or min(map(len, rows)) > 1)
    return starts_with_number == {False}
