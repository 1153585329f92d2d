"""Build the data for the page's verdict grid, and for the panel that shows one run's details.

Each kind of data, such as pictures, has a size limit, so that the page stays small.
"""

import base64
import json
import zlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from judge.model.evidence import Evidence, FileStart, PictureOrError
from judge.model.problem import Case, Solution
from judge.model.quantities import count, duration, size
from judge.model.result import ProblemResult, Result, SolutionResult, Transcript
from judge.model.verdict import Verdict
from judge.output.html import excerpts
from judge.output.text import printable
from judge.output.view import View

# The size limit for each kind of data, before compression.
_MAX_BYTES = {"run": 1_500_000, "case": 1_200_000, "picture": 2_000_000, "transcript": 1_500_000}
# If the whole transcript of an interaction does not fit, the page shows this many last lines.
_SHORT_TRANSCRIPT_LINES = 20
# Special indexes into `_Parts`: the value does not exist, or it did not fit in the page.
_ABSENT, _LEFT_OUT = 0, -1


class Explorer(NamedTuple):
    """The values that the templates need for the verdict grid and the details panel."""

    # Compressed JSON in base64. This is small, and has no character that is special in HTML.
    data: str
    # Phrases that say what did not fit in the page.
    omissions: list[str]


class _Parts:
    """The list of values in the page's data, such as times, diffs and pictures.

    The rest of the data refers to a value by its index in this list, so equal values are stored
    once.
    """

    def __init__(self) -> None:
        self.values: list[object] = [None]
        self.left_out: Counter[str] = Counter()
        self._numbers: dict[bytes, int] = {}
        self._bytes_left = dict(_MAX_BYTES)

    def add(self, value: object, kind: str | None = None) -> int:
        """Store a value and return its index.

        `kind` names a size limit in `_MAX_BYTES`. If the value does not fit, return `_LEFT_OUT`.
        """
        if not value:
            return _ABSENT
        text = _json(value)
        if text not in self._numbers:
            if kind:
                if len(text) > self._bytes_left[kind]:
                    self.left_out[kind] += 1
                    return _LEFT_OUT
                self._bytes_left[kind] -= len(text)
            self._numbers[text] = len(self.values)
            self.values.append(value)
        return self._numbers[text]

    def picture(self, drawing: PictureOrError | None) -> int:
        return self.add(excerpts.picture(drawing), "picture") if drawing else _ABSENT

    def transcript(self, transcript: Transcript | None) -> int:
        if transcript is None:
            return _ABSENT
        # Short transcripts use the "run" size limit and not the "transcript" one. So there is room
        # for them even when long transcripts have used all of theirs.
        if len(transcript.lines) > _SHORT_TRANSCRIPT_LINES:
            number = self.add(excerpts.transcript(transcript), "transcript")
            if number != _LEFT_OUT:
                return number
        return self.add(excerpts.transcript(transcript, _SHORT_TRANSCRIPT_LINES), "run")


def explorer(
    problem_result: ProblemResult, evidence: Evidence, view: View, labels: dict[str, str]
) -> Explorer:
    """Pack the results for the page. Failures go in first, because space may run out.

    `labels` has the text to show for each solution.
    """
    parts = _Parts()
    results = {(each.solution.name, each.case.name): each for each in problem_result.results}
    in_order = dict.fromkeys([*evidence.failures, *results])
    solution_results = {each.solution.name: each for each in problem_result.solution_results}
    root = problem_result.problem.root
    runs = {
        key: _run(
            parts, results[key].with_details(), solution_results[key[0]], root, evidence, view
        )
        for key in in_order
    }
    by_name = {case.name: case for case in problem_result.problem.cases}
    names = list(by_name)
    failing_first = dict.fromkeys([*(case for _, case in evidence.failures), *names])
    cases = {name: _case(parts, by_name[name], evidence) for name in failing_first}
    solutions = [each.solution for each in problem_result.solution_results]
    data = {
        "solutions": [
            {
                "name": printable(each.name),
                "short": labels[each.name],
                "expectation": _expectation_label(each),
            }
            for each in solutions
        ],
        "cases": [cases[name] for name in names],
        "runs": [[runs.get((each.name, name), _ABSENT) for name in names] for each in solutions],
        "parts": parts.values,
        "hasVisualizer": problem_result.problem.visualizer is not None,
    }
    packed = base64.b64encode(zlib.compress(_json(data))).decode()
    return Explorer(packed, _omissions(parts.left_out, evidence))


