"""Make "edge inputs", in which the generator's random numbers are the lowest or highest possible.

For example, `randint(1, 100)` is made to return 1 or 100. Off-by-one bugs show on such inputs, and
random seeds seldom produce them.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import count, islice, takewhile
from pathlib import Path

from judge.execution.runner import Runner
from judge.testgen.input_source import InputSource
from judge.testgen.shrinking.replay import Choice, Replayer, Trace

# A value outside the range of a random call is replaced with the nearest value in the range. So
# these give the highest and the lowest value of any call.
_ENDS = (2**128, -(2**128))


def edge_inputs(
    runner: Runner,
    source: InputSource,
    seed: int,
    input_path: Path,
    tries: int,
    is_late: Callable[[], bool],
) -> list[Trace]:
    """Run the generator with extreme random numbers, and return its inputs, the shortest first.

    `input_path` holds the input that `seed` generates. The generator must use Python's `random`
    module. Otherwise the list is empty.
    """
    if not source.generator:
        return []
    with closing(Replayer(runner, source, seed)) as replayer:
        recorded = replayer.record(input_path.read_bytes())
        replays = islice(_choices_to_replay(recorded.choices), tries) if recorded else ()
        in_time = takewhile(lambda _: not is_late(), replays)
        traces = (replayer.replay(choices, fill_seed) for choices, fill_seed in in_time)
        distinct = {trace.text: trace for trace in traces if trace}
    return sorted(distinct.values(), key=lambda trace: len(trace.text))


def _choices_to_replay(recorded: Sequence[Choice]) -> Iterator[tuple[Sequence[Choice], int]]:
    """Yield lists of values that the generator's random calls are made to return.

    Each list comes with a seed, which is used for calls that the list has no value for. First,
    every call gets its lowest or its highest value. Then only the calls from one place in the
    source do, and the others keep their `recorded` values. Every second list is empty, which gives
    an input with small numbers.
    """
    # For an empty list, the seed decides every value. Seed 0 gives the simplest input, and other
    # even seeds give small numbers.
    small_seeds = count(0, 2)
    sites = list(dict.fromkeys(choice.site for choice in recorded))
    for moved in (set(sites), *({site} for site in sites if len(sites) > 1)):
        for end in _ENDS:
            yield (), next(small_seeds)
            yield [each._replace(value=end) if each.site in moved else each for each in recorded], 0
    yield from (((), fill_seed) for fill_seed in small_seeds)
