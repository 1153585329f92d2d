"""What a Kattis package expects of a submission."""

from typing import NamedTuple

from judge.model.verdict import Verdict

FORMAT_VERDICTS = (Verdict.AC, Verdict.WA, Verdict.TLE, Verdict.RTE)
# The format knows four verdicts. Too much memory is a crash there; too much output is left open.
_COUNTS_AS = {Verdict.MLE: (Verdict.RTE,), Verdict.OLE: (Verdict.WA, Verdict.RTE)}


class Rule(NamedTuple):
    """Every case gets a `permitted` verdict, one a `required` one, and one the `message`."""

    permitted: tuple[Verdict, ...] = FORMAT_VERDICTS
    # Empty where none is.
    required: tuple[Verdict, ...] = ()
    message: str = ""
    # The pattern and the names that it matches, for a rule on some cases only.
    scope: str = ""
    cases: frozenset[str] = frozenset()
    bounds_time_limit: bool = False

    def covers(self, case: str) -> bool:
        return not self.scope or case in self.cases

    def forbids(self, case: str, verdict: Verdict) -> bool:
        judged = verdict is not Verdict.JE and self.covers(case)
        return judged and not _among(verdict, self.permitted)

    def is_met_by(self, case: str, verdict: Verdict) -> bool:
        return self.covers(case) and _among(verdict, self.required)

    def is_said_in(self, case: str, verdict: Verdict, message: str) -> bool:
        checked = verdict in (Verdict.AC, Verdict.WA) and self.covers(case)
        return checked and self.message in message


def _among(verdict: Verdict, verdicts: tuple[Verdict, ...]) -> bool:
    return any(each in verdicts for each in _COUNTS_AS.get(verdict, (verdict,)))
