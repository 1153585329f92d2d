"""Search among the inputs of a spec.

An input of the largest size can take a second to generate. So most recipes are first tried on a
smaller scale, where a quadratic solution already stands out, and the slowest are then tried at the
largest size. Some time also goes to other recipes at the largest size, because a solution may be
slow only there.
"""

import hashlib
import statistics
import time
from collections import deque
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from random import Random

from judge.commands.slowest.recipe_inputs import FULL, TINY, RecipeInputs
from judge.commands.slowest.shapes.hostile import Recipe
from judge.commands.slowest.shapes.recipes import (
    changed_recipe,
    mixed_recipe,
    planned_recipes,
    random_recipe,
)
from judge.commands.slowest.trials import Candidate, Trial, Trials
from judge.execution.runner import Runner
from judge.judging.plan import CUTOFF
from judge.judging.session import Session
from judge.judging.validators import Rejection
from judge.model.verdict import Verdict

# The search uses the first of these scales at which a trial takes at least this many seconds more
# than at `TINY`. If there is none, the largest size is quick enough.
_SMALL_SCALES = {Fraction(1, 16): 0.08, Fraction(1, 8): 0.015, Fraction(1, 4): 0.03}
# An input that takes longer than this to generate is made smaller, if it is then still too slow.
_MAX_MAKING_S = 3
# A recipe whose input at the smaller scale would take longer than this, and much longer than random
# input, is tried at a still smaller scale.
_MAX_SMALL_MAKING_S, _MIN_SCALE = 0.3, Fraction(1, 64)
# A rough cost of starting a run.
_RUN_S = 0.02
# Random input of the largest size is tried first, unless it would take more than this share of the
# search's time.
_RANDOM_FIRST_SHARE = 0.15
# The share of the search's time that goes to the largest size, if there is a smaller scale.
_FULL_SHARE = 0.35
# A run is slow, or very slow, if it takes this many times the median time at its scale.
_SLOW, _VERY_SLOW = 1.3, 3
# Differences in time below this are noise.
_NOISE_S = 0.004
# While planned recipes are left, this share of the trials already climbs from a very slow one.
_EARLY_CLIMB_SHARE = 0.3
# After the planned recipes, this share of the trials is new random combinations.
_MIXED_SHARE = 0.35
# Changes to single values are tried only in an input that is at most this long.
_MAX_EDITED_BYTES = 4096
# After this many recipes in a row without a new input, the spec is taken to have no more.
_MAX_USELESS_RECIPES = 300
# Only this thread makes inputs, so more waiting inputs would only delay the use of each result.
_MAX_WAITING = 3
# A simpler recipe is as good if its run takes at least this share of the time.
_AS_SLOW = 0.75
# While a recipe is simplified, a run that reaches this time, or this many times the time on random
# input, is slow enough. It is not waited for.
_SLOW_ENOUGH_S, _SLOW_ENOUGH_FACTOR = 0.25, 6
# The slowest of many runs is clearly slower than random input only if it takes this much longer.
# This is more than `_NOISE_S`, because that run is often the one with the most noise.
_CLEARLY_SLOWER_S = 0.01


class _Plan:
    """The planned recipes that are left.

    The passes share the time, so that one whose inputs are slow to generate cannot take it all. The
    first pass gets twice as much as the second, three times as much as the third, and so on.
    """

    def __init__(self, passes: list[list[Recipe]]) -> None:
        self._left = {number: deque(each) for number, each in enumerate(passes, 1) if each}
        self._spent_s = dict.fromkeys(self._left, _RUN_S)
        self._last = 0

    def __bool__(self) -> bool:
        return bool(self._left)

    def pop(self) -> Recipe:
        self._last = number = min(self._left, key=lambda each: each * self._spent_s[each])
        recipe = self._left[number].popleft()
        if not self._left[number]:
            del self._left[number]
        return recipe

    def charge(self, seconds: float) -> None:
        """Count the time for making an input, if its recipe has just come from `pop`."""
        if self._last:
            self._spent_s[self._last] += seconds + _RUN_S
        self._last = 0


