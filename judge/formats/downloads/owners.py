"""Decide which cases are for a source file, when a folder holds several problems.

A case that is named after a source file is for that file only: A1.in and A/1.in are for A.cpp, and
not for B.cpp. A case with a general name, such as test/sample-1.in, is for a file that has no
cases named after it, or whose folder has no other problem.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from judge.formats.cases import CaseFiles
from judge.formats.downloads.pairing import (
    ANSWER_WORDS,
    INPUT_WORDS,
    TEST_WORDS,
    words,
    words_without_zeros,
)
from judge.languages.table import BUILT_IN, language_of
from judge.model.errors import JudgeError
from judge.model.problem import Solution

# The words of a name, without the leading zeros of its numbers.
Words = tuple[str, ...]
# These words do not say which problem a file is for.
GENERAL_WORDS = TEST_WORDS | INPUT_WORDS | ANSWER_WORDS | {"problem", "task", "secret", "zip"}
# A smaller number is usually the number of a case, unless several sources are named by numbers.
_MIN_PROBLEM_NUMBER = 100
# Few contests have more problems than this. A later letter usually stands for a word, as in t1.in.
_LAST_USUAL_LETTER = ("m",)


class Choice(NamedTuple):
    """The names of the cases that were chosen for a source file."""

    taken: frozenset[str]
    # The cases that are left out, but that the user may have meant for this source file.
    doubtful: frozenset[str]
    # Whether the cases in `taken` are named after the source file.
    by_name: bool


def source_files(folder: Path, judged: Iterable[Solution] = ()) -> list[str]:
    """Return the names of the source files that are directly in a folder.

    They are the files in a built-in language, or in the language of a solution in `judged`.
    """
    languages = (*BUILT_IN, *(each.program.language for each in judged))
    listed = os.listdir(folder) if os.access(folder, os.R_OK) and folder.is_dir() else ()
    names = (name for name in listed if not name.startswith("."))
    return sorted(n for n in names if language_of(Path(n), languages) and (folder / n).is_file())


def only(files: CaseFiles, names: Collection[str]) -> CaseFiles:
    """Return the cases of `files` that have these names."""
    inputs = {name: each for name, each in files.inputs.items() if name in names}
    answers = {name: each for name, each in files.answers.items() if name in names}
    return CaseFiles(inputs, answers, files.others)


def is_named_after(name: str, source: str) -> bool:
    """Return whether the name of a folder or a zip could be that of the source file's problem."""
    spans = {_joined(span) for span in _spans(words(name))}
    return any(_joined(each) in spans for each in _possible_names(_name_of(source)))


def choose_cases(
    files: CaseFiles, judged: Sequence[str], sources: Iterable[str], *, cautious: bool
) -> Choice:
    """Choose the cases for the source files `judged`. `sources` are all those in their folder.

    With `cautious`, cases that could be for another problem are left out too.
    Otherwise only the cases that are clearly for another problem are left out.

    Raise JudgeError if the judged files have different cases named after them.
    """
    owners = _Owners(files, {*map(_name_of, (*judged, *sources))}, cautious)
    choices = {source: owners.choose(_name_of(source)) for source in judged}
    by_name = {choice.taken: source for source, choice in choices.items() if choice.by_name}
    if len(by_name) > 1:
        first, second, *_ = by_name.values()
        raise JudgeError(
            f"{first} and {second} have different cases named after them, so they seem to solve "
            "different problems; judge one at a time"
        )
    return choices[next(iter(by_name.values()), judged[0])]


