"""Write variants of a solution to the temporary folder, each to run as the original does."""

import ast
import os
import shutil
import threading
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from pathlib import Path

from judge import log
from judge.commands.mutate.edits.distinct import describe, distinct_edits
from judge.commands.mutate.edits.endless_loops import WATCH_SETUP, with_watched_loops
from judge.commands.mutate.edits.source import Edit, Source
from judge.commands.mutate.result import Mutant
from judge.judging.plan import PlannedRun
from judge.judging.session import Session
from judge.model.errors import JudgeError
from judge.model.execution import Command
from judge.model.problem import Case, Solution

# Python's parser keeps its depth, and the warnings module its filters, for all threads at once.
_PARSING = threading.Lock()


class Stage:
    """The folder that holds one solution's variants."""

    def __init__(self, session: Session, solution: Solution) -> None:
        self.solution = solution
        self.forked = True
        self._session = session
        self.built = session.as_built(solution)
        # What a package includes is run, but is not the solution's to get wrong.
        own = (each.relative_to(solution.program.folder) for each in solution.program.sources)
        paths = [self.built.folder / each for each in own]
        self._sources = {path: Source(path.read_bytes()) for path in paths}
        self._folder = session.pool.workspace / f"mutants-{id(self)}"
        self._numbers = count()
        path, source = next(iter(self._sources.items()))
        # It shows that a mutant fails by its change, and not by being moved or forked.
        self.control = self.write(path, source.text, source)

    def variants(self) -> Iterator["RunnableMutant"]:
        program = self.solution.program
        for path, source in self._sources.items():
            inside = path.relative_to(self.built.folder) if program.is_folder else ""
            file = os.path.normpath(os.path.join(program.name, inside))
            for edit in distinct_edits(source):
                yield RunnableMutant(
                    self, describe(self.solution, file, source, edit), path, source, edit
                )

    def plan(self, command: Command, case: Case, *, fresh: bool = False) -> PlannedRun:
        run = self._session.plan(self.solution, case, forked=self.forked and not fresh)
        return run._replace(build=command, confirm=False)

    def write(self, path: Path, text: str, source: Source, *setup: str) -> Command:
        """Return the command for a copy of the solution in which the file at `path` has `text`."""
        original = self.built.path
        copy = self._folder / str(next(self._numbers)) / original.name
        if path == original:
            copy.parent.mkdir(parents=True)
            setup = (_pose_as(original), *setup)
        else:
            shutil.copytree(original, copy, copy_function=self._bring)
        target = copy / path.relative_to(original)
        # Of two encoding lines, the first counts.
        target.write_bytes(f"# coding: utf-8\n{_with_setup(text, source, setup)}".encode())

        command = self._session.build_of(self.solution)
        assert isinstance(command, Command)
        arguments = tuple(word.replace(str(original), str(copy)) for word in command.arguments)
        if arguments == command.arguments:
            raise JudgeError(f"cannot mutate {self.solution.name}: its command does not name it")
        confinement = command.confinement
        if confinement:
            confinement = confinement._replace(reads=(*confinement.reads, self._folder))
        return command._replace(arguments=arguments, confinement=confinement)

    def _bring(self, original: str, copy: str) -> None:
        """Python finds a script's neighbours from where its link leads, so sources are copied."""
        (shutil.copyfile if Path(original) in self.built.sources else os.symlink)(original, copy)


class RunnableMutant:
    """A mutant that is ready to run."""

    def __init__(
        self, stage: Stage, mutant: Mutant, path: Path, source: Source, edit: Edit
    ) -> None:
        self.stage, self.mutant = stage, mutant
        self._path, self._source, self._edit = path, source, edit
        self.command = stage.write(path, source.edited(edit), source)
        # Then it is likely to loop again, which a watched run shows sooner than a time limit.
        self.has_looped = False

    @cached_property
    def watched(self) -> Command | None:
        """The same, but it stops in a loop that is proved endless."""
        whole = self._path == self.stage.built.path
        with _PARSING:
            try:
                text = with_watched_loops(self._source.edited(self._edit), whole_program=whole)
            except RecursionError as error:
                log.ignored("cannot watch the loops of a mutant", error)
                return None
            if text is None:
                return None
            return self.stage.write(self._path, text, Source(text.encode()), WATCH_SETUP)


def _pose_as(original: Path) -> str:
    """Return code that lets a copy find the modules and files beside its original."""
    folder = os.path.dirname(os.path.realpath(original))
    return (
        f"__file__ = __import__('sys').argv[0] = {str(original)!a}; "
        f"__import__('sys').path.insert(0, {folder!a})"
    )


def _with_setup(text: str, source: Source, setup: tuple[str, ...]) -> str:
    """A docstring and `__future__` imports must stay first. No edit touches them."""
    end = 0
    for statement in source.tree.body:
        match statement:
            case ast.Expr(ast.Constant()) | ast.ImportFrom("__future__"):
                end = source.span(statement)[1]
            case _:
                break
    code = "; ".join(setup) or "pass"
    return f"{text[:end]}; {code}{text[end:]}" if end else f"{code}\n{text}"
