"""Make what a user brought into a clean, valid input, or refuse it."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from judge.execution.helper_programs import HelperError
from judge.files.new_text import clean_brought, line_count, require_storable
from judge.judging.session import Session
from judge.judging.validators import prepare_validators, validate_case
from judge.model.errors import JudgeError
from judge.model.problem import Case
from judge.testgen.generator import generate_input, prepare_generator
from judge.testgen.tidy import tidy_input

_QUOTED_BYTES = 80


class Text(NamedTuple):
    """An input or an answer, in the session's temporary folder."""

    path: Path
    # Where it came from, for messages.
    label: str
    repairs: tuple[str, ...] = ()
    lost_line_breaks: bool = False


def generated(session: Session, seed: int, arguments: Sequence[str]) -> Text:
    """It is never tidied: a generator that needs that has a bug."""
    generator = prepare_generator(session, arguments)
    path = session.pool.call(generate_input, generator, seed).path
    label = f"the output of `{' '.join((generator.helper.name, str(seed), *arguments))}`"
    require_storable(path.stat().st_size, label)
    return Text(path, label)


def cleaned(session: Session, text: Text) -> Text:
    if session.problem.raw_cases:
        return text
    path, repairs = clean_brought(text.path, text.label)
    return text._replace(path=path, repairs=(*text.repairs, *repairs))


def repaired(session: Session, text: Text) -> Text:
    text = cleaned(session, text)
    if session.problem.tidy is None:
        return text
    tidy = session.helper(session.problem.tidy)
    try:
        path, repairs = session.pool.call(tidy_input, tidy, text.path)
    except HelperError as error:
        raise JudgeError(f"{text.label}: {error}") from None
    # One more line may be a closing one that was missing.
    lost_line_breaks = line_count(path) > line_count(text.path) + 1
    return cleaned(session, Text(path, text.label, (*text.repairs, *repairs), lost_line_breaks))


def require_valid(session: Session, case: Case, text: Text) -> None:
    rejection = session.pool.call(validate_case, prepare_validators(session), case)
    if rejection is None:
        return
    message = f"{text.label} is invalid: {rejection}"
    if text.repairs:
        # The user has never seen the text whose lines the validator counts.
        quoted = _line_named_in(rejection.words, text.path)
        message += f". That is after repairs ({', '.join(text.repairs)}){quoted}"
    raise JudgeError(message)


def _line_named_in(words: str, path: Path) -> str:
    found = re.search(r"(?<!its )\bline ([1-9][0-9]{0,5})\b", words)
    if not found:
        return ""
    with path.open("rb") as file:
        line = next(islice(file, int(found[1]) - 1, None), b"").rstrip(b"\n")
    shown = line[:_QUOTED_BYTES].decode(errors="surrogateescape")
    shown += "..." * (len(line) > _QUOTED_BYTES)
    return f", when line {found[1]} is `{shown}`" if line else ""
