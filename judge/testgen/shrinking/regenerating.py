"""Look for a smaller failing input by calling the generator with other sizes and seeds."""

import time

from judge import log
from judge.execution.helper_programs import HELPER_LIMITS
from judge.model.errors import JudgeError
from judge.testgen.generator import generate_input
from judge.testgen.shrinking.arguments import SizeArguments
from judge.testgen.shrinking.search import Search

_SEEDS_FOR_EACH_SIZE = 3
# Sizes that its author never tried may send a generator into an endless loop.
_LEAST_TIME_S, _TIME_FACTOR = 0.5, 3
# If this share of the seeds gives no input clearly shorter, the generator has one size only.
_TRIAL_SHARE, _CLEARLY_SHORTER = 0.05, 0.9


class Regenerator:
    """Works with a generator in any language."""

    def __init__(self, search: Search, seed: int) -> None:
        self._search = search
        self._seed = seed
        self._generator = search.source.generator
        self._limits = HELPER_LIMITS

    @property
    def lowered_arguments(self) -> bool:
        return self._generator != self._search.source.generator

    def halve_sizes(self, sizes: SizeArguments) -> None:
        """Halve the size arguments for as long as the input still fails."""
        size = sizes.given
        while size > sizes.least:
            size = max(sizes.least, size // 2)
            if not self._fails_with(sizes.scaled_to(size)):
                return

    def try_other_seeds(self, count: int) -> None:
        """Try the next `count` seeds, unless the first of them all give about the same length."""
        shorter, varies = _CLEARLY_SHORTER * len(self._search.best), False
        for number in range(1, count + 1):
            text = self._generate(self._seed + number, self._generator.arguments)
            if text is not None and len(text) < len(self._search.best):
                varies = varies or len(text) < shorter
                self._search.offer(text)
            if self._search.is_large and not varies and number >= _TRIAL_SHARE * count:
                return

    def _fails_with(self, arguments: tuple[str, ...]) -> bool:
        for seed in range(self._seed, self._seed + _SEEDS_FOR_EACH_SIZE):
            started = time.monotonic()
            text = self._generate(seed, arguments)
            if text is None:
                return False
            limit_s = _LEAST_TIME_S + _TIME_FACTOR * (time.monotonic() - started)
            self._limits = HELPER_LIMITS._replace(time_s=limit_s)
            if len(text) < len(self._search.best) and self._search.offer(text):
                self._generator, self._seed = self._generator._replace(arguments=arguments), seed
                return True
        return False

    def _generate(self, seed: int, arguments: tuple[str, ...]) -> bytes | None:
        """Return None where the generator fails. Read no more than the best's length."""
        deadline = self._search.deadline
        deadline.count_try()
        generator = self._generator._replace(arguments=arguments)
        try:
            made = generate_input(
                deadline.runner, generator, seed, forked=True, limits=self._limits
            )
        except JudgeError as error:
            log.ignored(f"shrinking: the generator failed on seed {seed}", error)
            return None
        with made.path.open("rb") as file:
            text = file.read(len(self._search.best))
        made.path.unlink()
        return text
