"""Find the files of a problem that belong to no case, or say the same as another."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from judge.commands.check.result import CheckSection, Finding, Kind
from judge.files.chunks import digest, same_bytes
from judge.formats.case_store import problem_files
from judge.formats.unpaired_answers import unpaired_answers_advice
from judge.model.checker import Exact
from judge.model.problem import Case, Problem

Item = TypeVar("Item")


def check_files(problem: Problem) -> CheckSection:
    findings = (*_orphans(problem), *_twin_cases(problem), *_twin_solutions(problem))
    return CheckSection("files", "no orphans and no duplicates", findings)


def _orphans(problem: Problem) -> Iterator[Finding]:
    files, folder = problem_files(problem), problem.format.cases_folder
    if not files.inputs:
        yield Finding("no_cases", folder, "holds no case; add one with `judge add NAME`")
    advice = unpaired_answers_advice(problem)
    for name in files.unanswered:
        message = f"has no answer; {advice or '`judge add --missing` gives it one'}"
        yield Finding("no_answer", f"{folder}/{files.inputs[name][0]}", message)
    for file in files.lone_answers:
        message = "is an answer with no input; put it beside its .in file, or remove it"
        yield Finding("no_input", f"{folder}/{file}", message)
    for file in files.others:
        message = "is part of no case (NAME.in with NAME.out); rename or move it"
        yield Finding("stray_file", f"{folder}/{file}", message)
    for first, *others in (*files.inputs.values(), *files.answers.values()):
        for file in others:
            message = f"is a second file for what {folder}/{first} holds; remove one"
            yield Finding("duplicate", f"{folder}/{file}", message)


def _twin_cases(problem: Problem) -> Iterator[Finding]:
    one_answer_only = isinstance(problem.checker, Exact) and not problem.interactor
    # The secret case that repeats each sample.
    repeats: dict[str, Case] = {}
    for first, twin in _twins((case, case.input) for case in problem.cases):
        if _setting(first) != _setting(twin):
            continue
        if same_bytes(first.answer, twin.answer):
            if problem.format.is_sample(first.name) and not problem.format.is_sample(twin.name):
                # Authors do this on purpose, so only a second repeat is a duplicate.
                first = repeats.setdefault(first.name, twin)
            # A link puts one case into two groups on purpose.
            if not (problem.root / first.input_label).samefile(problem.root / twin.input_label):
                message = f"is a duplicate of {first.input_label}; remove one of the cases"
                yield Finding("duplicate", twin.input_label, message)
        elif not problem.interactor:
            message = f"is a duplicate of {first.input_label}, yet their answers differ"
            kind: Kind = "conflict" if one_answer_only else "duplicate"
            yield Finding(kind, twin.input_label, f"{message}; remove one of the cases")


def _setting(case: Case) -> tuple[object, ...]:
    return case.checker_arguments, case.arguments, case.files


def _twin_solutions(problem: Problem) -> Iterator[Finding]:
    single_files = ((each, each.path) for each in problem.solutions if each.path.is_file())
    for first, twin in _twins(single_files):
        if first.program.language == twin.program.language:
            message = f"is a duplicate of {first.name}, so it confirms nothing; remove one"
            yield Finding("duplicate", twin.name, message)


def _twins(items: Iterable[tuple[Item, Path]]) -> Iterator[tuple[Item, Item]]:
    """Pair each item with the first that has the same bytes. Reads only files of equal size."""
    by_size: dict[int, list[tuple[Item, Path]]] = {}
    for item, path in items:
        by_size.setdefault(path.stat().st_size, []).append((item, path))
    for group in by_size.values():
        firsts: dict[bytes, Item] = {}
        for item, path in group if len(group) > 1 else ():
            first = firsts.setdefault(digest(path), item)
            if first is not item:
                yield first, item
