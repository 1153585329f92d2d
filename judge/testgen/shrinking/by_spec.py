"""Shrink an input that has a spec. The spec says what each count counts, and what is valid."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

from judge import log
from judge.model.errors import JudgeError
from judge.specs.cut import Cut, apply_cut
from judge.specs.expressions import SpecError
from judge.specs.model import Block, Field, Lines, Numbers, Part, Range, Spec, Strings
from judge.specs.random_shape import input_for_seed
from judge.specs.read import Mismatch, read_input
from judge.specs.values import Content, Row, to_text, word_value
from judge.testgen.shrinking.ranges import MANY_ITEMS, chunks_of
from judge.testgen.shrinking.search import ShrinkSearch, is_readable, lower, ranks_of

# While the input is large, only its first few sizes are lowered, because each try is slow.
_FEW_SIZES = 8
# How many new inputs to try at each scale, and the first of their seeds.
_SCALES, _SEEDS_PER_SCALE, _FIRST_SEED = (2, 3, 5), 40, 10**6


class _Slot(NamedTuple):
    """A place in the content that holds one value, or the items of an array or a repeat."""

    holder: list[Any]
    position: int
    # None for a repeat.
    field: Field | None = None

    @property
    def value(self) -> Any:
        return self.holder[self.position]


def shrink_by_spec(search: ShrinkSearch, spec: Spec) -> bool:
    """Shrink `search.best` until no change gives a smaller failing input.

    Return False if that input does not follow the spec, so that nothing could be tried.
    """
    try:
        content = read_input(spec, search.best)
    except (Mismatch, SpecError) as error:
        log.ignored("shrinking: the failing input does not follow the spec", error)
        return False
    _SpecShrinker(search, spec, content).run()
    return True


class _SpecShrinker:
    def __init__(self, search: ShrinkSearch, spec: Spec, content: Content) -> None:
        self._search, self._spec, self._content = search, spec, content
        self._each = search.deadline.each

    def run(self) -> None:
        search = self._search
        if search.is_large:
            self._try_new_inputs(_SEEDS_PER_SCALE // 8)
        self._until_stable()
        # No part of this input can be removed, but a different, smaller one may fail too.
        if not is_readable(search.best) and self._try_new_inputs(_SEEDS_PER_SCALE):
            self._until_stable()

    def _until_stable(self) -> None:
        before = None
        while before != self._search.best:
            before = self._search.best
            self._lower_sizes()
            self._delete_uncounted()
            self._rank_numbers()
            self._simplify_values()

    def _try_new_inputs(self, seeds: int) -> bool:
        """Try small random inputs, and return whether one of them became the best input."""
        for scale in _SCALES:
            for seed in range(_FIRST_SEED, _FIRST_SEED + seeds):
                with log.ignoring("shrinking: the spec gave no small input", JudgeError):
                    if self._offer(input_for_seed(self._spec, seed, max_scale=scale)):
                        return True
                    continue
                return False
        return False

    def _lower_sizes(self) -> None:
        """Lower each size, such as N, and remove some of the items that it counts."""
        number = 0
        while number < (_FEW_SIZES if self._search.is_large else MANY_ITEMS):
            if not (size := next(islice(self._sizes(), number, None), None)):
                return
            deleted = None
            while size and (deleted := self._cut_chunk(*size, deleted)):
                size = next(islice(self._sizes(), number, None), None)
            number += 1

    def _sizes(self) -> Iterator[tuple[Row, int]]:
        for row in self._each(_rows(self._spec.body, self._content)):
            yield from ((row, n) for n, field in enumerate(row.kind.fields) if field.is_size)

    def _cut_chunk(self, row: Row, column: int, deleted: range | None) -> range | None:
        """Remove one chunk of the items that a size counts. Return it, or None if none can go."""
        size, limits = row.values[column], row.kind.fields[column].range
        lowest = limits.low.evaluate({}) if limits and not limits.low.names else 0
        for chunk in chunks_of(max(size, 0), deleted):
            for renumbers in (True, False) if size - len(chunk) >= lowest else ():
                cut = Cut(row, column, chunk, renumbers)
                with log.ignoring("shrinking: a cut broke an expression", SpecError):
                    content = apply_cut(self._spec.body, self._content, cut, self._each)
                    if self._offer(to_text(self._spec.body, content)):
                        return chunk
                if self._search.is_large:
                    break
        return None

    def _delete_uncounted(self) -> None:
        """Delete from the strings, arrays and repeats whose length is not written in the input."""
        number, deleted = 0, None
        while number < (_FEW_SIZES if self._search.is_large else MANY_ITEMS):
            slot = next(islice(_uncounted(self._spec.body, self._content), number, None), None)
            if slot is None:
                return
            items = slot.value
            chunks = chunks_of(len(items), deleted)
            deleted = next(
                (c for c in chunks if self._try([(slot, items[: c.start] + items[c.stop :])])), None
            )
            number += deleted is None

    def _values(self) -> list[_Slot]:
        """Return the slots of all single values and array items, except sizes."""
        slots = []
        for row in self._each(_rows(self._spec.body, self._content)):
            for column, (field, value) in enumerate(zip(row.kind.fields, row.values, strict=True)):
                if field.length:
                    slots += [_Slot(value, index, field) for index in range(len(value))]
                elif not field.is_size:
                    slots.append(_Slot(row.values, column, field))
        return slots

    def _rank_numbers(self) -> None:
        """Replace numbers with their ranks: `70 5 300` becomes `2 1 3`."""
        fields = list(dict.fromkeys(slot.field for slot in self._values() if _is_whole(slot)))
        for group in (fields, *([field] for field in fields if len(fields) > 1)):
            slots = [slot for slot in self._values() if slot.field in group]
            for first in (0, 1):
                ranks = ranks_of((slot.value for slot in slots), first, self._search.deadline)
                if self._try([(slot, ranks[slot.value]) for slot in slots]):
                    break

    def _simplify_values(self) -> None:
        """Simplify equal values together, because a bug may need them equal. Then each alone."""
        slots = self._values()
        if len(slots) > MANY_ITEMS:
            return
        equal: dict[object, list[_Slot]] = {}
        for slot in slots:
            equal.setdefault((slot.value, type(slot.field and slot.field.domain)), []).append(slot)
        groups = [group for group in equal.values() if len(group) > 1]
        for group in (*groups, *([slot] for slot in slots)):
            self._simplify(group)

    def _simplify(self, slots: list[_Slot]) -> None:
        """Give these equal values one simpler value."""
        field, value = slots[0].field, slots[0].value
        assert field

        def accepts(new: Any) -> bool:
            return self._try([(slot, new) for slot in slots])

        if isinstance(field.domain, Strings):
            for old in sorted(set(value), reverse=True):
                for new in field.domain.alphabet[:3]:
                    if accepts(slots[0].value.replace(old, new)):
                        break
            for index in range(len(value) if len(value) <= MANY_ITEMS // 10 else 0):
                text = slots[0].value
                accepts(text[:index] + field.domain.alphabet[0] + text[index + 1 :])
        elif not isinstance(field.domain, Numbers):
            any(accepts(word_value(word)) for word in sorted(field.domain.words))
        else:
            lower(int(value), accepts)
            if value.denominator > 1:
                any(accepts(Fraction(round(value, digits))) for digits in range(field.decimals))

    def _try(self, changes: list[tuple[_Slot, Any]]) -> bool:
        """Change some slots, and undo that unless the result is the new best input."""
        old = [(slot, slot.value) for slot, _ in changes]
        for slot, value in changes:
            slot.holder[slot.position] = value
        if self._is_better(to_text(self._spec.body, self._content)) is not None:
            return True
        for slot, value in old:
            slot.holder[slot.position] = value
        return False

    def _offer(self, text: bytes) -> bool:
        """Return whether `text` is the new best input. If so, all earlier slots are out of date."""
        content = self._is_better(text)
        self._content = content or self._content
        return content is not None

    def _is_better(self, text: bytes) -> Content | None:
        """Test a candidate, and return its content if it became the best input."""
        search = self._search
        search.deadline.check()
        if (len(text), text) >= (len(search.best), search.best) or not search.is_new(text):
            return None
        try:
            content = read_input(self._spec, text)
        except (Mismatch, SpecError):
            # No program was run, so this does not count as a try.
            return None
        search.deadline.count_try()
        return content if search.offer(text, follows_spec=True) else None


def _is_whole(slot: _Slot) -> bool:
    field = slot.field
    return field is not None and isinstance(field.domain, Numbers) and not field.decimals


def _rows(body: tuple[Part, ...], content: Content) -> Iterator[Row]:
    for part, items in zip(body, content, strict=True):
        if isinstance(part, Block):
            for inner in items:
                yield from _rows(part.body, inner)
        else:
            yield from items


def _uncounted(body: tuple[Part, ...], content: Content) -> Iterator[_Slot]:
    """Yield the slots of the repeats, arrays and strings whose length is a range."""
    for position, (part, items) in enumerate(zip(body, content, strict=True)):
        if isinstance(part, Lines | Block) and _is_free(part.count):
            yield _Slot(content, position)
        for inner in items:
            if isinstance(part, Block):
                yield from _uncounted(part.body, inner)
                continue
            for column, field in enumerate(inner.kind.fields):
                has_free_strings = isinstance(field.domain, Strings) and _is_free(field.range)
                if _is_free(field.length) or (has_free_strings and not field.length):
                    yield _Slot(inner.values, column)
                if has_free_strings and field.length:
                    strings = inner.values[column]
                    yield from (_Slot(strings, index) for index in range(len(strings)))


def _is_free(length: Range | None) -> bool:
    return length is not None and not length.is_exact
