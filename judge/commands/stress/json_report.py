"""The JSON report of `judge stress`.

Fields may be added, but never changed. See docs/reference/json.md.
"""

from judge.commands.stress.result import StressFailure, StressOutcome
from judge.output.json import diagnosis_fields, document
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
        inputs_from=outcome.inputs_from,
        spec=outcome.guessed_spec,
        compared=outcome.compares_outputs,
    )


def _failure(failure: StressFailure) -> dict[str, object]:
    details = failure.details
    return {
        "solution": details.failed_solution.name if details.failed_solution else None,
        "verdict": details.result.verdict,
        "seed": failure.seed,
        "input": failure.input.decode(errors="backslashreplace"),
        "message": printable(details.result.message),
        "diagnosis": diagnosis_fields(details.result),
        "against": [solution.name for solution in details.majority],
        "disagreement": [[solution.name for solution in group] for group in details.groups],
        "saved": failure.saved_name,
        "unchecked": failure.is_unchecked,
        "outside_guess": failure.outside_guess,
    }
