"""The ways in which a problem decides whether an output is right."""

from typing import Literal, NamedTuple

from judge.model.execution import Limits
from judge.model.program import Program
from judge.model.quantities import MB

Protocol = Literal["testlib", "kattis"]


class Exact(NamedTuple):
    """Byte for byte."""


class Tokens(NamedTuple):
    """Word for word. With a tolerance, a number need only be within one of the two."""

    absolute: float | None = None
    relative: float | None = None
    ignore_case: bool = False
    exact_spacing: bool = False


class ProtocolProgram(NamedTuple):
    """A checker or an interactor that the problem brings."""

    program: Program
    protocol: Protocol
    # For each call.
    limits: Limits = Limits(time_s=20, memory_bytes=2048 * MB, output_bytes=1024 * MB)


Checker = Exact | Tokens | ProtocolProgram
