"""Shrink an input by simplifying the draws that made it; the generator keeps it consistent.

The idea, and several passes, are those of Hypothesis (MacIver and Donaldson, ECOOP 2020).
"""

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, pairwise

from judge.testgen.shrinking.loops import counted_loops, places_by_site, spans_from
from judge.testgen.shrinking.ranges import MANY, runs_of
from judge.testgen.shrinking.replay import Draw, Replayer, Trace
from judge.testgen.shrinking.search import Search, lower, ranks_of

_LARGEST_FRACTION = 2**53
# How exactly a fraction is lowered, and a count while the input is large.
_ROUGH_BITS = 3
_REDRAWS = 100
# A site with more draws than this waits until the cheaper passes have made the input small.
_FEW = 24


class ChoiceShrinker:
    def __init__(self, search: Search, replayer: Replayer, start: Trace) -> None:
        self._search = search
        self._replayer = replayer
        self._each = search.deadline.each
        self._take(start)
        self._tried: set[int] = set()
        self._size_sites: dict[int, bool] = {}
        # How many redraws have started from an input of each length.
        self._redraws: Counter[int] = Counter()
        self._last_script: tuple[Sequence[Draw], int] | None = None
        self._last_trace: Trace | None = None
        self._dice = random.Random(0)

    @property
    def _draws(self) -> tuple[Draw, ...]:
        return self._best.draws

    @property
    def _is_large(self) -> bool:
        return len(self._draws) > MANY

    @property
    def lowered_arguments(self) -> bool:
        return self._replayer.lowers_arguments(self._draws)

    def run(self, *, give_up_if_large: bool = False) -> None:
        """Go back to the passes that cut the most whenever the draws become fewer."""
        cutting = (self._cut_counts, self._delete_items)
        passes = (
            self._cut_counts,
            partial(self._redraw_smaller, _REDRAWS // 5),
            self._delete_items,
            self._zero_runs,
            self._rank_values,
            self._lower_values,
            self._merge_neighbours,
            partial(self._redraw_smaller, _REDRAWS),
        )
        # The others would take thousands of slow replays, and change one draw with each.
        for_large = [self._cut_counts]
        if not give_up_if_large:
            for_large += [self._delete_items, self._zero_runs, self._rank_values]
        before = None
        while before != self._best.text:
            before, length = self._best.text, len(self._draws)
            for each in passes:
                if self._is_large and each not in for_large:
                    continue
                each()
                if len(self._draws) < length and each not in cutting:
                    break

    def _cut_counts(self) -> None:
        """Lower each count, and then delete the items that it counts from anywhere in its loop."""
        for site in self._sites:
            number = 0
            while number < len(places := self._places(site)) <= _FEW and self._is_size(site):
                # Closing in on a large count takes a long replay for each of its bits.
                if self._is_large:
                    self._try_small_counts(places[number])
                if self._is_large:
                    self._delete_counted(places[number])
                self._lower_together([places[number]])
                self._delete_counted(places[number])
                number += 1

    def _try_small_counts(self, count: int) -> None:
        """Try 1, 2, 4 and so on. Many failures show early, and these replays are short."""
        draw, value = self._draws[count], 1
        while not draw.is_fraction and 4 * value <= draw.value and not self._set([count], value):
            value *= 2

    def _delete_counted(self, count: int) -> None:
        run = None
        while count < len(self._draws) and (run := self._delete_next_run(count, run)):
            pass

    def _delete_next_run(self, count: int, deleted: range | None) -> range | None:
        draws = self._draws
        value = draws[count].value
        if value <= 0 or draws[count].is_fraction:
            return None
        fewer = self._replay(_changed(draws, {count: value - 1}))
        loops = counted_loops(draws, count, fewer.draws, self._search.deadline) if fewer else []
        for run in self._each(runs_of(max(map(len, loops), default=0), deleted)):
            if len(run) <= value:
                # Loops are lined up at their ends, since one may skip its first item.
                items = (item for loop in loops for item in loop[::-1][run.start : run.stop])
                if self._try(_without(_changed(draws, {count: value - len(run)}), items)):
                    return run
        return None

    def _delete_items(self) -> None:
        """Delete from one draw of a site up to a later one, for loops that have no count."""
        for site in self._sites:
            while self._delete_between(self._places(site)):
                pass

    def _delete_between(self, places: list[int]) -> bool:
        draws = self._draws
        items = spans_from(places[:-1], places[-1]) if places else []
        runs = [run for run in runs_of(len(items)) if len(run) * _FEW >= len(items)]
        return any(self._try(_without(draws, items[run.start : run.stop])) for run in runs)

    def _zero_runs(self) -> None:
        for site in self._sites:
            for run in runs_of(len(self._places(site))):
                places = self._places(site)[run.start : run.stop]
                if len(run) * _FEW < len(self._places(site)):
                    break
                # `random() < p` guards an extra, so the largest fraction is often the simplest.
                if places and self._draws[places[0]].is_fraction:
                    self._set(places, _LARGEST_FRACTION)
                self._set(places, 0)

    def _rank_values(self) -> None:
        """Make numbers as small as they can be while they compare as they did."""
        sites = [site for site in self._sites if not self._is_size(site)]
        for group in (sites, *([site] for site in sites)):
            values = {index: self._draws[index].value for index in self._whole_numbers(group)}
            for first in (0, 1):
                ranks = ranks_of(values.values(), first, self._search.deadline)
                changes = {index: ranks[value] for index, value in self._each(values.items())}
                if self._try(_changed(self._draws, changes)):
                    break

    def _lower_values(self) -> None:
        """Equal numbers go first and together, since a bug may need them equal."""
        sites = [site for site in self._sites if not self._is_size(site)]
        for value in self._each(sorted({draw.value for draw in self._draws})):
            equal = [i for i in self._whole_numbers(sites) if self._draws[i].value == value]
            if len(equal) > 1:
                self._lower_together(equal)
        index = 0
        while index < len(self._draws):
            self._lower_together([index])
            index += 1

    def _merge_neighbours(self) -> None:
        """Move one number into the next, for bugs that need a sum."""
        for site in self._sites:
            draws = self._draws
            for one, other in pairwise(self._whole_numbers([site])):
                if draws[one].value and self._draws is draws:
                    total = draws[one].value + draws[other].value
                    self._try(_changed(draws, {one: 0, other: total}))

    def _redraw_smaller(self, tries: int) -> None:
        """Lower a size and draw the rest afresh: this failure may not fit where another does."""
        while self._redraws[len(self._best.text)] < tries:
            self._redraws[len(self._best.text)] += 1
            sizes = [draw for draw in self._each(self._draws) if self._is_size(draw.site)]
            lowerable = [index for index, draw in enumerate(sizes) if draw.value > 0]
            if not lowerable:
                return
            index = self._dice.choice(lowerable)
            value = sizes[index].value
            changes = {index: self._dice.choice((value - 1, self._dice.randrange(value)))}
            if self._dice.random() < 0.3:
                changes = {each: self._dice.randint(0, sizes[each].value) for each in lowerable}
            trace = self._replay(_changed(sizes, changes), self._dice.randrange(1, 2**30))
            if trace and len(trace.text) < len(self._best.text):
                self._offer(trace)

    def _is_size(self, site: int) -> bool:
        """Whether this site decides how many draws follow, and is no mere branch in a long loop."""
        places = self._places(site)
        if site not in self._size_sites and 0 < len(places) <= _FEW:
            draws, first = self._draws, self._draws[places[0]]
            others = (0, _LARGEST_FRACTION) if first.is_fraction else (first.value - 1, 2**62)
            traces = (self._replay(_changed(draws, {places[0]: other})) for other in others)
            self._size_sites[site] = any(
                each is None or len(each.draws) != len(draws) for each in traces
            )
        return self._size_sites.get(site, False)

    def _places(self, site: int) -> list[int]:
        return self._sites.get(site, [])

    def _whole_numbers(self, sites: Iterable[int]) -> list[int]:
        places = self._each(chain.from_iterable(map(self._places, sites)))
        return sorted(index for index in places if not self._draws[index].is_fraction)

    def _lower_together(self, places: list[int]) -> None:
        draws = self._draws
        first = draws[places[0]]

        def accepts(value: int) -> bool:
            return self._try(_changed(draws, dict.fromkeys(places, value)))

        if not first.is_fraction:
            lower(first.value, accepts, precision_bits=_ROUGH_BITS if self._is_large else 64)
        elif first.value and not accepts(_LARGEST_FRACTION):
            lower(first.value, accepts, precision_bits=_ROUGH_BITS)

    def _set(self, places: Iterable[int], value: int) -> bool:
        return self._try(_changed(self._draws, dict.fromkeys(places, value)))

    def _try(self, draws: tuple[Draw, ...]) -> bool:
        self._search.deadline.check()
        if draws == self._draws or (key := hash(draws)) in self._tried:
            return False
        self._tried.add(key)
        trace = self._replay(draws)
        return trace is not None and self._offer(trace)

    def _replay(self, draws: Sequence[Draw], fill_seed: int = 0) -> Trace | None:
        """Replay the draws. Finding a count and cutting its loop both start with the same ones."""
        if self._last_script != (draws, fill_seed):
            self._search.deadline.count_try()
            self._last_script = draws, fill_seed
            self._last_trace = self._replayer.replay(draws, fill_seed)
        return self._last_trace

    def _offer(self, trace: Trace) -> bool:
        if _is_simpler(trace, self._best) and self._search.offer(trace.text):
            self._take(trace)
            self._replayer.limit_draws(len(trace.draws))
            return True
        return False

    def _take(self, trace: Trace) -> None:
        self._best = trace
        self._sites = places_by_site(trace.draws)


def _is_simpler(one: Trace, other: Trace) -> bool:
    if len(one.text) != len(other.text):
        return len(one.text) < len(other.text)
    return _complexity(one.draws) < _complexity(other.draws)


def _complexity(draws: Sequence[Draw]) -> tuple[int, int, list[int]]:
    sizes = [2 * abs(draw.value) + (draw.value < 0) for draw in draws]
    return len(sizes), sum(map(int.bit_length, sizes)), sizes


def _changed(draws: Sequence[Draw], values: Mapping[int, int]) -> tuple[Draw, ...]:
    changed = list(draws)
    for index, value in values.items():
        changed[index] = Draw(draws[index].site, value)
    return tuple(changed)


def _without(draws: Sequence[Draw], spans: Iterable[range]) -> tuple[Draw, ...]:
    gone = set(chain.from_iterable(spans))
    return tuple(draw for index, draw in enumerate(draws) if index not in gone)
