"""The display settings of a report, and the short names that it uses for solutions."""

import os
import re
import textwrap
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from judge.files.shown_paths import shown_path, with_shown_paths
from judge.model.result import ProblemResult, Result, SolutionResult
from judge.model.verdict import Verdict
from judge.output.grid import Cell
from judge.output.text import printable

GREEN, RED, YELLOW, MAGENTA, BOLD, DIM = "32", "1;31", "33", "1;35", "1", "2"
_MAX_COLUMNS = 12
# Stands for a space at which a line must not be wrapped. This is a noncharacter: Unicode reserves
# it for a program's internal use.
_FIXED_SPACE = "\ufdd0"
_OPTION_WITH_VALUE = r"`--[\w-]+ [^\s`]+`"
_VERDICT_COLOURS = {Verdict.AC: GREEN, Verdict.JE: MAGENTA}


class View(NamedTuple):
    """The display settings of a report."""

    # Returns the shell command that repeats one run.
    rerun: Callable[[Result], str]
    width: int = 80
    colour: bool = False
    # Whether to give each case its own row, and explain every failure.
    verbose: bool = False
    # Whether to show must-fail solutions in full like the others, instead of in one line each.
    expand_must_fail: bool = False
    # The problem folder. If this is None, paths are shown as they are.
    root: Path | None = None
    # Whether the names of solutions and problems stay whole and on one line, even if a table is
    # then wider than `width`. A script can then search for a name.
    whole_names: bool = False

    def keeping_paths(self) -> "View":
        """Return the view for a text that must stay as it is, even if it has a file's name."""
        return self._replace(root=None)

    def path(self, path: str) -> str:
        """Turn a path from the problem folder into a printable path from the current folder."""
        return printable(shown_path(path, self.root) if self.root else path)

    def paint(self, text: str, colour: str) -> str:
        """Return the text in this colour, if colour is turned on."""
        return f"\x1b[{colour}m{text}\x1b[0m" if self.colour else text

    def paint_verdict(self, text: str, verdict: Verdict) -> str:
        return self.paint(text, _VERDICT_COLOURS.get(verdict, RED))

    def paint_cell(self, cell: Cell) -> str:
        return self.paint_verdict(cell.text, cell.verdict) if cell.verdict else cell.text

    def wrap(self, text: str, first: str = "", later: str = "  ") -> str:
        """Make the text printable, and wrap it at spaces to the report's width.

        `first` is the indent of the first line, and `later` is the indent of the other lines. Paths
        from the problem folder become paths from the current folder. A path, or an option with its
        value, stays on one line so that it can be copied.
        """
        text = with_shown_paths(printable(text), self.root, _with_fixed_spaces)
        lines = textwrap.wrap(
            re.sub(_OPTION_WITH_VALUE, lambda option: _with_fixed_spaces(option[0]), text),
            self.width,
            initial_indent=first,
            subsequent_indent=later,
            break_long_words=False,
            break_on_hyphens=False,
        )
        return "\n".join(lines).replace(_FIXED_SPACE, " ")

    def labelled(
        self, label: str, colour: str, rest: str, first: str = "", later: str = "  "
    ) -> str:
        """Wrap the text `label + rest` as `wrap` does, and show the label in this colour."""
        return self.wrap(label + rest, first, later).replace(label, self.paint(label, colour), 1)

    def shows_in_full(self, solution_result: SolutionResult) -> bool:
        """Return whether the report shows this solution in its tables and explains its failures."""
        return self.expand_must_fail or solution_result.solution.expectation.must_pass

    def grid_columns(self, problem_result: ProblemResult) -> list[SolutionResult]:
        """Return the solutions that get a column in the verdict grid."""
        return [
            each
            for each in problem_result.solution_results
            if self.shows_in_full(each) and each.results
        ]

    def solution_table_rows(self, problem_result: ProblemResult) -> list[SolutionResult]:
        """Return the solutions to list in a table with one row for each solution.

        That table is used only if there are too many for the grid's columns. Otherwise return [].
        """
        listed = [each for each in problem_result.solution_results if self.shows_in_full(each)]
        return listed if len(listed) > _MAX_COLUMNS else []


def _with_fixed_spaces(text: str) -> str:
    return printable(text).replace(" ", _FIXED_SPACE)


def short_names(problem_result: ProblemResult) -> dict[str, str]:
    """Map each solution's name to a short, printable name.

    The short name is the file name without its extension if that is unique. Otherwise it is the end
    of the path.
    """
    names = [solution_result.solution.name for solution_result in problem_result.solution_results]
    stems = {name: os.path.splitext(os.path.basename(name))[0] for name in names}
    uses = Counter(stems.values())
    ambiguous = [name for name, stem in stems.items() if uses[stem] > 1]
    shared = os.path.commonpath(ambiguous) + "/" if ambiguous else ""
    short = {
        name: stem if uses[stem] == 1 else name.removeprefix(shared) for name, stem in stems.items()
    }
    uses = Counter(short.values())
    return {name: printable(each if uses[each] == 1 else name) for name, each in short.items()}