def _json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def _expectation_label(solution: Solution) -> str:
    """Return a label such as `must WA` or `may fail`, or "" if the solution must pass."""
    # The label is short because it sets the least width of a column in the grid.
    expectation = solution.expectation
    if expectation.must_pass:
        return ""
    if expectation.may_fail and expectation.score_rules:
        return "partial"
    return "may fail" if expectation.may_fail else f"must {expectation.label}"


def _kind(result: Result, solution_result: SolutionResult) -> str:
    """Return the CSS class of a run's cell. It also decides which runs the page shows first."""
    if result.verdict in (Verdict.AC, Verdict.JE):
        return "passed" if result.verdict is Verdict.AC else "unjudged"
    if result.is_expected:
        return "expected"
    # A must-fail solution that got its expected verdict is allowed to fail other cases in other
    # ways.
    return "allowed" if solution_result.as_expected else "failed"


def _run(
    parts: _Parts,
    result: Result,
    solution_result: SolutionResult,
    root: Path,
    evidence: Evidence,
    view: View,
) -> list[int]:
    """Store a run's verdict, time and other values in `parts`, and return their indexes.

    The order must match `runAt` in static/data.js. To save space, `_ABSENT` is removed from the end
    of the list.
    """
    key = result.solution.name, result.case.name
    time = memory = ""
    if execution := result.execution:
        time = ">" * (execution.stopped_for == "time") + duration(result.time_s)
        time, memory = time + "!" * result.close_to_limit, size(result.memory_bytes)
    details = parts.add(_details(result, root, evidence.outputs.get(key), view), "run")
    transcript = result.detail.transcript if result.detail and details != _LEFT_OUT else None
    numbers = [
        *map(parts.add, ([result.verdict, _kind(result, solution_result)], time, memory)),
        details,
        parts.picture(evidence.pictures.of_outputs.get(key)),
        parts.transcript(transcript),
    ]
    while numbers[-1] == _ABSENT:
        numbers.pop()
    return numbers


def _details(result: Result, root: Path, output: FileStart | None, view: View) -> dict[str, object]:
    found: dict[str, object] = {
        "message": excerpts.message(excerpts.with_short_paths(result.message, root)),
        "diagnosis": result.diagnosis and "\n".join(map(printable, result.diagnosis.lines())),
        "diff": result.difference and excerpts.diff(result.difference),
        "stderr": result.execution and excerpts.stderr(result.execution.stderr_tail, root),
        "output": output and excerpts.file_start(output),
        "rerun": result.verdict is not Verdict.AC and printable(view.rerun(result)),
        "crashedLater": result.crashed_later,
    }
    if (detail := result.detail) and not detail.transcript:
        found["detail"] = [printable(detail.title), excerpts.lines(detail.lines, root)]
    return {name: value for name, value in found.items() if value}


def _case(parts: _Parts, case: Case, evidence: Evidence) -> dict[str, object]:
    files = (evidence.inputs.get(case.name), evidence.answers.get(case.name))
    return {
        "name": printable(case.name),
        "paths": [printable(case.input_label), printable(case.answer_label)],
        "files": parts.add([file and excerpts.file_start(file) for file in files], "case"),
        "picture": parts.picture(evidence.pictures.of_answers.get(case.name)),
    }


def _omissions(left_out: Counter[str], evidence: Evidence) -> list[str]:
    """Return a phrase for each kind of data that did not all fit in the page."""
    amounts = (
        ("the details of ", left_out["run"], "run"),
        ("the input and answer of ", left_out["case"], "case"),
        ("the earlier lines of ", left_out["transcript"], "transcript"),
        ("", left_out["picture"] + evidence.pictures.left_out, "picture"),
    )
    return [prefix + count(number, noun) for prefix, number, noun in amounts if number]
