"""The ways in which a problem decides whether an output is right."""

from typing import Literal, NamedTuple

from judge.model.program import Program

Protocol = Literal["testlib", "kattis"]


class Exact(NamedTuple):
    """Byte for byte."""


class ProtocolProgram(NamedTuple):
    """A checker or an interactor that the problem brings."""

    program: Program
    protocol: Protocol


Checker = Exact | ProtocolProgram
