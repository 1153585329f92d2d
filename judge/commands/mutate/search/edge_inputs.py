"""Make edge inputs, by forcing a generator's random choices to the ends of their ranges.

Off-by-one bugs show on such inputs, and random seeds seldom produce them.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import count, islice, takewhile
from pathlib import Path

from judge.execution.runner import Runner
from judge.testgen.input_source import InputSource
from judge.testgen.shrinking.replay import Choice, Replayer, Trace

# A replay clamps each random choice to its range, so these values give the two ends of any range.
_ENDS = (2**128, -(2**128))


def edge_inputs(
    runner: Runner,
    source: InputSource,
    seed: int,
    input_path: Path,
    tries: int,
    is_late: Callable[[], bool],
) -> list[Trace]:
    """Return edge inputs, the shortest first. `input_path` holds the input that `seed` generates.

    The list is empty unless the generator uses Python's `random` module.
    """
    with closing(Replayer(runner, source, seed)) as replayer:
        recorded = replayer.record(input_path.read_bytes())
        replays = islice(_choices_to_replay(recorded.choices), tries) if recorded else ()
        in_time = takewhile(lambda _: not is_late(), replays)
        traces = (replayer.replay(choices, fill_seed) for choices, fill_seed in in_time)
        distinct = {trace.text: trace for trace in traces if trace}
    return sorted(distinct.values(), key=lambda trace: len(trace.text))


def _choices_to_replay(recorded: Sequence[Choice]) -> Iterator[tuple[Sequence[Choice], int]]:
    """Yield lists of random choices to replay, each with the seed for any missing choices.

    First all choices are moved to an end of their range, and then those of one call site at a time.
    These lists alternate with empty ones, which give inputs with small numbers.
    """
    # With nothing to replay, seed 0 gives the simplest input, and other even seeds give small
    # numbers.
    small_seeds = count(0, 2)
    sites = list(dict.fromkeys(choice.site for choice in recorded))
    for moved in (set(sites), *({site} for site in sites if len(sites) > 1)):
        for end in _ENDS:
            yield (), next(small_seeds)
            yield [each._replace(value=end) if each.site in moved else each for each in recorded], 0
    yield from (((), fill_seed) for fill_seed in small_seeds)
