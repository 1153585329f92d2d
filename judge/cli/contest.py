"""Run a command on each problem of a contest, and end with one summary."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Generic

from judge.cli.shared_options import view
from judge.cli.shell import judge_command, option, path_argument
from judge.cli.signals import InterruptDelay
from judge.files.shown_paths import set_problem_folder, with_shown_paths
from judge.formats.contest import Contest, ContestProblem
from judge.model.errors import JudgeError
from judge.model.quantities import short_list
from judge.model.verdict import ExitStatus
from judge.output import console
from judge.output.contest import ContestReport, ContestSummary, Outcome, ProblemRow

# The options that make sense for one problem only, by their names in the parsed options.
_FOR_ONE_PROBLEM = ("watch", "cases_from", "spec")


class ContestCommand(Generic[Outcome]):
    """Runs a command on a whole contest. A subclass says what to do with one problem."""

    # The headers of the command's own columns in the summary.
    columns: tuple[str, ...]

    def __init__(
        self, options: Namespace, contest: Contest, report: ContestReport[Outcome]
    ) -> None:
        self._options = options
        self._contest = contest
        self._report = report
        self._folder: Path = options.folder or Path()
        # An error that ends the whole command must give the JSON object of a contest too.
        options.empty_json = options.empty_json | {"problems": []}
        self._refuse_options()

    def options_for(self, problem: ContestProblem) -> Namespace:
        """Return the options that the user would give to work on this problem alone."""
        solutions = [problem.source] if problem.source else []
        changes = {"folder": self._folder / problem.name, "solutions": solutions}
        return Namespace(**vars(self._options) | changes)

    def work(self, options: Namespace, interrupt_delay: InterruptDelay) -> Outcome:
        """Do the command's work on one problem, and print no report.

        It may begin `interrupt_delay` when the results are complete.
        """
        raise NotImplementedError

    def row(self, folder: str, outcome: Outcome) -> ProblemRow:
        """Return the problem's row in the summary, with paths from the problem folder."""
        raise NotImplementedError

    def run(self) -> ContestSummary:
        """Work on every problem and print the report, even after an error or an interrupt.

        Interrupts are still delayed when this returns.
        """
        problems = self._contest.problems
        rows: list[ProblemRow] = []
        self._note_skipped()
        interrupt_delay = InterruptDelay()
        interrupt_delay.begin()
        for number, problem in enumerate(problems, 1):
            options = self.options_for(problem)
            is_interrupted = any(row.status is ExitStatus.INTERRUPTED for row in rows[-1:])
            if is_interrupted or interrupt_delay.signalled:
                row = self._without_results(problem, options, KeyboardInterrupt())
                rows.append(row._replace(was_started=False))
                continue
            self._report.start(f"{problem.name} ({number} of {len(problems)})", view(options))
            with console.notes_about(options.folder):
                rows.append(self._run_one(problem, options, interrupt_delay))
        set_problem_folder(self._folder)
        summary = ContestSummary(self.columns, rows)
        self._report.finish(summary, view(self._options).keeping_paths())
        return summary

    def _run_one(
        self, problem: ContestProblem, options: Namespace, interrupt_delay: InterruptDelay
    ) -> ProblemRow:
        """Work on one problem and report it. Only the work can be interrupted."""
        # Until the problem is found, a message must not get the paths of the previous problem.
        set_problem_folder(self._folder if problem.error else options.folder)
        try:
            try:
                interrupt_delay.end()
                if problem.error:
                    raise JudgeError(problem.error)
                outcome = self.work(options, interrupt_delay)
            finally:
                interrupt_delay.begin()
        except (Exception, KeyboardInterrupt) as error:
            return self._without_results(problem, options, error)
        problem_view = view(options)
        self._report.add(problem.name, outcome, problem_view)
        row = self.row(problem.name, outcome)
        return row._replace(reason=with_shown_paths(row.reason, problem_view.root))

    def _without_results(
        self, problem: ContestProblem, options: Namespace, error: BaseException
    ) -> ProblemRow:
        """Report the error or the interrupt that leaves a problem with no results."""
        status, message, reason = ExitStatus.INTERRUPTED, "interrupted", ""
        if not isinstance(error, KeyboardInterrupt):
            if not isinstance(error, JudgeError | OSError):
                # Even a problem that causes a crash of the judge must not stop the others.
                sys.excepthook(type(error), error, error.__traceback__)
                error = JudgeError("this is a bug in judge; please report it")
            status, message = ExitStatus.ERROR, console.report_error(error)
            reason = with_shown_paths(message, view(options).root)
        if options.page:
            options.page.write_failure(error, message)
        self._report.add_error(problem.name, status, message)
        return ProblemRow(problem.name, status, reason=reason)

    def _refuse_options(self) -> None:
        for name in _FOR_ONE_PROBLEM:
            if value := vars(self._options).get(name):
                flag = "--" + name.replace("_", "-")
                problem = next(each for each in self._contest.problems if not each.error)
                words = [problem.source] if problem.source else []
                words += [flag] if value is True else option(flag, str(value))
                raise JudgeError(
                    f"{flag} works on one problem, and this is a folder of problems; choose one "
                    f"with -C, as in `{self._command(problem.name, *words)}`"
                )

    def _note_skipped(self) -> None:
        contest = self._contest

        def listed(names: list[str], end: str = "") -> str:
            return short_list([f"{self._folder / name}{end}" for name in names], 10)

        if folders := contest.other_folders:
            console.note(f"skipped, because there is no problem in it: {listed(folders, '/')}")
        if folders := contest.nested:
            console.note(
                f"skipped, because its problems are one level deeper: {listed(folders, '/')}; "
                f"run `{self._command(folders[0])}` too"
            )
        if zips := contest.unpacked_zips:
            console.note(f"skipped, because a problem folder has the same name: {listed(zips)}")
        if files := contest.loose_files:
            command = judge_command([path_argument(str(self._folder / files[0]))])
            console.note(f"not judged: {listed(files)}; name a file to judge it: `{command}`")

    def _command(self, name: str, *arguments: str) -> str:
        """Return this command for the subfolder or the zip with this name."""
        folder = option("-C", str(self._folder / name))
        return judge_command([self._options.command_name, *folder, *arguments])
