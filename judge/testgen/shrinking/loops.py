"""Find the items of a generator's loops in its draws, knowing only the site of each draw."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from judge.testgen.shrinking.budget import Deadline
from judge.testgen.shrinking.replay import Draw


def places_by_site(draws: Sequence[Draw]) -> dict[int, list[int]]:
    """Rare sites come first: they are the outer loops and the sizes."""
    places: dict[int, list[int]] = {}
    for index, draw in enumerate(draws):
        places.setdefault(draw.site, []).append(index)
    return dict(sorted(places.items(), key=lambda item: len(item[1])))


def spans_from(starts: Sequence[int], stop: int) -> list[range]:
    return [range(*ends) for ends in pairwise((*starts, stop))]


def counted_loops(
    draws: Sequence[Draw], count: int, fewer: Sequence[Draw], deadline: Deadline
) -> list[list[range]]:
    """Return the items of each loop that lost its last one when `draws[count]` was lowered by 1.

    `fewer` are the draws that were made then.
    """
    loops = []
    earliest = count + 1
    for last in deadline.each(_dropped(draws, fewer)):
        site = draws[last.start].site
        stride = Counter(draws[index].site for index in last)[site]
        earlier = [index for index in range(earliest, last.start) if draws[index].site == site]
        loops.append(spans_from([*earlier[len(earlier) % stride :: stride], last.start], last.stop))
        earliest = last.stop
    return loops


def _dropped(draws: Sequence[Draw], fewer: Sequence[Draw]) -> list[range]:
    """Return the stretches of `draws` that a replay passed over."""
    last_place = {draw.site: index for index, draw in enumerate(draws)}
    stretches = []
    position = 0
    for draw in fewer:
        if last_place.get(draw.site, -1) >= position:
            start = position
            while draws[position].site != draw.site:
                position += 1
            stretches.append(range(start, position))
            position += 1
    return [each for each in (*stretches, range(position, len(draws))) if each]
