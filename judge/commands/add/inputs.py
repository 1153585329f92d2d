"""Generate, repair and validate the input of a new case."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from judge.execution.helper_programs import HelperError
from judge.files.new_text import line_count, normalize_new_text, require_allowed_size
from judge.judging.session import Session
from judge.judging.validators import prepare_validators, validate_case
from judge.model.errors import JudgeError
from judge.model.problem import Case
from judge.testgen.input_source import InputSource
from judge.testgen.tidy import tidy_input

_QUOTED_BYTES = 80


class CaseText(NamedTuple):
    """An input or an answer, stored in the session's temporary folder."""

    path: Path
    # Where it came from, for messages.
    label: str
    # A description of each change that was made to the text.
    repairs: tuple[str, ...] = ()
    # Whether the tidy program had to restore line breaks.
    lost_line_breaks: bool = False


def generate_text(session: Session, seed: int, arguments: Sequence[str]) -> CaseText:
    """Return the input that the generator, or else the spec, gives for a seed.

    The tidy program is not run on it, because a generator whose output needs repair has a bug.
    """
    problem = session.problem
    path = session.pool.call(partial(InputSource(session, arguments).generate, forked=False), seed)
    if problem.generator:
        label = f"the output of `{' '.join((problem.generator.name, str(seed), *arguments))}`"
    else:
        label = f"the input that the spec gives for seed {seed}"
    require_allowed_size(path.stat().st_size, label)
    return CaseText(path, label)


def normalize_text(session: Session, text: CaseText) -> CaseText:
    """Normalize the encoding and line endings of a text, unless the problem has `raw_cases`."""
    if session.problem.raw_cases:
        return text
    path, repairs = normalize_new_text(text.path, text.label)
    return text._replace(path=path, repairs=(*text.repairs, *repairs))


def repair_input(session: Session, text: CaseText) -> CaseText:
    """Fix an input's encoding and line ends. Then run judge.yaml's `tidy` program on it, if any."""
    text = normalize_text(session, text)
    if session.problem.tidy is None:
        return text
    tidy = session.helper(session.problem.tidy)
    try:
        path, repairs = session.pool.call(tidy_input, tidy, text.path)
    except HelperError as error:
        raise JudgeError(f"{text.label}: {error}") from None
    # Decide whether the tidy program restored line breaks. One new line is not enough to show that,
    # because it may have added a missing last line, such as a `0` that ends the input.
    lost_line_breaks = line_count(path) > line_count(text.path) + 1
    return normalize_text(
        session, CaseText(path, text.label, (*text.repairs, *repairs), lost_line_breaks)
    )


def require_valid(session: Session, case: Case, text: CaseText) -> None:
    """Raise JudgeError if a validator rejects the input."""
    rejection = session.pool.call(validate_case, prepare_validators(session), case)
    if rejection is None:
        return
    message = f"{text.label} is invalid: {rejection}"
    if text.repairs:
        # The validator's line numbers refer to the repaired text, which the user has not seen.
        quoted = _quote_mentioned_line(rejection.message, text.path)
        message += f". The input was repaired first ({', '.join(text.repairs)}){quoted}"
    raise JudgeError(message)


def _quote_mentioned_line(message: str, path: Path) -> str:
    """Quote the line of the input that a validator's message mentions, if it mentions one."""
    found = re.search(r"(?<!its )\bline ([1-9][0-9]{0,5})\b", message)
    if not found:
        return ""
    with path.open("rb") as file:
        line = next(islice(file, int(found[1]) - 1, None), b"").rstrip(b"\n")
    shown = line[:_QUOTED_BYTES].decode(errors="surrogateescape")
    shown += "..." * (len(line) > _QUOTED_BYTES)
    return f", and line {found[1]} is now `{shown}`" if line else ""
