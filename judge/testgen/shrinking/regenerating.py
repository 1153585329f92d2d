"""Look for a smaller failing input by calling the generator with other sizes and seeds."""

import time

from judge import log
from judge.execution.helper_programs import HELPER_LIMITS
from judge.model.errors import JudgeError
from judge.testgen.generator import generate_input
from judge.testgen.shrinking.arguments import SizeArguments
from judge.testgen.shrinking.search import ShrinkSearch

_SEEDS_FOR_EACH_SIZE = 3
# Later calls get a short time limit, based on the time of an earlier call. A size that the
# generator's author never tried may send the generator into an endless loop.
_MIN_TIME_S, _TIME_FACTOR = 0.5, 3
# Stop trying seeds for a large input if the first 5% of them give nothing shorter than 90% of its
# length. The generator's inputs probably all have the same size.
_TRIAL_SHARE, _CLEARLY_SHORTER = 0.05, 0.9


class Regenerator:
    """Runs a generator in any language again, with other arguments or seeds."""

    def __init__(self, search: ShrinkSearch, seed: int) -> None:
        assert search.source.generator
        self._search = search
        self._seed = seed
        self._generator = search.source.generator
        self._limits = HELPER_LIMITS

    @property
    def lowered_arguments(self) -> bool:
        return self._generator != self._search.source.generator

    def halve_sizes(self, sizes: SizeArguments) -> None:
        """Halve the size arguments for as long as the input still fails."""
        size = sizes.original
        while size > sizes.minimum:
            size = max(sizes.minimum, size // 2)
            if not self._fails_with(sizes.scaled_to(size)):
                return

    def try_other_seeds(self, count: int) -> None:
        """Try the next `count` seeds. Stop early if the first few all give equally large inputs."""
        shorter, varies = _CLEARLY_SHORTER * len(self._search.best), False
        for number in range(1, count + 1):
            text = self._generate(self._seed + number, self._generator.arguments)
            if text is not None and len(text) < len(self._search.best):
                varies = varies or len(text) < shorter
                self._search.offer(text)
            if self._search.is_large and not varies and number >= _TRIAL_SHARE * count:
                return

    def _fails_with(self, arguments: tuple[str, ...]) -> bool:
        """Return whether one of a few seeds gives a shorter failing input with these arguments.

        If so, later calls of the generator start from that seed and these arguments.
        """
        for seed in range(self._seed, self._seed + _SEEDS_FOR_EACH_SIZE):
            started = time.monotonic()
            text = self._generate(seed, arguments)
            if text is None:
                return False
            limit_s = _MIN_TIME_S + _TIME_FACTOR * (time.monotonic() - started)
            self._limits = HELPER_LIMITS._replace(time_s=limit_s)
            if len(text) < len(self._search.best) and self._search.offer(text):
                self._generator, self._seed = self._generator._replace(arguments=arguments), seed
                return True
        return False

    def _generate(self, seed: int, arguments: tuple[str, ...]) -> bytes | None:
        """Return a generated input, or None if the generator fails.

        The input is cut off at the best input's length, because only a shorter one is of any use.
        """
        deadline = self._search.deadline
        deadline.count_try()
        generator = self._generator._replace(arguments=arguments)
        try:
            generated = generate_input(
                deadline.runner, generator, seed, forked=True, limits=self._limits
            )
        except JudgeError as error:
            log.ignored(f"shrinking: the generator failed on seed {seed}", error)
            return None
        with generated.path.open("rb") as file:
            text = file.read(len(self._search.best))
        generated.path.unlink()
        return text
