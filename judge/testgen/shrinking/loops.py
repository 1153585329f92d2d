"""Find which random choices belong to each item of a generator's loop.

This uses only each choice's "site": the place in the generator's code that made it. Suppose that a
generator chooses `n`, and then `u` and `v` for each of `n` edges. With n = 3, the sites are
`n u v u v u v`. A replay with n = 2 does not use the last `u v`. So an item of this loop starts at
site `u`, and the items are the three pairs `u v`.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from judge.testgen.shrinking.budget import Deadline
from judge.testgen.shrinking.replay import Choice


def indexes_by_site(choices: Sequence[Choice]) -> dict[int, list[int]]:
    """Group the indexes of the choices by site (the place in the generator's code).

    The sites with the fewest choices come first, because they are the sizes and the outer loops.
    """
    indexes: dict[int, list[int]] = {}
    for index, choice in enumerate(choices):
        indexes.setdefault(choice.site, []).append(index)
    return dict(sorted(indexes.items(), key=lambda item: len(item[1])))


def spans_from(starts: Sequence[int], stop: int) -> list[range]:
    """Return the ranges from each start to the next one. The last range ends at `stop`."""
    return [range(*ends) for ends in pairwise((*starts, stop))]


def counted_loops(
    choices: Sequence[Choice], count_index: int, fewer: Sequence[Choice], deadline: Deadline
) -> list[list[range]]:
    """Find the loops that run `n` times, where `n` is the choice at `count_index`.

    Return the items of each loop. An item is the range of indexes into `choices` that one iteration
    uses. `fewer` holds the choices of a run with `n - 1`, in which each loop lost its last item.
    """
    loops = []
    earliest = count_index + 1
    for last in deadline.each(_skipped_ranges(choices, fewer)):
        site = choices[last.start].site
        # One item may use its first site several times.
        stride = Counter(choices[index].site for index in last)[site]
        earlier = [index for index in range(earliest, last.start) if choices[index].site == site]
        loops.append(spans_from([*earlier[len(earlier) % stride :: stride], last.start], last.stop))
        earliest = last.stop
    return loops


def _skipped_ranges(choices: Sequence[Choice], fewer: Sequence[Choice]) -> list[range]:
    """Return the ranges of `choices` that a replay skipped. `fewer` holds the replay's choices."""
    last_index = {choice.site: index for index, choice in enumerate(choices)}
    skipped = []
    position = 0
    for choice in fewer:
        if last_index.get(choice.site, -1) >= position:
            start = position
            while choices[position].site != choice.site:
                position += 1
            skipped.append(range(start, position))
            position += 1
    return [each for each in (*skipped, range(position, len(choices))) if each]
