"""Find files that look like answers, but that could not be paired with an input."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from judge.files.folders import is_junk, natural_key, walk_files
from judge.formats.cases import list_case_files
from judge.formats.downloads.pairing import (
    ANSWER_WORDS,
    OTHER_EXTENSIONS,
    PLAIN_EXTENSIONS,
    with_other_names,
    words,
)
from judge.model.problem import Problem
from judge.model.quantities import short_list

_ANSWER_EXTENSIONS = (".a", ".ok", ".ou", ".sol", ".exp", ".res", ".cor")
# An answer may belong to an input that has the same key. The key is the numbers in the file's name,
# such as the 3 in output3.txt, or the name itself if it has no numbers.
_Key = tuple[int, ...] | str


def unpaired_answers_advice(problem: Problem, *, by_name: bool = False) -> str | None:
    """Return advice about files that look like answers but belong to no case, or None.

    For example, output3.txt may be the answer to 3.in. The user should rename it, and not make a
    new answer from a solution's output, because a wrong solution would then pass.

    With `by_name`, a file counts only if its name fits an input that has no answer. So a forgotten
    old.out is ignored.
    """
    # Not every format reads NAME.out as an answer. In some, it is an output for the statement.
    folder, extensions = problem.format.cases_folder, problem.format.answer_extensions
    files = list_case_files(problem.root / folder)
    answers = [file for found in files.answers.values() for file in found]
    answered = {_stem(file) for file in answers if file.lower().endswith(extensions)}
    if problem.format.has_downloaded_names:
        files = with_other_names(files) or files
        answers, answered = [], set(files.answers)
    paired = files.inputs.keys() & answered
    unanswered = files.inputs.keys() - paired
    keys = {_key(os.path.basename(name)) for name in unanswered}
    unpaired = [
        f"{folder}/{file}"
        for file in (*answers, *files.others)
        if not _belongs_to(file, paired)
        and (_is_named_after(file, keys) or _looks_like_answer(file, unanswered))
        and (_is_named_after(file, keys) or not by_name or _has_general_answer_name(file))
    ]
    unpaired += _answers_outside_cases(problem.root, folder, keys) if unanswered else []
    if not (unanswered and unpaired):
        return None
    return (
        f"{short_list(sorted(unpaired, key=natural_key))} may be the missing "
        f"{'answer' if len(unpaired) == 1 else 'answers'}; put each answer beside its "
        f"NAME{problem.format.input_extension} as NAME{extensions[0]}, "
        "and move away any file that is not an answer"
    )


def _looks_like_answer(file: str, inputs: set[str]) -> bool:
    stem, extension = os.path.splitext(file)
    extension = extension.lower()
    if extension in _ANSWER_EXTENSIONS or extension[1:] in ANSWER_WORDS:
        return True
    is_plain = extension in PLAIN_EXTENSIONS or extension[1:2].isdigit()
    return is_plain and (stem in inputs or not ANSWER_WORDS.isdisjoint(_words(stem)))


def _is_named_after(file: str, keys: set[_Key]) -> bool:
    """Return whether the file's name looks like the answer to one of the inputs in `keys`.

    For example, `3.ans.txt` and `output3.txt` both look like the answer to `3.in`.
    """
    name = os.path.basename(file)
    if os.path.splitext(name)[1].lower() in OTHER_EXTENSIONS:
        return False
    starts = (name[: part.start()] for part in re.finditer(r"[._-]|$", name))
    return any(_key(start) in keys for start in starts if start)


def _has_general_answer_name(file: str) -> bool:
    """Return whether the file's name would fit the answer to any input, as output.txt does."""
    return ANSWER_WORDS.issuperset(_words(Path(file).stem))


def _key(name: str) -> _Key:
    return tuple(map(int, re.findall("[0-9]+", name))) or name


def _words(name: str) -> list[str]:
    return [word for word in words(name) if not word.isdecimal()]


def _belongs_to(file: str, cases: set[str]) -> bool:
    """Return whether the path starts with a case's name and a dot, as `1.files/out.txt` does."""
    return any(file[: dot.start()] in cases for dot in re.finditer(r"\.", file))


def _answers_outside_cases(root: Path, cases_folder: str, keys: set[_Key]) -> Iterator[str]:
    """Yield the likely answers outside the cases folder that have the name or number of an input.

    Other files there are ignored, because an IDE may use out/ for its builds.
    """
    for name in os.listdir(root):
        path = root / name
        if name == cases_folder or is_junk(name) or not os.access(path, os.R_OK):
            continue
        if not path.is_dir():
            found = filter(_has_answer_extension, [name])
        elif ANSWER_WORDS.isdisjoint(_words(name)):
            found = filter(_has_answer_extension, (f"{name}/{each}" for each in os.listdir(path)))
        else:
            files = walk_files(path, f"{name}/")
            found = filter(lambda file: _looks_like_answer(file, set()), files)
        yield from (
            file
            for file in found
            if _is_named_after(file, keys) and not _is_compiled_program(root / file)
        )


def _has_answer_extension(file: str) -> bool:
    return file.lower().endswith((".out", ".ans"))


def _is_compiled_program(path: Path) -> bool:
    """Return whether the file is a compiler's a.out, and so is not the answer to a.in."""
    return path.name == "a.out" and os.access(path, os.X_OK)


def _stem(file: str) -> str:
    return os.path.splitext(file)[0]