class _Level:
    """The trials at one scale."""

    def __init__(self, scale: Fraction, passes: list[list[Recipe]]) -> None:
        self.scale = scale
        self.plan = _Plan(passes)
        self.tried: set[Recipe] = set()
        # With the slowest first.
        self.trials: list[Trial] = []
        self.spent_s = 0.0

    @property
    def cost_s(self) -> float:
        """The average time that a trial takes, with making its input."""
        return self.spent_s / max(1, len(self.trials))

    def add(self, trial: Trial) -> None:
        self.trials.append(trial)
        self.trials.sort(key=lambda each: -each.time_s)
        self.spent_s += trial.time_s

    def slow_trials(self, factor: float) -> list[Trial]:
        """Return the few slowest trials, if they took `factor` times the usual time."""
        if not self.trials:
            return []
        usual_s = statistics.median_low(each.time_s for each in self.trials)
        return [each for each in self.trials[:3] if each.time_s > factor * usual_s + _NOISE_S]


class SpecSearch:
    """Tries the planned recipes, and then climbs from the slowest."""

    def __init__(
        self, session: Session, trials: Trials, inputs: RecipeInputs, seed: int, simplify_s: float
    ) -> None:
        """`simplify_s` is the most time to spend on simplifying one recipe."""
        self._pool, self._trials, self.inputs = session.pool, trials, inputs
        self._limit_s, self._simplify_s = session.problem.limits.time_s, simplify_s
        self._random = Random(seed)
        self._random_recipe = random_recipe(inputs.choices, seed)
        self._planned = planned_recipes(inputs.choices, seed)
        self._full = self._small = _Level(FULL, self._planned)
        self._digests: set[bytes] = set()
        # The time of the last small trial that `_try_as_final` was called for.
        self._final_from_s = 0.0
        # The run on random input at each scale that was tried.
        self.random_trials: dict[Fraction, Trial] = {}

    def search(self, deadline: float) -> None:
        """Try inputs until the deadline. One input of the largest size is tried in any case."""
        self._small = self._choose_small_level(deadline)
        if self._full_cost_s <= _RANDOM_FIRST_SHARE * (deadline - time.monotonic()):
            self._try_random(self._full)
        ahead = min(self._pool.size + 1, _MAX_WAITING)
        candidates = self._candidates(deadline)
        for candidate, outcome in self._pool.map(self._run, candidates, ahead=ahead):
            self._record(self._full if candidate.scale == FULL else self._small, candidate, outcome)
            if isinstance(outcome, Trial) and self._promises_tle(outcome):
                self._try_as_final(outcome)
            if self._trials.is_finished:
                return
        # Otherwise the report could say that all is well, although a slow shape has been seen.
        for trial in self._small.slow_trials(_VERY_SLOW)[:1]:
            if trial.candidate.recipe not in self._full.tried and trial.time_s > self._final_from_s:
                self._try_as_final(trial)
        if not (self._full.trials or self._final_from_s):
            self._try_random(self._full)

    def simplified(self, slow: Trial) -> Recipe:
        """Return the trial's recipe without the patterns that do not make it slow or fail.

        The shape in words then names only what matters.
        """
        deadline = time.monotonic() + self._simplify_s
        recipe, defaults = slow.candidate.recipe, self._random_recipe.options
        indexes = [n for n in sorted(slow.candidate.used) if recipe.options[n] != defaults[n]]
        if not (indexes or recipe.edits) or not (test := self._simplifying_test(slow)):
            return recipe
        for index in [None] * bool(recipe.edits) + indexes:
            if time.monotonic() > deadline:
                break
            simpler = recipe._replace(edits=())
            simpler = simpler if index is None else recipe.with_option(index, defaults[index])
            # Random input is known to be quick.
            if simpler != self._random_recipe and test(simpler):
                recipe = simpler
        return recipe

    def equally_slow_random(self, slowest: Trial) -> Candidate | None:
        """Make the random input of the largest size again, if it was about as slow as `slowest`.

        Also return None if `slowest` failed, or is already a run on that input.
        """
        usual = self.random_trials.get(FULL)
        if not usual or slowest.failed or slowest.candidate.path == usual.candidate.path:
            return None
        if slowest.time_s >= usual.time_s + _CLEARLY_SLOWER_S:
            return None
        return self.inputs.make(self._random_recipe, FULL)

    @property
    def _full_cost_s(self) -> float:
        """The expected time for a trial at the largest size."""
        return self._full.cost_s if self._full.trials else self._small.cost_s / self._small.scale

    @property
    def _random_making_s(self) -> float:
        return self.inputs.expected_making_s(self._random_recipe)

    def _usual_s(self, scale: Fraction) -> float | None:
        """Return the time on random input at this scale, or else at the next larger one."""
        larger = [each for each in self.random_trials if each >= scale]
        return self.random_trials[min(larger)].time_s if larger else None

    def _choose_small_level(self, deadline: float) -> _Level:
        """Time random input at growing scales, and return the level for trying most recipes."""
        if not self.inputs.sizes.scalable:
            return self._full
        start_up_s = self._try_random(_Level(TINY, []))
        for scale, min_cost_s in _SMALL_SCALES.items():
            if self._is_over(deadline):
                return self._full
            level = _Level(scale, self._planned)
            if self._try_random(level) - start_up_s >= min_cost_s:
                return level
        # Random input is quick at the largest size, but other sizes may be slow to generate.
        making_s = (self.inputs.expected_making_s(each[0]) for each in self._planned if each)
        return level if max(making_s, default=0) > _MAX_SMALL_MAKING_S else self._full

    def _is_over(self, deadline: float) -> bool:
        return self._trials.is_finished or time.monotonic() > deadline

    def _promises_tle(self, trial: Trial) -> bool:
        """Return whether a small trial is so slow that a quadratic solution would be stopped."""
        scale, usual_s = trial.candidate.scale, self._usual_s(trial.candidate.scale)
        if scale == FULL or usual_s is None or trial.time_s < _VERY_SLOW * usual_s + _NOISE_S:
            return False
        expected_s = (trial.time_s - usual_s) / float(scale) ** 2
        return expected_s > CUTOFF * self._limit_s and trial.time_s > 2 * self._final_from_s

    def _try_as_final(self, small: Trial) -> None:
        """Simplify the recipe of a small trial, and run it alone at the largest size.

        If that run is the one to report, it need not be repeated. That saves the user seconds.
        """
        self._final_from_s = small.time_s
        scale = self._final_scale(small)
        level = self._full if scale == FULL else _Level(scale, [])
        candidate = self._make(level, self.simplified(small))
        if candidate := candidate or self._make(level, small.candidate.recipe):
            self._record(level, candidate, self._trials.run_alone(candidate))

    def _final_scale(self, small: Trial) -> Fraction:
        """Return the largest scale, or a lower one if that saves much time and still gives TLE.

        For example, an input with 100,000 tests takes many seconds to generate.
        """
        scale, own = FULL, small.candidate.scale
        while scale > own and small.candidate.making_s * scale / own > _MAX_MAKING_S:
            # This assumes only that the time is at least proportional to the size.
            if small.time_s * (scale / 2) / own < CUTOFF * self._limit_s:
                break
            scale /= 2
        return scale

    def _simplifying_test(self, slow: Trial) -> Callable[[Recipe], bool] | None:
        """Return a test of whether a recipe is as slow as this trial, or fails in the same way.

        Return None if the trial is not clearly slower than random input.
        """
        recipe, own_scale = slow.candidate.recipe, slow.candidate.scale
        if slow.failed and not slow.is_too_slow:
            return partial(self._gets_verdict, slow.result.verdict, own_scale)
        for scale in dict.fromkeys((min(self._small.scale, own_scale), own_scale)):
            if (usual_s := self._usual_s(scale)) is not None:
                limit_s = max(_SLOW_ENOUGH_S, _SLOW_ENOUGH_FACTOR * usual_s)
                own = slow if scale == own_scale else self._probe(recipe, scale, limit_s)
                if own and _AS_SLOW * own.time_s > _SLOW * usual_s + _NOISE_S:
                    return partial(self._takes, min(limit_s, _AS_SLOW * own.time_s), scale)
        return None

    def _gets_verdict(self, verdict: Verdict, scale: Fraction, recipe: Recipe) -> bool:
        trial = self._probe(recipe, scale, None)
        return trial is not None and trial.result.verdict is verdict

    def _takes(self, time_s: float, scale: Fraction, recipe: Recipe) -> bool:
        trial = self._probe(recipe, scale, time_s)
        return trial is not None and trial.time_s >= time_s

    def _probe(self, recipe: Recipe, scale: Fraction, limit_s: float | None) -> Trial | None:
        """Run the solution on an input that is not kept. Return None if it is not legal."""
        if not (candidate := self.inputs.make(recipe, scale)):
            return None
        outcome = self._pool.call(self._trials.run, candidate, limit_s)
        candidate.path.unlink()
        return outcome if isinstance(outcome, Trial) else None

    def _try_random(self, level: _Level) -> float:
        """Try random input at the level's scale, and return how much work that took in seconds."""
        if candidate := self._make(level, self._random_recipe):
            self._record(level, candidate, self._trials.run_alone(candidate))
        return level.spent_s

    def _run(self, runner: Runner, candidate: Candidate) -> tuple[Candidate, Trial | Rejection]:
        return candidate, self._trials.run(runner, candidate)

    def _record(self, level: _Level, candidate: Candidate, outcome: Trial | Rejection) -> None:
        if isinstance(outcome, Trial):
            level.add(outcome)
            if candidate.recipe == self._random_recipe:
                self.random_trials[level.scale] = outcome
        self._trials.record(candidate, outcome)

    def _candidates(self, deadline: float) -> Iterator[Candidate]:
        useless = 0
        while useless < _MAX_USELESS_RECIPES and not self._is_over(deadline):
            candidate = self._make(*self._next_recipe(deadline))
            useless = 0 if candidate else useless + 1
            if candidate:
                yield candidate

    def _make(self, level: _Level, recipe: Recipe) -> Candidate | None:
        """Make the input for a recipe. Return None if there is none, or if it is not new."""
        if recipe in level.tried:
            return None
        level.tried.add(recipe)
        started = time.thread_time()
        scale = level.scale
        if level is self._small and level is not self._full and recipe != self._random_recipe:
            making_s = self.inputs.expected_making_s(recipe)
            allowed_s = max(_MAX_SMALL_MAKING_S, 2 * scale * self._random_making_s)
            while making_s * scale > allowed_s and scale > _MIN_SCALE:
                scale /= 2
        candidate = self.inputs.make(recipe, scale)
        spent_s = time.thread_time() - started
        level.spent_s += spent_s
        level.plan.charge(spent_s)
        if candidate is None:
            return None
        digest = hashlib.sha256(candidate.path.read_bytes() + str(scale).encode()).digest()
        if digest in self._digests:
            candidate.path.unlink()
            return None
        self._digests.add(digest)
        return candidate

    def _next_recipe(self, deadline: float) -> tuple[_Level, Recipe]:
        small, full = self._small, self._full
        if small is full:
            is_first = self._random_recipe not in full.tried
            return full, self._random_recipe if is_first else self._recipe_for(full)
        full_s = full.spent_s + self._full_cost_s
        has_time = time.monotonic() + self._full_cost_s < deadline
        is_turn_of_full = has_time and full_s < _FULL_SHARE * (full_s + small.spent_s)
        slow = small.slow_trials(_SLOW) if is_turn_of_full else small.slow_trials(_VERY_SLOW)[:1]
        for trial in slow:
            recipe = trial.candidate.recipe
            if has_time and recipe not in full.tried and self._is_quick_to_make(recipe):
                return full, recipe
        if is_turn_of_full and self._random_recipe not in full.tried:
            return full, self._random_recipe
        if is_turn_of_full and self._is_quick_to_make(recipe := self._recipe_for(full)):
            return full, recipe
        return small, self._recipe_for(small)

    def _is_quick_to_make(self, recipe: Recipe) -> bool:
        allowed_s = max(_MAX_MAKING_S, 2 * self._random_making_s)
        return self.inputs.expected_making_s(recipe) <= allowed_s

    def _recipe_for(self, level: _Level) -> Recipe:
        random, choices = self._random, self.inputs.choices
        climbs_early = level.slow_trials(_VERY_SLOW) and random.random() < _EARLY_CLIMB_SHARE
        if level.plan and not climbs_early:
            return level.plan.pop()
        if not level.trials or (not level.plan and random.random() < _MIXED_SHARE):
            return mixed_recipe(choices, random)
        # The slowest may owe its place to noise, so the next ones get a chance too.
        start = random.choice([level.trials[0], *level.trials[:3]]).candidate
        edit = start.input_bytes <= _MAX_EDITED_BYTES and random.random() < 0.6
        return changed_recipe(choices, start.recipe, start.used, random, edit=edit)
