"""Steer a generator to the ends of its ranges, where off-by-one bugs show and seeds seldom go."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import count, islice, takewhile
from pathlib import Path

from judge.execution.runner import Runner
from judge.testgen.input_source import InputSource
from judge.testgen.shrinking.replay import Draw, Replayer, Trace

# A replay holds each draw within its range, so these stand for its two ends.
_ENDS = (2**128, -(2**128))


def edge_inputs(
    runner: Runner,
    source: InputSource,
    seed: int,
    given: Path,
    tries: int,
    is_late: Callable[[], bool],
) -> list[Trace]:
    """Vary `given`, which `seed` makes. There are none unless it draws from Python's `random`."""
    with closing(Replayer(runner, source, seed)) as replayer:
        usual = replayer.record(given.read_bytes())
        scripts = islice(_scripts(usual.draws), tries) if usual else ()
        in_time = takewhile(lambda _: not is_late(), scripts)
        traces = (replayer.replay(draws, fill_seed) for draws, fill_seed in in_time)
        distinct = {trace.text: trace for trace in traces if trace}
    return sorted(distinct.values(), key=lambda trace: len(trace.text))


def _scripts(usual: Sequence[Draw]) -> Iterator[tuple[Sequence[Draw], int]]:
    """Put all draws at one end, then those of each site. Between them come small numbers."""
    # With no draws to replay, seed 0 gives the simplest input, and an even one small numbers.
    small = count(0, 2)
    sites = list(dict.fromkeys(draw.site for draw in usual))
    for moved in (set(sites), *({site} for site in sites if len(sites) > 1)):
        for end in _ENDS:
            yield (), next(small)
            yield [draw._replace(value=end) if draw.site in moved else draw for draw in usual], 0
    yield from (((), fill_seed) for fill_seed in small)
