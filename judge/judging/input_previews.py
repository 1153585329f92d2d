"""Read the inputs of failed runs, so that a report can show the small ones."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from judge import log
from judge.model.result import InputPreview, Result
from judge.model.verdict import Verdict

# A report shows an input whole if it is within both limits.
_MAX_LINES, _MAX_BYTES = 40, 2048


def with_input_previews(results: Iterable[Result]) -> Iterator[Result]:
    """Yield the results, with `input_preview` set for each run that started and then failed."""
    preview_of = cache(_preview)
    for result in results:
        if result.execution and result.verdict not in (Verdict.AC, Verdict.CE):
            result = result._replace(input_preview=preview_of(result.case.input))
        yield result


def _preview(path: Path) -> InputPreview | None:
    with log.ignoring(f"reading {path} for the report", OSError), path.open("rb") as file:
        text = file.read(_MAX_BYTES + 1)
        is_small = len(text) <= _MAX_BYTES and text.removesuffix(b"\n").count(b"\n") < _MAX_LINES
        return InputPreview(path.stat().st_size, text if is_small else None)
    return None
