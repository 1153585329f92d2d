"""The sizes in a spec: how large they can be, how to scale them down, and what an input has."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from judge.specs.expressions import Expression, SpecError, Values
from judge.specs.model import (
    INDEX,
    Block,
    Field,
    Lines,
    Numbers,
    Part,
    Range,
    Spec,
    Strings,
    Sum,
    fields_of,
    walk,
)
from judge.specs.values import Content, bounds, numbers_of_rows

# What has a size: a number that a count depends on, or a string, an array or a repeat whose length
# is a range.
Owner = Field | Lines | Block

# If a spec has no `sum` for a size inside a repeat, that size's total is kept within one of these.
# Letters are much quicker to generate than numbers.
_MAX_TOTAL, _MAX_TOTAL_OF_LETTERS = 10**6, 4 * 10**6
# A size that cannot be above this, such as the length of a short word, is not scaled down. But the
# largest size of a spec always is.
_MAX_SMALL_SIZE = 100


class Size(NamedTuple):
    """The values that one size has in an input. Inside a repeat, it has several."""

    name: str
    largest: int
    total: int
    times: int
    # The search's own limit on the total, if only that kept the values from being larger.
    cap: int | None = None


def size_name(owner: Owner) -> str:
    if not isinstance(owner, Field):
        return f"the count in line {owner.line}"
    return f"len({owner.name})" if _is_length(owner) else owner.name


def _is_length(field: Field) -> bool:
    """Return whether the field's size is the length of its string or array, and not its value."""
    return isinstance(field.domain, Strings) or bool(field.length and not field.length.is_exact)


def size_range(owner: Owner) -> Range | None:
    """Return the range of the owner's size, or None if the spec leaves no choice about it."""
    if not isinstance(owner, Field):
        limits = owner.count
    elif owner.length and not owner.length.is_exact:
        limits = owner.length
    else:
        is_size = owner.is_size or _is_length(owner) or (owner.sums and not owner.decimals)
        limits = owner.range if is_size else None
    return limits if limits and not limits.is_exact else None


def bounding_numbers(spec: Spec) -> set[Field]:
    """Return the single numbers that bound many values, as N does in `M x u 1..N, v 1..N`.

    No count depends on such a number, but the search treats it as a size.
    """
    singles: dict[str, Field] = {}
    found = set()
    for lines in (part for part in walk(spec.body) if isinstance(part, Lines)):
        for field in lines.fields:
            if field.range and (lines.count or field.length or field.is_size):
                found |= {singles[name] for name in field.range.high.names & singles.keys()}
            singles.pop(field.name, None)
            if field.is_whole_number and field.range and not (lines.count or field.range.is_exact):
                singles[field.name] = field
    return found


