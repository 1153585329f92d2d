"""The verdicts and the exit statuses."""

from enum import IntEnum, StrEnum


class Verdict(StrEnum):
    AC = "AC"
    WA = "WA"
    TLE = "TLE"
    MLE = "MLE"
    OLE = "OLE"
    RTE = "RTE"
    CE = "CE"
    JE = "JE"


class ExitStatus(IntEnum):
    OK = 0
    FAILED = 1
    ERROR = 2
    INTERRUPTED = 130
