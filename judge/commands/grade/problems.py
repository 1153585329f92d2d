"""Load the problems that submissions are graded on, and notice when one has changed."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from judge import log
from judge.commands.grade.problem_files import other_files, program_files
from judge.commands.grade.progress_file import ProgressFile
from judge.files.shown_paths import set_problem_folder
from judge.formats.config import Config
from judge.formats.load import Selection, load_problem
from judge.judging.file_states import state_of, was_written
from judge.judging.fingerprint import (
    UNKNOWN_MODULE,
    files_of,
    fingerprint,
    fingerprint_problem,
    programs_of,
)
from judge.judging.session import open_session
from judge.model.errors import JudgeError
from judge.model.problem import Problem


class GradedProblem:
    """A problem without its solutions, with all the files that a grade can depend on."""

    def __init__(self, selection: Selection, sandbox: bool, note: Callable[[str], None]) -> None:
        self._jobs, self._sandbox, self._note = selection.jobs, sandbox, note
        self._loaded = problem = load_problem(selection, note)._replace(reference=None)
        self.name, self.root, self.case_count = problem.name, problem.root, len(problem.cases)
        self.grader_files = {file.name for grader in problem.graders for file in grader.files}
        self.languages = Config(problem.root).languages
        self._ready: Problem | JudgeError | None = None
        problem = problem._replace(visualizer=None, sandbox=sandbox)
        self._build_helpers(problem)
        of_programs = program_files(problem)
        if names := [name for name, paths in of_programs.items() if UNKNOWN_MODULE in paths]:
            note(
                f"a later command judges everything again, because {names[0]} has an import that "
                "the judge cannot find; write the module's folder as a plain string"
            )
        files = [*files_of(problem, of_programs), *other_files(problem, self.languages)]
        self._states = {path: state_of(path, None) for path in sorted(set(files))}
        self.digests = {path: state.digest for path, state in self._states.items()}
        parts = fingerprint_problem(problem, 0, of_programs, self.digests)
        rule = problem.time_limit_rule
        # This changes whenever a grade may change, and is the same in every command otherwise.
        self.fingerprint = fingerprint(
            parts,
            problem.scoring,
            rule and (rule.factor, rule.step_s),
            sorted((path.name, digest.hex()) for path, digest in self.digests.items()),
        )

    def ready(self, progress: ProgressFile) -> Problem:
        """Return the problem with its final time limit. Raise JudgeError if none can be derived.

        A derived limit is stored, so that all submissions get the same one, also after a kill.
        """
        if self._ready is None:
            try:
                self._ready = self._with_time_limit(progress)._replace(sandbox=self._sandbox)
            except JudgeError as error:
                self._ready = error
        if isinstance(self._ready, JudgeError):
            raise self._ready.with_traceback(None)
        return self._ready

    def note(self, message: str) -> None:
        """Print a note about this problem, which may not be the one that was loaded last."""
        set_problem_folder(self.root)
        self._note(message)

    def has_changed(self) -> bool:
        """Return whether runs since the last call may have seen other files than were loaded."""
        changed = False
        for path, earlier in self._states.items():
            now = self._states[path] = state_of(path, earlier)
            changed |= was_written(path, earlier, now) or now.digest != self.digests[path]
        return changed

    def _with_time_limit(self, progress: ProgressFile) -> Problem:
        problem = self._loaded
        if not problem.time_limit_rule:
            return problem
        if (time_s := progress.time_limit(self.fingerprint)) is None:
            with open_session(problem, self._jobs, self.note) as session:
                time_s = session.problem.limits.time_s
            progress.add_time_limit(self.fingerprint, time_s)
        return problem._replace(limits=problem.limits._replace(time_s=time_s), time_limit_rule=None)

    def _build_helpers(self, problem: Problem) -> None:
        """Build the helper programs, because only a build shows which headers they include."""
        problem = problem._replace(sandbox=False, time_limit_rule=None, cases=())
        if compiled := [each for each in programs_of(problem) if each.language.build]:
            with open_session(problem, self._jobs, self._note) as session:
                for program in compiled:
                    # Judging goes on without a validator, and says so.
                    with log.ignoring(f"cannot build {program.name}", JudgeError):
                        session.helper(program)


class Problems:
    """Loads each problem once. A problem that cannot be loaded gives the same error each time."""

    def __init__(
        self, selection: Selection, sandbox: bool, note: Callable[[str], None], beside: Path
    ) -> None:
        """A relative path starts in the current folder, or else in the folder `beside`."""
        self._selection, self._sandbox, self._note = selection, sandbox, note
        current = selection.folder if selection.folder and not selection.is_zip else Path()
        self._bases = current, beside
        self._loaded: dict[Path | None, GradedProblem | str] = {}

    @cached_property
    def current(self) -> GradedProblem:
        """The problem that the command line selects."""
        return GradedProblem(self._selection, self._sandbox, self._note)

    def at(self, path: str) -> GradedProblem:
        """Return the problem at a path, or the current problem for "". Raise JudgeError."""
        folder = self._find(path) if path else None
        if folder not in self._loaded:
            try:
                self._loaded[folder] = self._load(folder, path)
            except (JudgeError, OSError) as error:
                self._loaded[folder] = str(error)
        if isinstance(loaded := self._loaded[folder], str):
            raise JudgeError(loaded)
        return loaded

    def _find(self, path: str) -> Path:
        is_zip = path.lower().endswith(".zip")
        for base in self._bases:
            if os.path.isdir(base / path) or (is_zip and os.path.isfile(base / path)):
                return (base / path).resolve()
        raise JudgeError("no such folder; give its path from the current folder")

    def _load(self, folder: Path | None, path: str) -> GradedProblem:
        if folder is None:
            return self.current

        def note(message: str) -> None:
            self._note(f"problem {path}: {message}")

        return GradedProblem(self._selection._replace(folder=folder), self._sandbox, note)