class Sizes:
    """The sizes of a spec. If it has no counts or lengths, its single numbers are its sizes."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._lowest: Values = {INDEX: 1}
        self._highest: Values = {INDEX: 1}
        # The highest value of each size. One whose bounds need the values of an array is missing.
        self.highest: dict[Owner, int] = {}
        numbers: dict[Owner, int] = {}
        bounding = bounding_numbers(spec)
        for part in walk(spec.body):
            if isinstance(part, Lines | Block):
                self._add(part)
            for field in part.fields if isinstance(part, Lines) else ():
                self._add(field)
                if ends := field.range and self._bounds(field.range):
                    # Only the length of a string matters in a `sum`.
                    values = map(range, ends) if isinstance(field.domain, Strings) else ends
                    self._lowest[field.name], self._highest[field.name] = values
                    if field.is_whole_number and ends[1] > 0:
                        (self.highest if field in bounding else numbers)[field] = ends[1]
        self.highest = self.highest or numbers
        counts = [high for owner, high in self.highest.items() if size_range(owner)]
        least = min(_MAX_SMALL_SIZE + 1, max(counts or self.highest.values(), default=0))
        self.scalable = [owner for owner, high in self.highest.items() if high >= least]
        repeated = (
            field
            for part in walk(spec.body)
            if isinstance(part, Block) or (isinstance(part, Lines) and part.count)
            for field in fields_of((part,))
            if size_range(field) and not field.sums
        )
        only_letters = all(isinstance(field.domain, Strings) for field in repeated)
        self.max_total = _MAX_TOTAL_OF_LETTERS if only_letters else _MAX_TOTAL

    def fitting_repeats(self, block: Block, max_total: int) -> int | None:
        """Return how often a block fits in the input with its sizes at their highest.

        Return None if it has no sizes.
        """
        fits: list[int] = []
        for field in fields_of(block.body):
            fits += map(self._fitting_terms, field.sums)
            if not field.sums and size_range(field) and self.highest.get(field, 0) > 0:
                fits.append(max_total // self.highest[field])
        return max(1, min(fits)) if fits else None

    def scaled(self, scale: Fraction) -> Spec:
        """Return a stricter spec, whose large sizes and their sums are multiplied by `scale`.

        So an input that follows it also follows the original spec.
        """
        if scale == 1:
            return self._spec
        fields = {old: self._scaled_field(old, scale) for old in fields_of(self._spec.body)}
        sums = {}
        for old in {rule for field in fields for rule in field.sums}:
            limit = old.limit
            if any(field in self.scalable for field in old.fields):
                limit = Expression(
                    f"({limit.text}) * {scale.numerator} // {scale.denominator}",
                    limit.place,
                    limit.names,
                )
            sums[old] = Sum(old.term, limit, tuple(map(fields.__getitem__, old.fields)))
        for field in fields.values():
            field.sums = tuple(map(sums.__getitem__, field.sums))

        def copy(part: Part) -> Part:
            if isinstance(part, Block):
                count = self._scaled_range(part, part.count, scale)
                return replace(part, count=count, body=tuple(map(copy, part.body)))
            if not isinstance(part, Lines):
                return part
            kinds = (
                replace(k, fields=tuple(map(fields.__getitem__, k.fields))) for k in part.kinds
            )
            lines_count = part.count and self._scaled_range(part, part.count, scale)
            return replace(part, kinds=tuple(kinds), count=lines_count)

        return self._spec._replace(body=tuple(map(copy, self._spec.body)))

    def measure(self, spec: Spec, content: Content) -> dict[Owner, Size]:
        """Return the sizes of an input with these values. `spec` may come from `scaled`."""
        originals = dict(zip(_owners(spec), _owners(self._spec), strict=True))
        wanted = {each for each, original in originals.items() if original in self.highest}
        found: dict[Owner, list[int]] = defaultdict(list)
        for owner, size in _sizes_in(spec.body, content, wanted):
            found[originals[owner]].append(size)
        sizes = {}
        for owner in filter(found.__contains__, self.highest):
            values, high = found[owner], self.highest[owner]
            is_capped = (
                size_range(owner) is not None
                and not (isinstance(owner, Field) and owner.sums)
                and self.max_total - high < sum(values) <= self.max_total < len(values) * high
            )
            cap = self.max_total if is_capped else None
            sizes[owner] = Size(size_name(owner), max(values), sum(values), len(values), cap)
        return sizes

    def _add(self, owner: Owner) -> None:
        if (limits := size_range(owner)) and (ends := self._bounds(limits)):
            self.highest[owner] = ends[1]

    def _bounds(self, limits: Range) -> tuple[int, int] | None:
        """Return the widest bounds, as the earlier numbers are all lowest or all highest."""
        try:
            ends = [bounds(limits, each) for each in (self._lowest, self._highest)]
        except (SpecError, KeyError):
            return None
        return min(low for low, _ in ends), max(high for _, high in ends)

    def _fitting_terms(self, rule: Sum) -> int:
        try:
            limit, term = (
                numbers_of_rows(each, self._highest, {}, 1)[0] for each in (rule.limit, rule.term)
            )
        except (SpecError, KeyError):
            return 1
        return int(limit // max(1, term))

    def _scaled_field(self, field: Field, scale: Fraction) -> Field:
        if field.length and not field.length.is_exact:
            return replace(field, length=self._scaled_range(field, field.length, scale))
        domain = field.domain
        if isinstance(domain, Numbers):
            domain = domain._replace(range=self._scaled_range(field, domain.range, scale))
        elif isinstance(domain, Strings):
            domain = domain._replace(length=self._scaled_range(field, domain.length, scale))
        return replace(field, domain=domain)

    def _scaled_range(self, owner: Owner, limits: Range, scale: Fraction) -> Range:
        if owner not in self.scalable or limits.is_exact:
            return limits
        low, high = limits
        most = max(1, int(self.highest[owner] * scale))
        text = f"min({high.text}, max({low.text}, {most}))"
        return Range(low, Expression(text, high.place, limits.names))


def _owners(spec: Spec) -> list[Owner]:
    repeats = (part for part in walk(spec.body) if isinstance(part, Lines | Block))
    return [*repeats, *fields_of(spec.body)]


def _sizes_in(
    body: tuple[Part, ...], content: Content, wanted: set[Owner]
) -> Iterator[tuple[Owner, int]]:
    """Yield every size that the `wanted` owners have in an input."""
    for part, items in zip(body, content, strict=True):
        if isinstance(part, Lines | Block) and part in wanted:
            yield part, len(items)
        if isinstance(part, Block):
            for inner in items:
                yield from _sizes_in(part.body, inner, wanted)
        for kind in part.kinds if isinstance(part, Lines) else ():
            for column, field in enumerate(kind.fields):
                if field in wanted:
                    values = [row.values[column] for row in items if row.kind is kind]
                    if field.length and field.length.is_exact:
                        values = [item for array in values for item in array]
                    for value in values:
                        yield field, len(value) if _is_length(field) else value
