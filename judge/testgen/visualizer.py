"""Draw pictures of runs with the problem's visualizer.

The number of calls and their total time are limited. If a call fails, only its picture is missing.
"""

import re
import time
from collections.abc import Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from judge import log
from judge.execution.helper_programs import HELPER_LIMITS, HelperError, call_helper
from judge.execution.runner import Runner
from judge.files.chunks import digest
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.evidence import Picture, PictureOrError, Pictures, RunKey
from judge.model.problem import Case
from judge.model.program import Helper
from judge.model.quantities import MB
from judge.model.result import Result
from judge.model.verdict import Verdict

MAX_CALLS = 120
# No new call starts after this many seconds.
_BUDGET_S = 10
_LIMITS = HELPER_LIMITS._replace(time_s=5, output_bytes=1 * MB)
_NAMESPACE = "http://www.w3.org/2000/svg"
_LENGTH = re.compile(r"\s*(\d{1,6}(?:\.\d+)?)\s*(px|pt|mm|cm|in|)\s*")
_PIXELS = {"": 1, "px": 1, "pt": 96 / 72, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}
_DEFAULT_SIZE = (480.0, 360.0)


class _Call(NamedTuple):
    """The arguments for one call of the visualizer."""

    case: Case
    output: Path


def draw_pictures(session: Session, results: Sequence[Result]) -> Pictures:
    """Draw the outputs of runs with the visualizer.

    The number of pictures is limited, so put the most important `results` first.
    """
    problem = session.problem
    if problem.visualizer is None:
        return Pictures({}, {})
    of_outputs = _calls_for_outputs(results)
    of_answers = {case.name: _Call(case, case.answer) for case in problem.cases}
    # A wrong output that was not kept cannot be drawn.
    drawable = [
        each
        for each in results
        if each.verdict is not Verdict.WA or not each.output or each.output.exists()
    ]
    calls = _in_order(drawable, of_outputs, of_answers)
    try:
        drawn = _draw(session, calls[:MAX_CALLS])
    except JudgeError as error:
        drawn = dict.fromkeys(calls, str(error))
    if errors := [each for each in drawn.values() if isinstance(each, str)]:
        session.note(f"the page is missing {len(errors):,} of its pictures: {errors[0]}")
    return Pictures(
        {run: drawn[call] for run, call in of_outputs.items() if call in drawn},
        {name: drawn[call] for name, call in of_answers.items() if call in drawn},
        left_out=len(results) - len(drawable) + len(calls) - len(drawn),
    )


def draw_picture(runner: Runner, visualizer: Helper, case: Case, output: Path) -> Picture:
    """Draw one output. Raises HelperError if the visualizer does not print a picture."""
    call_helper(runner, visualizer, (case.input, case.answer, output), limits=_LIMITS, forked=True)
    try:
        return _parse_picture(runner.stdout_path.read_bytes().strip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise HelperError(visualizer.name, f"did not print an SVG picture: {error}") from None


def _calls_for_outputs(results: Sequence[Result]) -> dict[RunKey, _Call]:
    """Return the call for each run that has an output. Equal outputs on a case share one call."""
    distinct: dict[tuple[str, bytes], _Call] = {}
    calls = {}
    for result in results:
        if result.output and result.output.exists():
            content = result.case.name, digest(result.output)
            call = distinct.setdefault(content, _Call(result.case, result.output))
            calls[result.solution.name, result.case.name] = call
    return calls


def _in_order(
    results: Sequence[Result], of_outputs: dict[RunKey, _Call], of_answers: dict[str, _Call]
) -> list[_Call]:
    """Order the calls: each solution's first failure, then failed and passed runs alternately.

    For a run that has no output, the case's answer is drawn.
    """
    first_failures: dict[str, _Call] = {}
    failed, passed = [], []
    for result in results:
        name, case = result.solution.name, result.case.name
        call = of_outputs.get((name, case)) or of_answers[case]
        if result.verdict is Verdict.AC:
            passed.append(call)
        else:
            failed.append(call)
            first_failures.setdefault(name, call)
    mixed = chain.from_iterable(zip_longest(dict.fromkeys(failed), dict.fromkeys(passed)))
    return list(dict.fromkeys(filter(None, [*first_failures.values(), *mixed])))


def _draw(session: Session, calls: list[_Call]) -> dict[_Call, PictureOrError]:
    """Make the calls until the time is up. Return a picture or an error message for each one."""
    assert session.problem.visualizer
    visualizer = session.helper(session.problem.visualizer)
    deadline = time.monotonic() + _BUDGET_S

    def draw(runner: Runner, call: _Call) -> PictureOrError | None:
        if time.monotonic() > deadline:
            return None
        try:
            return draw_picture(runner, visualizer, call.case, call.output)
        except (JudgeError, OSError) as error:
            log.ignored(f"no picture for the case {call.case.name}", error)
            return str(error)

    drawings = session.pool.map_in_order(draw, calls)
    return {call: drawing for call, drawing in zip(calls, drawings, strict=True) if drawing}


def _parse_picture(svg: bytes) -> Picture:
    # Refuse XML entities, because a few of them can expand to gigabytes. The zero bytes are removed
    # so that the search also works in a UTF-16 file.
    if b"<!ENTITY" in svg.replace(b"\0", b""):
        raise ValueError("it declares XML entities")
    root = ElementTree.fromstring(svg)
    if root.tag != f"{{{_NAMESPACE}}}svg":
        raise ValueError(f'its root must be <svg xmlns="{_NAMESPACE}">')
    return Picture(svg, *_size(root), root.findtext(f"{{{_NAMESPACE}}}title", ""))


def _size(root: ElementTree.Element) -> tuple[float, float]:
    """Return the width and height of an SVG picture, in pixels."""
    stated = [_pixels(root.get(side, "")) for side in ("width", "height")]
    if all(stated):
        return stated[0], stated[1]
    box = [_pixels(each) for each in root.get("viewBox", "").replace(",", " ").split()[2:]]
    if len(box) == 2 and all(box):
        return _DEFAULT_SIZE[0], _DEFAULT_SIZE[0] * box[1] / box[0]
    return _DEFAULT_SIZE


def _pixels(length: str) -> float:
    """Convert an SVG length such as `2cm` to pixels. Return 0 if it cannot be read."""
    found = _LENGTH.fullmatch(length)
    return float(found[1]) * _PIXELS[found[2]] if found else 0.0
