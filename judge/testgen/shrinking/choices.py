"""Shrink an input by simplifying the random choices with which the generator made it.

Each candidate is printed by the generator itself, so its counts always match its data. For example,
a generator chooses n = 3 and then the numbers 7, 8 and 9. If we lower the first choice to 2 and
delete the second, the generator prints n = 2 and the numbers 8 and 9.

A choice's "site" is the place in the generator's code that made it. A "pass" is one way to simplify
the choices. The idea, and several passes, come from Hypothesis (MacIver and Donaldson, ECOOP 2020).
"""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, pairwise

from judge.testgen.shrinking.loops import counted_loops, indexes_by_site, spans_from
from judge.testgen.shrinking.ranges import MANY_ITEMS, chunks_of
from judge.testgen.shrinking.replay import Choice, Replayer, Trace
from judge.testgen.shrinking.search import ShrinkSearch, lower, ranks_of

_MAX_FRACTION = 2**53
# When lowering a fraction, or a count in a large input, the binary search stops once this many top
# bits of the value are known.
_ROUGH_BITS = 3
_REGENERATE_TRIES = 100
# A site with more choices than this is skipped until the cheaper passes have made the input small.
_FEW_CHOICES = 24


class ChoiceShrinker:
    """Runs passes over the random choices until none of them finds a simpler failing input."""

    def __init__(self, search: ShrinkSearch, replayer: Replayer, start: Trace) -> None:
        self._search = search
        self._replayer = replayer
        self._each = search.deadline.each
        self._set_best(start)
        self._tried: set[int] = set()
        self._size_sites: dict[int, bool] = {}
        # How many tries `_regenerate_smaller` has used, by the length of the best input.
        self._regenerate_tries: Counter[int] = Counter()
        self._last_request: tuple[Sequence[Choice], int] | None = None
        self._last_trace: Trace | None = None
        self._random = random.Random(0)

    @property
    def _choices(self) -> tuple[Choice, ...]:
        return self._best.choices

    @property
    def _is_large(self) -> bool:
        return len(self._choices) > MANY_ITEMS

    @property
    def lowered_arguments(self) -> bool:
        return self._replayer.lowers_arguments(self._choices)

    def run(self, *, give_up_if_large: bool = False) -> None:
        """Try each way to simplify the choices in turn, and repeat until the input stops changing.

        The passes that delete choices come first, because they help the most. If any other pass
        removes choices, start again from the first. With `give_up_if_large`, only `_cut_counts` is
        used while the input is large.
        """
        deleting_passes = (self._cut_counts, self._delete_items)
        passes = (
            self._cut_counts,
            partial(self._regenerate_smaller, _REGENERATE_TRIES // 5),
            self._delete_items,
            self._zero_chunks,
            self._rank_values,
            self._lower_values,
            self._merge_neighbours,
            partial(self._regenerate_smaller, _REGENERATE_TRIES),
        )
        # On a large input, the other passes would need thousands of slow replays, and each replay
        # would change only one choice.
        large_passes = [self._cut_counts]
        if not give_up_if_large:
            large_passes += [self._delete_items, self._zero_chunks, self._rank_values]
        before = None
        while before != self._best.text:
            before, length = self._best.text, len(self._choices)
            for each in passes:
                if self._is_large and each not in large_passes:
                    continue
                each()
                if len(self._choices) < length and each not in deleting_passes:
                    break

    def _cut_counts(self) -> None:
        """Lower each count, such as `n`, and then delete items from the loop that runs `n` times.

        Lowering `n` alone removes only the last items, and the failure may need those. So items at
        the start and in the middle are deleted too.
        """
        for site in self._sites:
            i = 0
            while i < len(indexes := self._indexes(site)) <= _FEW_CHOICES and self._is_size(site):
                # A binary search on a large count needs one slow replay for each of its bits.
                if self._is_large:
                    self._try_small_counts(indexes[i])
                if self._is_large:
                    self._delete_counted(indexes[i])
                self._lower_together([indexes[i]])
                self._delete_counted(indexes[i])
                i += 1

    def _try_small_counts(self, count_index: int) -> None:
        """Set a count to 1, 2, 4 and so on. Such small inputs are quick to try, and often fail."""
        choice, value = self._choices[count_index], 1
        while (
            not choice.is_fraction
            and 4 * value <= choice.value
            and not self._set([count_index], value)
        ):
            value *= 2

    def _delete_counted(self, index: int) -> None:
        """Delete as many items as possible from the loops that the count at `index` controls."""
        chunk = None
        while index < len(self._choices) and (chunk := self._delete_next_chunk(index, chunk)):
            pass

    def _delete_next_chunk(self, count_index: int, deleted: range | None) -> range | None:
        """Delete one chunk (some consecutive items) of a loop, and lower the loop's count to match.

        `deleted` is the chunk that the previous call deleted, and the search continues from there.
        Return the newly deleted chunk, or None if no deletion gives an input that still fails.
        """
        choices = self._choices
        value = choices[count_index].value
        if value <= 0 or choices[count_index].is_fraction:
            return None
        fewer = self._replay(_changed(choices, {count_index: value - 1}))
        loops = (
            counted_loops(choices, count_index, fewer.choices, self._search.deadline)
            if fewer
            else []
        )
        for chunk in self._each(chunks_of(max(map(len, loops), default=0), deleted)):
            if len(chunk) <= value:
                # Number the items from the end of each loop, because a loop may skip its first
                # item, as a loop over the parents in a tree does.
                items = (item for loop in loops for item in loop[::-1][chunk.start : chunk.stop])
                if self._try(_without(_changed(choices, {count_index: value - len(chunk)}), items)):
                    return chunk
        return None

    def _delete_items(self) -> None:
        """Delete items from loops that have no count, such as `while random() < 0.9`.

        An item is the choices of one iteration. It starts at one call of `random`, and ends just
        before the next call from the same place in the generator's code.
        """
        for site in self._sites:
            while self._delete_between(self._indexes(site)):
                pass

    def _delete_between(self, indexes: list[int]) -> bool:
        """Delete one chunk of the items that start at `indexes`. Return whether that worked."""
        choices = self._choices
        items = spans_from(indexes[:-1], indexes[-1]) if indexes else []
        chunks = [each for each in chunks_of(len(items)) if len(each) * _FEW_CHOICES >= len(items)]
        return any(self._try(_without(choices, items[each.start : each.stop])) for each in chunks)

    def _zero_chunks(self) -> None:
        """Set consecutive choices from one place in the generator to their simplest value."""
        for site in self._sites:
            for chunk in chunks_of(len(self._indexes(site))):
                indexes = self._indexes(site)[chunk.start : chunk.stop]
                if len(chunk) * _FEW_CHOICES < len(self._indexes(site)):
                    break
                # Generators often add something `if random() < p`. So try the largest fraction
                # first, which adds nothing.
                if indexes and self._choices[indexes[0]].is_fraction:
                    self._set(indexes, _MAX_FRACTION)
                self._set(indexes, 0)

    def _rank_values(self) -> None:
        """Replace the values with their ranks. For example, 70, 5, 300 become 1, 0, 2."""
        sites = [site for site in self._sites if not self._is_size(site)]
        for group in (sites, *([site] for site in sites)):
            values = {index: self._choices[index].value for index in self._integer_indexes(group)}
            for first in (0, 1):
                ranks = ranks_of(values.values(), first, self._search.deadline)
                changes = {index: ranks[value] for index, value in self._each(values.items())}
                if self._try(_changed(self._choices, changes)):
                    break

    def _lower_values(self) -> None:
        """Lower each value. Lower equal values together first: a bug may need them to be equal."""
        sites = [site for site in self._sites if not self._is_size(site)]
        for value in self._each(sorted({choice.value for choice in self._choices})):
            equal = [i for i in self._integer_indexes(sites) if self._choices[i].value == value]
            if len(equal) > 1:
                self._lower_together(equal)
        index = 0
        while index < len(self._choices):
            self._lower_together([index])
            index += 1

    def _merge_neighbours(self) -> None:
        """Move a value onto the next value from the same place in the generator's code.

        For example, 3, 4 become 0, 7. This helps if the failure depends on their sum.
        """
        for site in self._sites:
            choices = self._choices
            for one, other in pairwise(self._integer_indexes([site])):
                if choices[one].value and self._choices is choices:
                    total = choices[one].value + choices[other].value
                    self._try(_changed(choices, {one: 0, other: total}))

    def _regenerate_smaller(self, tries: int) -> None:
        """Lower a size such as `n`, and generate the rest of the input again at random.

        Even if no part of the current input can be removed, a different, smaller input may fail
        too.
        """
        while self._regenerate_tries[len(self._best.text)] < tries:
            self._regenerate_tries[len(self._best.text)] += 1
            sizes = [choice for choice in self._each(self._choices) if self._is_size(choice.site)]
            lowerable = [index for index, choice in enumerate(sizes) if choice.value > 0]
            if not lowerable:
                return
            index = self._random.choice(lowerable)
            value = sizes[index].value
            changes = {index: self._random.choice((value - 1, self._random.randrange(value)))}
            if self._random.random() < 0.3:
                changes = {each: self._random.randint(0, sizes[each].value) for each in lowerable}
            trace = self._replay(_changed(sizes, changes), self._random.randrange(1, 2**30))
            if trace and len(trace.text) < len(self._best.text):
                self._offer(trace)

    def _is_size(self, site: int) -> bool:
        """Return whether the number that the generator chooses at `site` is a size, such as `n`.

        It is a size if changing it changes how many choices the generator makes. A site that is
        used many times is never a size, because it is only a branch inside a long loop.
        """
        indexes = self._indexes(site)
        if site not in self._size_sites and 0 < len(indexes) <= _FEW_CHOICES:
            choices, first = self._choices, self._choices[indexes[0]]
            others = (0, _MAX_FRACTION) if first.is_fraction else (first.value - 1, 2**62)
            traces = (self._replay(_changed(choices, {indexes[0]: other})) for other in others)
            self._size_sites[site] = any(
                each is None or len(each.choices) != len(choices) for each in traces
            )
        return self._size_sites.get(site, False)

    def _indexes(self, site: int) -> list[int]:
        return self._sites.get(site, [])

    def _integer_indexes(self, sites: Iterable[int]) -> list[int]:
        """Return the indexes of the choices of these sites, except for fractions."""
        indexes = self._each(chain.from_iterable(map(self._indexes, sites)))
        return sorted(index for index in indexes if not self._choices[index].is_fraction)

    def _lower_together(self, indexes: list[int]) -> None:
        """Lower the equal values at `indexes`, and keep them equal."""
        choices = self._choices
        first = choices[indexes[0]]

        def accepts(value: int) -> bool:
            return self._try(_changed(choices, dict.fromkeys(indexes, value)))

        if not first.is_fraction:
            lower(first.value, accepts, precision_bits=_ROUGH_BITS if self._is_large else 64)
        elif first.value and not accepts(_MAX_FRACTION):
            lower(first.value, accepts, precision_bits=_ROUGH_BITS)

    def _set(self, indexes: Iterable[int], value: int) -> bool:
        return self._try(_changed(self._choices, dict.fromkeys(indexes, value)))

    def _try(self, choices: tuple[Choice, ...]) -> bool:
        """Run the generator with these choices, and return whether they gave a new best input.

        Choices that were tried before are skipped.
        """
        self._search.deadline.check()
        if choices == self._choices or (key := hash(choices)) in self._tried:
            return False
        self._tried.add(key)
        trace = self._replay(choices)
        return trace is not None and self._offer(trace)

    def _replay(self, choices: Sequence[Choice], fill_seed: int = 0) -> Trace | None:
        """Replay the choices, or return the result of the previous replay if they are the same.

        That is common, because `_is_size` and `_delete_next_chunk` both start by lowering a count
        by 1.
        """
        if self._last_request != (choices, fill_seed):
            self._search.deadline.count_try()
            self._last_request = choices, fill_seed
            self._last_trace = self._replayer.replay(choices, fill_seed)
        return self._last_trace

    def _offer(self, trace: Trace) -> bool:
        """Keep `trace` as the best if it is simpler, and its input is valid and still fails."""
        if _is_simpler(trace, self._best) and self._search.offer(trace.text):
            self._set_best(trace)
            self._replayer.limit_choices(len(trace.choices))
            return True
        return False

    def _set_best(self, trace: Trace) -> None:
        self._best = trace
        self._sites = indexes_by_site(trace.choices)


def _is_simpler(one: Trace, other: Trace) -> bool:
    if len(one.text) != len(other.text):
        return len(one.text) < len(other.text)
    return _complexity(one.choices) < _complexity(other.choices)


def _complexity(choices: Sequence[Choice]) -> tuple[int, int, list[int]]:
    """Return a sort key: fewer choices first, then fewer bits in total, then smaller values."""
    sizes = [2 * abs(choice.value) + (choice.value < 0) for choice in choices]
    return len(sizes), sum(map(int.bit_length, sizes)), sizes


def _changed(choices: Sequence[Choice], values: Mapping[int, int]) -> tuple[Choice, ...]:
    changed = list(choices)
    for index, value in values.items():
        changed[index] = Choice(choices[index].site, value)
    return tuple(changed)


def _without(choices: Sequence[Choice], spans: Iterable[range]) -> tuple[Choice, ...]:
    gone = set(chain.from_iterable(spans))
    return tuple(choice for index, choice in enumerate(choices) if index not in gone)
