"""The judge's end of driver.py: an input together with the random draws that made it."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from judge import log
from judge.execution.helper_programs import HELPER_LIMITS
from judge.execution.runner import Runner
from judge.model.errors import JudgeError
from judge.testgen.generator import generate_input
from judge.testgen.input_source import InputSource
from judge.testgen.shrinking.arguments import SizeArguments
from judge.testgen.shrinking.ranges import MANY

_DRIVER = Path(__file__).with_name("driver.py")
_IMPORT = r"(?m)^(?:import|from) .*"
# Room for a replay to draw again after a collision, but not for ever.
_SPARE_DRAWS = 1000
_LEAST_TIME_S = 0.5
# The site of a first draw that stands for the generator's size arguments. No true site is negative.
_SIZE_SITE = -2


class Draw(NamedTuple):
    site: int
    # 0 is the simplest.
    value: int

    @property
    def is_fraction(self) -> bool:
        return self.site % 2 == 1


class Trace(NamedTuple):
    text: bytes
    draws: tuple[Draw, ...]


class Replayer:
    """With `sizes`, a trace starts with a draw for them, to be lowered like any other count."""

    def __init__(
        self, runner: Runner, source: InputSource, seed: int, sizes: SizeArguments | None = None
    ) -> None:
        self._sizes = sizes
        self._runner = runner
        self._generator = source.generator
        self._seed = seed
        self._limits = HELPER_LIMITS
        self._max_draws = 0
        self._took_s = 0.0
        self._driver_path = runner.new_path().with_suffix(".py")

    def close(self) -> None:
        self._driver_path.unlink(missing_ok=True)

    def record(self, expected: bytes) -> Trace | None:
        """Return None unless draws from Python's `random` account for `expected`."""
        helper = self._generator.helper
        *interpreter, script = helper.command.arguments
        if not (interpreter and script.endswith(".py") and Path(script).is_file()):
            return None
        self._driver_path.write_bytes(_driver_for(Path(script)))
        self._driver = helper.command._replace(arguments=(*interpreter, str(self._driver_path)))
        trace = self._run("-", self._generator.arguments)
        if not (trace and trace.draws and trace.text == expected):
            return None
        if self._sizes:
            size = Draw(_SIZE_SITE, self._sizes.given - self._sizes.least)
            trace = trace._replace(draws=(size, *trace.draws))
        self.limit_draws(len(trace.draws))
        # Draws that it would never have made may send a generator into an endless loop.
        self._limits = HELPER_LIMITS._replace(
            time_s=_LEAST_TIME_S + 5 * self._took_s, output_bytes=2 * len(expected) + 2**20
        )
        # A long trace is not replayed as a test. That is slow, and each candidate is judged anyway.
        return trace if len(trace.draws) > MANY or self.replay(trace.draws) == trace else None

    def limit_draws(self, usual: int) -> None:
        """Give up on any later replay that makes many more than `usual` draws."""
        self._max_draws = 2 * usual + _SPARE_DRAWS

    def lowers_arguments(self, draws: Sequence[Draw]) -> bool:
        return self._split(draws)[1] != self._generator.arguments

    def replay(self, draws: Sequence[Draw], fill_seed: int = 0) -> Trace | None:
        """Return None where the generator fails. Missing draws are simple ones, for seed 0."""
        size, arguments = self._split(draws)
        pairs = ((fill_seed, self._max_draws), *draws[len(size) :])
        script = self._runner.new_path()
        script.write_text(" ".join(f"{site:x} {value:x}" for site, value in pairs))
        try:
            trace = self._run(script, arguments)
        finally:
            script.unlink()
        return trace._replace(draws=size + trace.draws) if trace else None

    def _split(self, draws: Sequence[Draw]) -> tuple[tuple[Draw, ...], tuple[str, ...]]:
        """Return the draw for the size arguments, if there is one, and the arguments to pass."""
        sizes = self._sizes
        if not (sizes and draws and draws[0].site == _SIZE_SITE):
            return (), self._generator.arguments
        value = min(max(draws[0].value, 0), sizes.given - sizes.least)
        return (Draw(_SIZE_SITE, value),), sizes.scaled_to(sizes.least + value)

    def _run(self, script: Path | str, arguments: Sequence[str]) -> Trace | None:
        helper, record = self._generator.helper, self._runner.new_path()
        # The driver writes the record, and a program may write only to a path given as a str.
        command = self._driver.followed_by(script, str(record), helper.command.arguments[-1])
        driven = self._generator._replace(
            helper=helper._replace(command=command), arguments=tuple(arguments)
        )
        try:
            made = generate_input(
                self._runner, driven, self._seed, forked=True, limits=self._limits
            )
            self._took_s, text = made.time_s, made.path.read_bytes()
            made.path.unlink()
            numbers = [int(word, 16) for word in record.read_text().split()]
        except (JudgeError, FileNotFoundError) as error:
            log.ignored("shrinking: the generator failed on changed random choices", error)
            return None
        finally:
            record.unlink(missing_ok=True)
        return Trace(text, tuple(map(Draw, numbers[::2], numbers[1::2])))


def _driver_for(generator: Path) -> bytes:
    """Add the generator's imports, never to be reached, for the warm path to load beforehand."""
    names = set(re.findall(r"\w+", " ".join(re.findall(_IMPORT, generator.read_text("latin-1")))))
    modules = sorted(name for name in names & sys.stdlib_module_names if name[0] != "_")
    lines = ["raise SystemExit", *(f"import {name}" for name in modules), ""]
    return _DRIVER.read_bytes() + "\n".join(lines).encode()
