"""Choose the ways of shrinking that a problem allows."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from judge.engine.shrinking.choices import ChoiceShrinker
from judge.engine.shrinking.inputs import GeneratorFault, InputSource
from judge.engine.shrinking.replay import Replayer, Trace
from judge.engine.shrinking.search import Budget, Search, Spent, StillFails
from judge.engine.shrinking.text import shrink_text
from judge.execution.runner import Runner
from judge.model.quantities import MB

_LARGEST = 16 * MB
_OTHER_SEEDS = 100
# What the generator made is trusted over what a validator lets through, if it is this easy to read.
_READABLE_WORDS, _READABLE_BYTES = 30, 200


class Shrunk(NamedTuple):
    text: bytes
    # Whether the generator's draws could be replayed.
    by_choices: bool
    out_of_budget: bool


def shrink(
    runner: Runner,
    source: InputSource,
    seed: int,
    given: Path,
    still_fails: StillFails,
    budget: Budget,
    start: Trace | None = None,
) -> Shrunk:
    """Find a small valid input that still fails. `given` is the one that `seed` makes.

    A `start` is a replay of it with other draws, to be shrunk in its place.
    `still_fails` sees each valid input once at most; the last that it takes is the result.
    """
    generated = given.read_bytes()
    search = Search(runner, source, start.text if start else generated, still_fails, budget)
    if len(search.best) > _LARGEST:
        return Shrunk(search.best, by_choices=False, out_of_budget=True)
    replayer = Replayer(runner, source, seed)
    trace = replayer.record(generated)
    try:
        if trace:
            ChoiceShrinker(search, replayer, start or trace).run()
        else:
            _try_other_seeds(search, seed, min(_OTHER_SEEDS, budget.tries // 4))
        if source.validators and not (trace and _is_readable(search.best)):
            shrink_text(search)
    except Spent:
        return Shrunk(search.best, trace is not None, out_of_budget=True)
    finally:
        replayer.close()
    return Shrunk(search.best, trace is not None, out_of_budget=False)


def _try_other_seeds(search: Search, seed: int, count: int) -> None:
    for other in range(seed + 1, seed + 1 + count * (1 if search.source.validators else 10)):
        search.spend()
        with suppress(GeneratorFault):
            made = search.source.generate(search.runner, other)
            text = made.read_bytes() if made.stat().st_size < len(search.best) else None
            made.unlink()
            if text is not None:
                search.offer(text)


def _is_readable(text: bytes) -> bool:
    return len(text) <= _READABLE_BYTES and len(text.split()) <= _READABLE_WORDS
