"""Pair input files with answer files, by their paths alone.

The rule is that an input and its answer have the same path, apart from the words that say which is
which. Those words are called markers here, as `in` and `ans` are in in1.txt and ans1.txt.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Literal, NamedTuple, TypeVar

from judge.files.folders import natural_key
from judge.formats.cases import CaseFiles

Role = Literal["input", "answer"]
Value = TypeVar("Value")
_Key = tuple[tuple[str, ...], ...]

INPUT_WORDS = frozenset({"in", "inp", "input", "inputs", "stdin"})
ANSWER_WORDS = frozenset(
    {"out", "outp", "output", "outputs", "stdout", "ans", "answer", "answers"}
    | {"expect", "expected", "result", "results"}
)
# These mark an answer too, but they have other uses, such as `res` for a folder of resources. So
# they are ignored in a folder's name, and in a file name that has one of the words above.
_WEAK_MARKERS: dict[str, Role] = {
    "i": "input",
    **dict.fromkeys(("o", "ou", "ok", "sol", "solution", "exp", "res", "cor", "correct"), "answer"),
}
# Words that only say that a file is a test. They do not say which problem it is for.
TEST_WORDS = frozenset(
    word + plural
    for word in ("test", "case", "testcase", "sample", "example", "testdata", "data", "question")
    for plural in ("", "s")
)
PLAIN_EXTENSIONS = ("", ".txt", ".dat")
# The extensions of other files that people keep beside tests: pictures, notes and programs.
OTHER_EXTENSIONS = (
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf", ".md", ".html", ".tex", ".yaml", ".yml"),
    *(".json", ".xml", ".desc", ".hint", ".interaction", ".log", ".err", ".zip", ".gz", ".exe"),
    *(".py", ".py3", ".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".java", ".class", ".kt", ".rs"),
    *(".go", ".js", ".pas", ".sh", ".bat"),
)
# A word ends at a change between letters and digits, at a capital letter, and around the long
# markers, so that `testinput1` is three words. `in` and `out` are not split off: think of `main`.
_LONG_MARKER = r"(?i:inputs?|outputs?|answers?|expected)"
_WORD = re.compile(
    rf"[0-9]+|{_LONG_MARKER}|[A-Z]+(?![a-z])|[A-Z]?(?:(?!{_LONG_MARKER})[^\W0-9_A-Z])+"
)


class _File(NamedTuple):
    """What a file's path says about it."""

    path: str
    # None if the path has no marker. Such a file can still be an input, as Polygon's `01` is.
    role: Role | None
    # Whether a marker from INPUT_WORDS or ANSWER_WORDS gave the role.
    is_clear: bool
    # The path before and after the marker in the file name, without a plain extension.
    around_marker: tuple[str, str]

    @property
    def key(self) -> _Key:
        """The words of the path without any markers. An input and its answer have the same key."""
        parts = map(words_without_zeros, self.name.split("/"))
        kept = (tuple(word for word in part if not _role_of(word)) for part in parts)
        return tuple(filter(None, kept))

    @property
    def name(self) -> str:
        """The name of the file's case: `large/1` for large/in/input_1.txt. It may be empty."""
        *folders, before = self.around_marker[0].split("/")
        after = self.around_marker[1]
        rest = before.rstrip("._- ") + after if before else after.lstrip("._- ")
        return "/".join(filter(None, [*(each for each in folders if not _is_marker(each)), rest]))


def pair_files(paths: Iterable[str]) -> CaseFiles:
    """Sort files into the inputs and answers of cases, and name those cases.

    If a case could have several inputs or several answers, all of them are listed, so that the
    caller can report that. A file that looks like an answer but has no input is in `others`.
    """
    paths = sorted(paths, key=natural_key)
    known = set(paths)
    files = [_read_path(path, known) for path in paths if not _has_other_extension(path)]
    groups = _grouped((each for each in files if each.role), lambda each: each.key)
    _add_missing_inputs(groups, files)
    parts = (part for group in groups.values() for part in _split(group))
    cases = [case for case in map(_without_unrelated_answers, parts) if _is_case(case)]

    found = CaseFiles({}, {}, [])
    firsts = [_with_role(case, "input")[0] for case in cases]
    # A case whose short name is not unique is named by its input's path.
    uses = Counter(name for first in firsts for name in {first.name, first.path})
    for first, case in zip(firsts, cases, strict=True):
        name = first.name if first.name and uses[first.name] == 1 else first.path
        found.inputs[name] = [each.path for each in _with_role(case, "input")]
        if answers := _with_role(case, "answer"):
            found.answers[name] = [each.path for each in answers]
    used = {each.path for case in cases for each in case}
    found.others.extend(path for path in paths if path not in used)
    return found


def with_other_names(files: CaseFiles) -> CaseFiles | None:
    """Pair the files that are not in a NAME.in and NAME.out pair, and add those cases.

    Return None if no pair is found. If some NAME.in files have no answer, at least one of them
    must get an answer too.
    """
    unanswered = {path: name for name in files.unanswered for path in files.inputs[name]}
    found = pair_files([*unanswered, *files.answers_without_input, *files.others])
    answered = {path for name in found.answers for path in found.inputs[name]}
    if not (answered.intersection(unanswered) if unanswered else answered):
        return None
    complete = files.inputs.keys() & files.answers.keys()
    inputs = {name: files.inputs[name] for name in complete}
    answers = {name: files.answers[name] for name in complete}
    for short_name, paths in found.inputs.items():
        name = paths[0] if short_name in complete else short_name
        if short_name in found.answers:
            answers[name] = found.answers[short_name]
        else:
            # Keep the name under which `judge add --missing` saves NAME.out beside NAME.in.
            name = unanswered.get(paths[0], name)
        inputs[name] = paths
    return CaseFiles(inputs, answers, found.others)


