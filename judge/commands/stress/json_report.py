"""`judge stress` for scripts. Fields may be added, never changed: see docs/reference/json.md."""

from judge.commands.stress.result import StressFailure, StressOutcome
from judge.output.json import document
from judge.output.text import printable


def render(outcome: StressOutcome) -> str:
    return document(
        outcome.status,
        problem=outcome.problem.name,
        seed=outcome.first_seed,
        rounds=outcome.rounds,
        elapsed_s=round(outcome.elapsed_s, 6),
        failure=_failure(outcome.failure) if outcome.failure else None,
        unconfirmed=outcome.unconfirmed,
        skipped=outcome.skipped,
    )


def _failure(failure: StressFailure) -> dict[str, object]:
    finding = failure.finding
    return {
        "solution": finding.culprit.name if finding.culprit else None,
        "verdict": finding.result.verdict,
        "seed": failure.seed,
        "input": failure.input.decode(errors="backslashreplace"),
        "message": printable(finding.result.message),
        "against": [solution.name for solution in finding.witnesses],
        "disagreement": [[solution.name for solution in camp] for camp in finding.camps],
        "saved": failure.saved_name,
    }
