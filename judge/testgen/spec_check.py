"""Compare a spec with the problem's cases, before the spec is used to generate inputs.

A spec with a mistake gives inputs in the wrong format. Correct solutions disagree on those, and a
wrong answer could be saved.
"""

from collections.abc import Callable, Sequence

from judge.files.normalize import normalize_stream
from judge.model.errors import JudgeError
from judge.model.problem import Case, WarningNote
from judge.specs.model import Spec
from judge.specs.read import Mismatch, read_input

# Only the smallest cases are read, so that the command starts at once.
_MAX_CASES, _MAX_BYTES = 10, 20_000


def check_spec_against(spec: Spec, cases: Sequence[Case], note: Callable[[str], None]) -> None:
    """Raise JudgeError if no case has the spec's format. Warn if the spec rejects any case.

    A value out of bounds is only a warning, because the user may have lowered the bounds to suit a
    brute force.
    """
    sized = sorted(((case.input.stat().st_size, case) for case in cases), key=lambda each: each[0])
    small = [case for size, case in sized[:_MAX_CASES] if size <= _MAX_BYTES]
    rejected: list[tuple[Case, Mismatch]] = []
    for case in small:
        try:
            text = b"".join(normalize_stream([case.input.read_bytes()], case.input_label))
            read_input(spec, text)
        except Mismatch as error:
            rejected.append((case, error))
    if not rejected:
        return
    message = f"{spec.name} rejects {rejected[0][0].input_label}: {rejected[0][1]}"
    if len(rejected) == len(small) and all(error.is_about_format for _, error in rejected):
        raise JudgeError(
            f"{message}. No case has the format of this spec, so correct the spec. For example, "
            "`A[N] 1..9` is one line with N values, and `N x A 1..9` is N lines"
        )
    note(WarningNote(f"{message}; unless you meant to leave out such inputs, correct the spec"))
