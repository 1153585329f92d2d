"""Load the problems that submissions are graded on, and notice when one has changed."""

import os
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from judge import log
from judge.commands.grade.progress_file import ProgressFile
from judge.files.shown_paths import set_problem_folder
from judge.formats.config import Config
from judge.formats.load import Selection, load_problem
from judge.judging.file_states import files_of_programs, folders_in, state_of, was_written
from judge.judging.fingerprint import files_of, fingerprint, fingerprint_problem, programs_of
from judge.judging.session import open_session
from judge.languages.building.commands import BuildJob
from judge.languages.building.watched_files import problem_files_in_commands
from judge.model.errors import JudgeError
from judge.model.problem import Problem
from judge.model.program import Program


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
        listed = files_of_programs(problem, folders_in(problem.root), with_data=True)
        of_programs = {name: self._own_files(paths) for name, paths in listed.items()}
        files = [*files_of(problem, of_programs), *self._related_files(), *self._named_files()]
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

    def _own_files(self, paths: list[Path]) -> list[Path]:
        """Return the files that exist near the problem, unlike the system's headers."""
        top = self._loaded.root.parts[:2]
        normal = {Path(os.path.normpath(path)) for path in paths}
        return sorted(path for path in normal if path.parts[:2] == top and os.path.isfile(path))

    def _related_files(self) -> Iterator[Path]:
        """Yield the files that a checker program may read beside a case, such as 1.hint."""
        if self._loaded.has_checker_program:
            stems = {(case.input.parent, case.input.stem) for case in self._loaded.cases}
            for folder in {folder for folder, _ in stems}:
                beside = (path for path in folder.iterdir() if (folder, path.stem) in stems)
                yield from filter(Path.is_file, beside)

    def _named_files(self) -> Iterator[Path]:
        """Yield the problem's files that are named in the commands of a language."""
        problem = self._loaded
        for language in (each for each in self.languages if each.changed_keys):
            source = problem.root / "submission" / f"main{language.extensions[0]}"
            program = Program(source.name, source, language, (source,))
            job = BuildJob(program, problem, problem.limits.memory_bytes, False)
            yield from problem_files_in_commands(job)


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
        for base in self._bases:
            if os.path.exists(base / path):
                return (base / path).resolve()
        raise JudgeError("no such folder; give its path from the current folder")

    def _load(self, folder: Path | None, path: str) -> GradedProblem:
        if folder is None:
            return self.current

        def note(message: str) -> None:
            self._note(f"problem {path}: {message}")

        return GradedProblem(self._selection._replace(folder=folder), self._sandbox, note)
