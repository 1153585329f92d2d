"""Find files that look like answers but belong to no case, as in a download from a contest."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from judge.files.folders import is_litter, natural_key, walk_files
from judge.formats.cases import list_case_files
from judge.model.problem import Problem
from judge.model.quantities import some

# What other judges and contest archives call an answer, in a file's name or in its folder's.
_ANSWER_WORDS = frozenset(
    {"out", "output", "outputs", "ans", "answer", "answers", "expected", "result", "results"}
)
_ANSWER_EXTENSIONS = (".a", ".ok", ".ou", ".sol", ".exp", ".res", ".cor")
_PLAIN_EXTENSIONS = ("", ".txt", ".dat")
# What people keep beside a case, or beside its input and answer: pictures, notes and sources.
_NEVER_ANSWERS = (
    *(".png", ".jpg", ".jpeg", ".svg", ".pdf", ".md", ".yaml", ".json", ".desc", ".hint"),
    *(".interaction", ".log", ".py", ".c", ".cpp", ".java", ".sh"),
)
# The numbers in a name, or the name if it has none.
_Key = tuple[int, ...] | str


def unpaired_answers_advice(problem: Problem, *, by_name: bool = False) -> str | None:
    """Name the files that look like answers but belong to no case, and say what to do with them.

    While there are any, nobody should make answers from a solution's output: a wrong solution
    would then pass, although the right answers were there. `by_name` leaves out a file whose name
    fits no input that lacks an answer, such as a forgotten old.out.
    """
    # A format may not read NAME.out as an answer. In some, it is an output for the statement.
    folder, read = problem.format.cases_folder, problem.format.answer_extensions
    files = list_case_files(problem.root / folder)
    answers = [file for found in files.answers.values() for file in found]
    paired = files.inputs.keys() & {_stem(file) for file in answers if file.lower().endswith(read)}
    waiting = files.inputs.keys() - paired
    keys = {_key(os.path.basename(name)) for name in waiting}
    unpaired = [
        f"{folder}/{file}"
        for file in (*answers, *files.others)
        if not _belongs_to(file, paired)
        and (_is_named_after(file, keys) or _looks_like_answer(file, waiting))
        and (_is_named_after(file, keys) or not by_name or _is_only_called_answer(file))
    ]
    unpaired += _answers_beside_cases(problem.root, folder, keys) if waiting else []
    if not (waiting and unpaired):
        return None
    return (
        f"{some(sorted(unpaired, key=natural_key))} may be the missing "
        f"{'answer' if len(unpaired) == 1 else 'answers'}; put each answer beside its NAME.in as "
        f"NAME{read[0]}, and move away any file that is not an answer"
    )


def _looks_like_answer(file: str, inputs: set[str]) -> bool:
    stem, extension = os.path.splitext(file)
    extension = extension.lower()
    if extension in _ANSWER_EXTENSIONS or extension[1:] in _ANSWER_WORDS:
        return True
    is_plain = extension in _PLAIN_EXTENSIONS or extension[1:2].isdigit()
    return is_plain and (stem in inputs or not _ANSWER_WORDS.isdisjoint(_words(stem)))


def _is_named_after(file: str, keys: set[_Key]) -> bool:
    """Tell whether a file that may be an answer has the name or the numbers of an input."""
    name = os.path.basename(file)
    if os.path.splitext(name)[1].lower() in _NEVER_ANSWERS:
        return False
    starts = (name[: part.start()] for part in re.finditer(r"[._-]|$", name))
    return any(_key(start) in keys for start in starts if start)


def _is_only_called_answer(file: str) -> bool:
    """Tell whether its name could be that of any input's answer, as output.txt could."""
    return _ANSWER_WORDS.issuperset(_words(Path(file).stem))


def _key(name: str) -> _Key:
    return tuple(map(int, re.findall("[0-9]+", name))) or name


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)]


def _belongs_to(file: str, cases: set[str]) -> bool:
    """Tell whether the path is a case's name with more after a dot, as `1.files/out.txt` is."""
    return any(file[: dot.start()] in cases for dot in re.finditer(r"\.", file))


def _answers_beside_cases(root: Path, cases_folder: str, keys: set[_Key]) -> Iterator[str]:
    """Yield the likely answers outside the cases' folder that have the name or number of an input.

    The other files there say nothing, because an IDE may use out/ for its builds.
    """
    for name in os.listdir(root):
        path = root / name
        if name == cases_folder or is_litter(name) or not os.access(path, os.R_OK):
            continue
        if not path.is_dir():
            found = filter(_has_answer_extension, [name])
        elif _ANSWER_WORDS.isdisjoint(_words(name)):
            found = filter(_has_answer_extension, (f"{name}/{each}" for each in os.listdir(path)))
        else:
            files = walk_files(path, f"{name}/")
            found = filter(lambda file: _looks_like_answer(file, set()), files)
        yield from (
            file for file in found if _is_named_after(file, keys) and not _is_program(root / file)
        )


def _has_answer_extension(file: str) -> bool:
    return file.lower().endswith((".out", ".ans"))


def _is_program(path: Path) -> bool:
    """Tell a compiler's a.out from the answer to a.in."""
    return path.name == "a.out" and os.access(path, os.X_OK)


def _stem(file: str) -> str:
    return os.path.splitext(file)[0]
