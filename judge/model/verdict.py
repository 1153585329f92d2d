"""The verdicts and the exit statuses."""

from enum import IntEnum, StrEnum


class Verdict(StrEnum):
    """The verdict of one run. JE (judge error) means that the judge could not decide."""

    AC = "AC"
    WA = "WA"
    TLE = "TLE"
    MLE = "MLE"
    OLE = "OLE"
    RTE = "RTE"
    CE = "CE"
    JE = "JE"


class ExitStatus(IntEnum):
    """The exit status of the `judge` command."""

    OK = 0
    # The command ran, and found that something is not as expected.
    FAILED = 1
    # The command could not do its work, or a run got JE.
    ERROR = 2
    INTERRUPTED = 130
