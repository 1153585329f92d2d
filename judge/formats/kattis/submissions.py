"""Find a package's submissions."""

from collections.abc import Callable
from pathlib import Path

from judge.formats.kattis.expectations import SUBMISSIONS_FOLDER, SubmissionRules
from judge.formats.kattis.files import PackageFiles
from judge.formats.kattis.format import KattisFormat
from judge.formats.kattis.metadata import Metadata, Version
from judge.formats.kattis.programs import is_program, read_package_program
from judge.formats.selection import Selection
from judge.formats.solutions import resolve_solution, skipped_paths, unreadable_solution
from judge.model.errors import JudgeError
from judge.model.expectation import MUST_PASS, Expectation, Rule
from judge.model.problem import SkippedPath, Solution
from judge.model.program import Language, Program
from judge.model.quantities import short_list

_ANY_VERDICT = Expectation((Rule(),))
_NO_PROGRAM = "is not a program, but a document, a header or a compiler's output"
_MISNAMED = "has a name that the format does not allow; use only letters, digits, `_`, `.` and `-`"


class Submissions:
    """The submissions of a package.

    `all` maps each name to its submission. The submissions that must pass come first. `skipped`
    has everything else in submissions/, except its settings file.
    """

    def __init__(
        self,
        files: PackageFiles,
        metadata: Metadata,
        rules: SubmissionRules,
        languages: tuple[Language, ...],
    ) -> None:
        self._root = files.root
        self._metadata = metadata
        self._format = KattisFormat(files, metadata)
        self._rules = rules
        self._languages = languages
        self._skipped: list[str] = []
        names: list[str] = []
        reasons: dict[str, str] = {}
        misplaced = f"is not in one of these folders: {', '.join(rules.folders)}"
        for folder in files.enabled_entries(SUBMISSIONS_FOLDER):
            judged = metadata.version is not Version.LEGACY or Path(folder).name in rules.folders
            if not files.is_folder(folder):
                found = is_program(self._root / folder, languages)
                self._skipped += [folder] * found
                reasons[folder] = misplaced if found else _NO_PROGRAM
            elif not judged:
                self._skipped.append(folder + "/")
                reasons[folder] = f"is not one of these folders: {', '.join(rules.folders)}"
            else:
                for name in files.enabled_entries(folder):
                    found = is_program(self._root / name, languages)
                    (names if found else self._skipped).append(name)
                    reasons |= {} if found else {name: _NO_PROGRAM}
        reasons |= dict.fromkeys(files.misnamed, _MISNAMED)
        reasons |= dict.fromkeys(files.disabled, "has a name that ends in .disabled or .template")
        reasons.pop(f"{SUBMISSIONS_FOLDER}/submissions.yaml", None)
        self.skipped: tuple[SkippedPath, ...] = tuple(
            each
            for each in skipped_paths(reasons)
            if each.path.startswith(f"{SUBMISSIONS_FOLDER}/")
        )
        in_order = sorted(map(self._read, names), key=lambda each: not each.expectation.must_pass)
        self.all = {solution.name: solution for solution in in_order}

    def select(self, selection: Selection, note: Callable[[str], None]) -> tuple[Solution, ...]:
        """Return the submissions that the selection names, or all of them if it names none.

        The user may also name a file from elsewhere. That file is expected to pass every case.
        """
        wanted, known = selection.solutions, list(self.all)
        if not wanted:
            self._report_unjudged(note)
            return tuple(self.all.values())
        bases = (*selection.bases(self._root), self._root / SUBMISSIONS_FOLDER)
        names = (
            n for each in wanted for n in resolve_solution(each, self._root, bases, known, known)
        )
        return tuple(
            self.all.get(name) or self._solution(self._program(name), MUST_PASS)
            for name in dict.fromkeys(names)
        )

    def _report_unjudged(self, note: Callable[[str], None]) -> None:
        if self._skipped:
            folders = ", ".join(self._rules.folders)
            skipped = short_list(self._skipped, 10)
            note(f"not judged: {skipped}; put each submission in one of: {folders}")
        self._rules.report_unused(list(self.all), note)
        if names := [name for name, each in self.all.items() if each.expectation == _ANY_VERDICT]:
            note(f"no rule from a folder or from submissions.yaml applies to {short_list(names)}")

    def _read(self, name: str) -> Solution:
        settings = self._rules.settings_for(name)
        rules, code, entry = settings.rules, settings.language, settings.entry
        expectation = Expectation(rules or _ANY_VERDICT.rules, settings.score_rules)
        try:
            return self._solution(self._program(name, code, entry), expectation, code)
        except JudgeError as error:
            return unreadable_solution(name, self._root, expectation, error.reason_for(name))

    def _program(self, name: str, code: str = "", entry: str = "") -> Program:
        version = self._metadata.version
        return read_package_program(name, self._root, self._languages, version, code, entry)

    def _solution(self, program: Program, expectation: Expectation, code: str = "") -> Solution:
        load_failure = self._format.refusal(program, code)
        pypy = None if load_failure else self._format.pypy_for(program, self._languages, code)
        return Solution(program, expectation, load_failure, pypy)