class _Owners:
    """The cases in a folder, each with the source file that it is named after, if any."""

    def __init__(self, files: CaseFiles, sources: set[Words], cautious: bool) -> None:
        self._cautious = cautious
        self._cases = {name: [*map(words_without_zeros, name.split("/"))] for name in files.inputs}
        self._answered = files.answers.keys()
        numbers = {name for name in sources if _is_number(name)}
        if len(numbers) == 1 and _is_small_number(*numbers):
            sources = sources - numbers
        sources = sources - {name for name in sources if self._is_second_try(name, sources)}
        self._sources = {_joined(name) for name in sources if name}
        self._fitting = {case: self._fitting_sources(parts) for case, parts in self._cases.items()}
        self._owners = {
            case: max(names, key=len, default=None) for case, names in self._fitting.items()
        }

    def choose(self, source: Words) -> Choice:
        own = next(filter(self._has_answer, map(self._named, _possible_names(source))), set())
        unowned = {case for case, owner in self._owners.items() if not owner} - own
        others = {case for case in unowned if self._is_for_other_letter(case, source)}
        # B1.in is clearly not for A.cpp if there is an A1.in, so it needs no mention.
        clear = {case for case in others if own and self._is_more_than_a_letter(case)}
        if self._cautious and own:
            is_alone = not (others or self._has_other_problem(source, own | unowned))
            others = {case for case in unowned if not (is_alone and self._is_general(case))}
        elif self._cautious and self._has_answer(self._cases.keys() - unowned):
            # The cases here are named after their problems, so any other name is another problem.
            others |= {case for case in unowned if self._label(case)}
        taken = own | unowned - others
        for_other_sources = self._cases.keys() - taken - others
        if own:
            # A_big.in may be named after the generator A_big.py, and still be for A.cpp.
            names = {*map(_joined, _possible_names(source))}
            others |= {c for c in for_other_sources if names.intersection(self._fitting[c])}
        else:
            # In the same way, big1.in may be named after big.py. But B1.in is never for A.cpp.
            others |= {c for c in for_other_sources if not self._is_for_other_letter(c, source)}
        return Choice(frozenset(taken), frozenset(others - clear), bool(own))

    def _has_other_problem(self, source: Words, not_for_others: set[str]) -> bool:
        """Return whether another source has cases named after it, or has another letter."""
        letters = {name for name in self._sources if _is_letter((name,))}
        own_letters = {name[0] for name in _possible_names(source) if _is_letter(name)}
        has_other_letter = bool(own_letters and letters - own_letters)
        return has_other_letter or self._has_answer(self._cases.keys() - not_for_others)

    def _fitting_sources(self, parts: list[Words]) -> list[str]:
        """Return the sources that the first part of a case's path to name any source could mean.

        Later parts do not count, so 2/1.in is for 2.cpp and not for 1.cpp.
        """
        for index, part in enumerate(parts):
            is_folder = index < len(parts) - 1
            # In a folder that the user chose, 2.in is the second test even if there is a 2.cpp.
            if not (is_folder or self._cautious) and _is_small_number(part):
                break
            names = [*_mentions(part, is_folder)]
            if is_folder and index:
                # The name of 1742A.cpp may be spread over two folders: 1742/A/1.in.
                names.append(_joined(parts[index - 1] + part))
            if fitting := [name for name in names if name in self._sources]:
                return fitting
        return []

    def _named(self, name: Words) -> set[str]:
        """Return the cases that are named after a source file, or after a part of its name."""
        if _joined(name) in self._sources:
            return {case for case, owner in self._owners.items() if owner == _joined(name)}
        if _is_small_number(name):
            return set()
        return {
            case
            for case, parts in self._cases.items()
            if not self._owners[case] and any(_is_numbered(part, name) for part in parts)
        }

    def _is_second_try(self, name: Words, sources: set[Words]) -> bool:
        """Return whether a source such as A2.cpp is another solution to the problem of A.cpp.

        It is, if A2.in is just one of the numbered cases of A: there is A1.in but no A1.cpp.
        """
        start = name[:-1]
        if not (start and _is_number(name[-1:]) and start in sources):
            return False
        names = (_meaningful(parts[-1]) for parts in self._cases.values())
        numbered = {each for each in names if each[:-1] == start and _is_number(each[-1:])}
        return name in numbered and not numbered <= sources

    def _is_for_other_letter(self, case: str, source: Words) -> bool:
        """Return whether the source is named by a letter, as A.cpp is, and the case by another."""
        parts = self._cases[case]
        # For 1742A.cpp, the letter may come after the same contest number: 1742B1.in.
        contest = source[:-1]
        rests = (
            part[len(contest) :] for part in parts if contest and part[: len(contest)] == contest
        )
        label = next(rests, ())[:1] or self._label(case)
        # Without a number or a folder, b.in may simply be the case after a.in.
        is_clear = self._cautious or self._is_more_than_a_letter(case)
        letters = [name for name in _possible_names(source) if _is_letter(name)]
        is_problem_letter = _is_letter(label) and label <= max([_LAST_USUAL_LETTER, *letters])
        is_source_letter = _is_letter(label) and label[0] in self._sources
        return is_clear and bool(letters) and (is_problem_letter or is_source_letter)

    def _is_general(self, case: str) -> bool:
        """Return whether the case's name has nothing that could name a problem."""
        name = (word for part in self._cases[case] for word in part)
        return all(word in GENERAL_WORDS or _is_small_number((word,)) for word in name)

    def _is_more_than_a_letter(self, case: str) -> bool:
        return sum(map(len, self._cases[case])) > 1

    def _label(self, case: str) -> Words:
        """Return the words that could name the case's problem: the first that are not general."""
        labels = (tuple(takewhile(str.isalpha, _meaningful(part))) for part in self._cases[case])
        return next(filter(None, labels), ())

    def _has_answer(self, cases: Iterable[str]) -> bool:
        return any(case in self._answered for case in cases)