def words(text: str) -> list[str]:
    """Split a name into words in lower case: `expectedOutput_01` has three."""
    return [word.lower() for word in _WORD.findall(text)]


def words_without_zeros(text: str) -> tuple[str, ...]:
    """Split a name into words, and remove the leading zeros of its numbers, so that 01 equals 1."""
    return tuple(word.lstrip("0") or "0" for word in words(text))


def _read_path(path: str, all_paths: Collection[str]) -> _File:
    """Find the marker that gives a file its role. That is the last one in its path."""
    # `a` is a marker only in Polygon's way: `01.a` beside `01`. Elsewhere it is a problem's letter.
    if path.endswith(".a") and path[:-2] in all_paths:
        return _read_path(path[:-2], ())._replace(path=path, role="answer")
    if f"{path}.a" in all_paths:
        return _read_path(path, ())._replace(role="input")
    stem, extension = os.path.splitext(path)
    stem = stem if extension.lower() in PLAIN_EXTENSIONS else path
    start = stem.rfind("/") + 1
    last_first = [*_WORD.finditer(stem, start)][::-1]
    for word in last_first:
        if role := _role_of(word[0].lower()):
            return _File(path, role, True, (stem[: word.start()], stem[word.end() :]))
    folder_role = next(filter(None, map(_role_of, reversed(words(stem[:start])))), None)
    # In a marked folder, a weak marker must be an extension: in/1o is an input, but in/1.ok is not.
    for word in last_first[:1] if folder_role else last_first:
        role = _WEAK_MARKERS.get(word[0].lower())
        if role and (not folder_role or stem[word.start() - 1] == "."):
            return _File(path, role, False, (stem[: word.start()], stem[word.end() :]))
    return _File(path, folder_role, folder_role is not None, (stem, ""))


def _add_missing_inputs(groups: dict[_Key, list[_File]], files: list[_File]) -> None:
    """Find inputs for the groups that have only answers.

    Such an input may have no marker, as with `01` and `01.a`. Or it may have a word such as `test`
    that its answer lacks, as with tests/1.txt and answers/1.txt.
    """
    lone_inputs = [
        each
        for each in files
        if not each.role or (each.role == "input" and not _with_role(groups[each.key], "answer"))
    ]
    by_key = _grouped(lone_inputs, lambda each: each.key)
    by_shorter_key: dict[_Key, list[_File]] = {}
    for each in lone_inputs:
        for key in set(_without_one_test_word(each.key)):
            by_shorter_key.setdefault(key, []).append(each)
    # An input that fits two groups of answers joins them, which makes that case ambiguous.
    assigned: dict[str, _Key] = {}
    for key in [key for key, group in groups.items() if not _with_role(group, "input")]:
        for each in by_key.get(key) or by_shorter_key.get(key, []):
            if each.path in assigned:
                groups[assigned[each.path]] += _with_role(groups[key], "answer")
                continue
            if each.role:
                groups[each.key].remove(each)
            groups[key].append(each._replace(role="input"))
            assigned[each.path] = key


def _without_one_test_word(key: _Key) -> Iterator[_Key]:
    for index, part in enumerate(key):
        for word in TEST_WORDS.intersection(part):
            shorter = tuple(each for each in part if each != word)
            yield tuple(filter(None, (*key[:index], shorter, *key[index + 1 :])))


def _split(group: list[_File]) -> list[list[_File]]:
    """Split files that have the same key into cases, if their exact spelling settles that.

    For example, 1.in, 1.out, 01.in and 01.out are two cases. If a split would leave an answer with
    no input, the files stay together as one ambiguous case.
    """
    if len(_with_role(group, "input")) > 1:
        for spelling in (lambda each: each.around_marker, _spelling_without_marker_folders):
            cases = list(_grouped(group, spelling).values())
            if all(_with_role(case, "input") for case in cases):
                return cases
    return [group]


def _spelling_without_marker_folders(file: _File) -> tuple[str, ...]:
    before, after = file.around_marker
    *folders, start = before.split("/")
    return *(each for each in folders if not _is_marker(each)), start, after


def _without_unrelated_answers(files: list[_File]) -> list[_File]:
    """Remove the answers that belong to another input.

    If an input's name has a word such as `result`, its answer's name must have that word too. So
    the answer to result1.in is result1.out, and not 1.out.
    """
    inputs = _with_role(files, "input")
    names = (words(os.path.basename(each.path)) for each in inputs)
    needed = ANSWER_WORDS.intersection(*names) if inputs else frozenset()
    return [each for each in files if needed.issubset(words(os.path.basename(each.path)))]


def _is_case(files: list[_File]) -> bool:
    """Return whether the files are a case. Without an answer, the input must be clearly marked."""
    inputs = _with_role(files, "input")
    return bool(inputs and (_with_role(files, "answer") or inputs[0].is_clear))


def _grouped(files: Iterable[_File], key: Callable[[_File], Value]) -> dict[Value, list[_File]]:
    groups: dict[Value, list[_File]] = {}
    for each in files:
        groups.setdefault(key(each), []).append(each)
    return groups


def _with_role(files: list[_File], role: Role) -> list[_File]:
    return [each for each in files if each.role == role]


def _role_of(word: str) -> Role | None:
    return "input" if word in INPUT_WORDS else "answer" if word in ANSWER_WORDS else None


def _is_marker(folder: str) -> bool:
    """Return whether a folder's name is only markers, as `expected_output` is."""
    return bool(words(folder)) and all(map(_role_of, words(folder)))


def _has_other_extension(path: str) -> bool:
    return path.lower().endswith(OTHER_EXTENSIONS)
