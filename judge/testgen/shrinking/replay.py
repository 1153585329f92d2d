"""Record the random choices of a Python generator, and run it again with changed choices.

The generator runs under driver.py, in another process. This module is the judge's side of that.
"""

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
from judge.testgen.shrinking.ranges import MANY_ITEMS

_DRIVER = Path(__file__).with_name("driver.py")
_IMPORT = r"(?m)^(?:import|from) .*"
# A replay may make this many extra choices, for example to retry after a duplicate value. The limit
# stops a replay that would retry forever.
_EXTRA_CHOICES = 1000
_MIN_TIME_S = 0.5
# The generator's size arguments are stored as an extra first choice, so that they can be lowered
# like any other choice. This is that choice's site. Real sites are never negative.
_SIZE_SITE = -2


class Choice(NamedTuple):
    """One random number that the generator asked for."""

    # Identifies the place in the generator's code that asked for the number.
    site: int
    # The distance from the simplest possible result. For `randint(5, 9)`, 0 means 5 and 2 means 7.
    value: int

    @property
    def is_fraction(self) -> bool:
        """Whether the choice came from `random()`. Its value is then that fraction times 2**53."""
        return self.site % 2 == 1


class Trace(NamedTuple):
    """An input, and the random choices with which the generator printed it."""

    text: bytes
    choices: tuple[Choice, ...]


class Replayer:
    """Records and replays the random choices of a generator for one seed. Call `record` first.

    If `sizes` is given, each trace starts with an extra choice for the size arguments. The shrinker
    can then lower them like any other count.
    """

    def __init__(
        self, runner: Runner, source: InputSource, seed: int, sizes: SizeArguments | None = None
    ) -> None:
        assert source.generator
        self._sizes = sizes
        self._runner = runner
        self._generator = source.generator
        self._seed = seed
        self._limits = HELPER_LIMITS
        self._max_choices = 0
        self._took_s = 0.0
        self._driver_path = runner.new_path().with_suffix(".py")

    def close(self) -> None:
        self._driver_path.unlink(missing_ok=True)

    def record(self, expected: bytes) -> Trace | None:
        """Run the generator, and record its random choices.

        Return None if the generator is not in Python, does not use `random`, or does not print
        `expected` with those choices.
        """
        helper = self._generator.helper
        *interpreter, script = helper.command.arguments
        if not (interpreter and script.endswith(".py") and Path(script).is_file()):
            return None
        self._driver_path.write_bytes(_driver_source(Path(script)))
        self._driver = helper.command._replace(arguments=(*interpreter, str(self._driver_path)))
        trace = self._run("-", self._generator.arguments)
        if not (trace and trace.choices and trace.text == expected):
            return None
        if self._sizes:
            size = Choice(_SIZE_SITE, self._sizes.original - self._sizes.minimum)
            trace = trace._replace(choices=(size, *trace.choices))
        self.limit_choices(len(trace.choices))
        # Choices that the generator would never make itself may send it into an endless loop.
        self._limits = HELPER_LIMITS._replace(
            time_s=_MIN_TIME_S + 5 * self._took_s, output_bytes=2 * len(expected) + 2**20
        )
        # Check that a replay gives the same trace, unless the trace is long. That would be slow,
        # and each candidate is tested anyway.
        return (
            trace
            if len(trace.choices) > MANY_ITEMS or self.replay(trace.choices) == trace
            else None
        )

    def limit_choices(self, usual: int) -> None:
        """Make later replays fail if they need many more choices than `usual`."""
        self._max_choices = 2 * usual + _EXTRA_CHOICES

    def lowers_arguments(self, choices: Sequence[Choice]) -> bool:
        return self._split(choices)[1] != self._generator.arguments

    def replay(self, choices: Sequence[Choice], fill_seed: int = 0) -> Trace | None:
        """Run the generator with these choices. Return None if it fails.

        If it needs more choices, they are random numbers from `fill_seed`. With a `fill_seed` of 0,
        they are simple values instead.
        """
        size, arguments = self._split(choices)
        pairs = ((fill_seed, self._max_choices), *choices[len(size) :])
        text = " ".join(f"{site:x} {value:x}" for site, value in pairs)
        script = self._runner.new_file(text.encode())
        try:
            trace = self._run(script, arguments)
        finally:
            script.unlink()
        return trace._replace(choices=size + trace.choices) if trace else None

    def _split(self, choices: Sequence[Choice]) -> tuple[tuple[Choice, ...], tuple[str, ...]]:
        """Return the choice for the size arguments, if there is one, and the arguments to pass."""
        sizes = self._sizes
        if not (sizes and choices and choices[0].site == _SIZE_SITE):
            return (), self._generator.arguments
        value = min(max(choices[0].value, 0), sizes.original - sizes.minimum)
        return (Choice(_SIZE_SITE, value),), sizes.scaled_to(sizes.minimum + value)

    def _run(self, script: Path | str, arguments: Sequence[str]) -> Trace | None:
        """Run the generator through `driver.py`, which records each random number that it gets.

        `script` is a file of numbers to give the generator instead of random ones. If it is `-`,
        the generator gets its usual random numbers.
        """
        helper, record = self._generator.helper, self._runner.new_path()
        # The driver writes the record, and a program may write only to a path given as a str.
        command = self._driver.followed_by(script, str(record), helper.command.arguments[-1])
        driven = self._generator._replace(
            helper=helper._replace(command=command), arguments=tuple(arguments)
        )
        try:
            generated = generate_input(
                self._runner, driven, self._seed, forked=True, limits=self._limits
            )
            self._took_s, text = generated.time_s, generated.path.read_bytes()
            generated.path.unlink()
            numbers = [int(token, 16) for token in record.read_text().split()]
        except (JudgeError, FileNotFoundError) as error:
            log.ignored("shrinking: the generator failed on changed random choices", error)
            return None
        finally:
            record.unlink(missing_ok=True)
        return Trace(text, tuple(map(Choice, numbers[::2], numbers[1::2])))


def _driver_source(generator: Path) -> bytes:
    """Return the source of driver.py, followed by the generator's standard library imports.

    These imports are never executed. They are there so that the fork server loads the modules in
    advance.
    """
    names = set(re.findall(r"\w+", " ".join(re.findall(_IMPORT, generator.read_text("latin-1")))))
    modules = sorted(name for name in names & sys.stdlib_module_names if name[0] != "_")
    lines = ["raise SystemExit", *(f"import {name}" for name in modules), ""]
    return _DRIVER.read_bytes() + "\n".join(lines).encode()
