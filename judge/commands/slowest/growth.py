"""Measure how the solution's time grows with the size of the input."""

import time
from collections.abc import Iterable, Sequence
from fractions import Fraction

from judge.commands.slowest.recipe_inputs import TINY, RecipeInputs
from judge.commands.slowest.result import GrowthPoint, GrowthTable, was_stopped
from judge.commands.slowest.shapes.sizes import Owner, size_range
from judge.commands.slowest.trials import Trial, Trials
from judge.judging.growth import fit_growth

_SCALES = (TINY, *(Fraction(1, each) for each in (256, 128, 64, 32, 16, 8, 4, 2)))
# A size up to `_MAX_SMALL_SIZE` gets these closer steps, because the time may be exponential in it.
_CLOSE_SCALES = tuple(Fraction(each, 8) for each in range(1, 8))
_MAX_SMALL_SIZE = 64
# A run that is quicker than this is repeated, and its shortest time counts. Noise only adds time.
_SHORT_RUN_S, _SHORT_RUN_REPEATS = 0.1, 2
# The next scale is taken to need this many times as long, as it does in a quadratic solution.
_NEXT_RUN_FACTOR = 4
# With fewer different lengths than this, a generator's inputs are all about equally long.
_MIN_SEED_POINTS = 3
# The curve is first fitted to only this many of the largest sizes. At small sizes, most of the time
# goes into reading the input.
_POINTS_TO_FIT = 4


def growth_of_recipe(
    trials: Trials,
    inputs: RecipeInputs,
    slowest: Trial,
    deadline: float,
) -> GrowthTable | None:
    """Time the shape of the slowest input at smaller scales.

    Return None if its sizes cannot be made smaller.
    """
    sizes = slowest.candidate.sizes
    scalable = [owner for owner in inputs.sizes.scalable if owner in sizes]
    # Changes to single values would have another effect at another size.
    if not scalable or slowest.candidate.recipe.edits:
        return None
    main = max(scalable, key=lambda owner: (size_range(owner) is not None, sizes[owner].largest))
    points: list[GrowthPoint] = []
    changed: set[Owner] = set()
    for scale in _CLOSE_SCALES if sizes[main].largest <= _MAX_SMALL_SIZE else _SCALES:
        next_s = _NEXT_RUN_FACTOR * points[-1].time_s if points else 0
        next_s += slowest.candidate.making_s * scale / slowest.candidate.scale
        if scale >= slowest.candidate.scale or time.monotonic() + next_s > deadline:
            break
        if not (candidate := inputs.make(slowest.candidate.recipe, scale)):
            continue
        own = candidate.sizes
        size = own[main].largest if main in own else 0
        is_between = (points[-1].size if points else 0) < size < sizes[main].largest
        trial = trials.run_alone(candidate) if is_between else None
        if isinstance(trial, Trial):
            for _ in range(_SHORT_RUN_REPEATS if trial.time_s < _SHORT_RUN_S else 0):
                trial = min(trial, trials.repeat_alone(trial), key=lambda each: each.time_s)
            points.append(_point(size, trial))
            changed |= {each for each in scalable if own.get(each) != sizes[each]}
        candidate.path.unlink()
        if points and points[-1].stopped:
            break
    points.append(_point(sizes[main].largest, slowest))
    others = (sizes[each].name for each in scalable if each in changed and each is not main)
    return _table(sizes[main].name, tuple(others), points)


def growth_of_seeds(trials: Iterable[Trial]) -> GrowthTable | None:
    """Return the growth with the input's length, from the slowest input of each rough length."""
    points = sorted(_point(each.candidate.input_bytes, each) for each in trials)
    return _table("bytes", (), points) if len(points) >= _MIN_SEED_POINTS else None


def _point(size: int, trial: Trial) -> GrowthPoint:
    return GrowthPoint(size, trial.time_s, was_stopped(trial.result))


def _table(name: str, others: tuple[str, ...], points: Sequence[GrowthPoint]) -> GrowthTable | None:
    if len(points) < 2:
        return None
    ended = [(each.size, each.time_s) for each in points if each.time_s and not each.stopped]
    start_up_s = min((time_s for _, time_s in ended), default=None)
    fit = fit_growth(ended[-_POINTS_TO_FIT:], start_up_s)
    if isinstance(fit, str):
        fit = fit_growth(ended, start_up_s)
    return GrowthTable(name, others, tuple(points), None if isinstance(fit, str) else fit)