def _name_of(source: str) -> Words:
    """Return the words that name a source file's problem: `a` for problem_A.cpp."""
    return _meaningful(words_without_zeros(Path(source).stem))


def _possible_names(name: Words) -> Iterator[Words]:
    """Yield the names that a source's problem may have, the most likely first.

    For A_slow.cpp, they are A_slow and A. For 1742A.cpp, they are 1742A, 1742 and A.
    """
    yield from (name[:end] for end in range(len(name), 0, -1))
    if len(name) > 1 and _is_letter(name[-1:]):
        yield name[-1:]


def _mentions(part: Words, is_folder: bool) -> Iterator[str]:
    """Yield each run of words in a file's or folder's name that could be the name of a problem.

    The run must start the name, end a folder's name, or come just before a number. So `a` is not
    the problem of the case 1a.
    """
    first = len(part) - len(_meaningful(part))
    for start in range(len(part)):
        for end in range(start + 1, len(part) + 1):
            run, rest = part[start:end], part[end:]
            ends_well = _is_number(rest[:1]) or (not rest and is_folder)
            if start == 0 if _is_number(run) else start <= first or ends_well:
                yield _joined(run)


def _is_numbered(part: Words, name: Words) -> bool:
    """Return whether a file's or folder's name is `name`, with only numbers and general words."""
    part = _meaningful(part)
    return any(
        _joined(part[:end]) == _joined(name)
        and all(word.isdecimal() or word in GENERAL_WORDS for word in part[end:])
        for end in range(1, len(part) + 1)
    )


def _meaningful(name: Words) -> Words:
    """Return the words without the general ones at the start."""
    return next((name[i:] for i, word in enumerate(name) if word not in GENERAL_WORDS), ())


def _spans(name: Sequence[str]) -> Iterator[Sequence[str]]:
    return (name[i:j] for i in range(len(name)) for j in range(i + 1, len(name) + 1))


def _joined(name: Sequence[str]) -> str:
    """Join the words, so that CowRace, cow_race and cowrace are equal, but 1-2 and 12 are not."""
    return "".join(f"<{int(word)}>" if word.isdecimal() else word for word in name)


def _is_number(name: Words) -> bool:
    return len(name) == 1 and name[0].isdecimal()


def _is_small_number(name: Words) -> bool:
    return _is_number(name) and int(name[0]) < _MIN_PROBLEM_NUMBER


def _is_letter(name: Words) -> bool:
    return len(name) == 1 and len(name[0]) == 1 and name[0].isalpha()
