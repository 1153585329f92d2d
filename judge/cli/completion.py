"""Tell a shell which words can complete a command line, when the user presses Tab.

The script that `judge completion` prints starts the judge with the command line in environment
variables. The argcomplete library reads them, and finds the options and their choices in the
command's parser. This module chooses that parser, and lists the files, solutions and cases.
"""

import os
import re
import sys
from argparse import Action, ArgumentParser
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from types import ModuleType

from judge import log
from judge.checkers.names import CHECKER_NAMES
from judge.files.folders import is_junk, natural_key
from judge.formats.config import Config
from judge.formats.load import Selection, load_problem, nearest_problem
from judge.languages.table import BUILT_IN, language_of
from judge.model.errors import JudgeError
from judge.model.problem import Problem


def complete(
    commands: Mapping[str, str],
    default: str,
    value_options: Collection[str],
    import_command: Callable[[str], ModuleType],
) -> None:
    """Send the completions to the shell, and exit.

    `commands` maps each command's name to its summary, and `default` is the command of a line that
    names none. A word that follows one of `value_options` is a value, and never a command.
    `import_command` returns the module of the command with a given name.
    """
    import argcomplete

    words = argcomplete.split_line(os.environ["COMP_LINE"], int(os.environ["COMP_POINT"]))[3]
    arguments = [
        (index, word)
        for index, (before, word) in enumerate(pairwise(words), start=1)
        if before not in value_options and not word.startswith("-")
    ]
    index, name = next((each for each in arguments if each[1] in commands), (0, default))
    parser: ArgumentParser = import_command(name).build_parser()
    if len(words) == 1:
        parser.add_argument("--version", action="store_true", help="print the version")
    values = _Values(_folder_option(words), [word for _, word in arguments])

    def completer(prefix: str, action: Action, **_: object) -> dict[str, str]:
        if action.option_strings or index:
            return dict.fromkeys(values.of(action, prefix), "")
        if words[1:] == ["help"]:
            return dict(commands)
        # Without a command, a solution must be given by its path.
        sources = dict.fromkeys(values.sources(prefix), "")
        return sources if arguments else {**commands, **sources}

    for action in parser._actions:
        if not action.choices:
            action.completer = completer  # type: ignore[attr-defined]
    # argcomplete gives the parser only the words from this position on.
    os.environ["_ARGCOMPLETE"] = str(_first_word_to_parse(parser, words, index))
    argcomplete.autocomplete(parser, always_complete_options=False, exit_method=sys.exit)


def _first_word_to_parse(parser: ArgumentParser, words: list[str], command_index: int) -> int:
    """Return the position of the first word that the command's parser needs to see.

    That is usually the word after the command. But argcomplete thinks that an option ends a list
    of solutions, and would offer none after `A.cpp --fast`. So for such a list, start at the last
    option.
    """
    positions = [command_index + 1]
    if any(action.nargs in ("*", "+") for action in parser._actions):
        positions += (index for index, word in enumerate(words) if word.startswith("-"))
    return max(positions)


def _folder_option(words: list[str]) -> Path | None:
    """Return the value of the option -C, which may come before the command."""
    for word, after in pairwise([*words, ""]):
        if word.startswith("-C") and (value := word.removeprefix("-C") or after):
            return Path(os.path.expanduser(value))
    return None


class _Values:
    """Lists the possible values of arguments, for a command that works in `folder`."""

    def __init__(self, folder: Path | None, arguments: list[str]) -> None:
        """`arguments` are the words typed so far, without the options."""
        self._folder = folder
        self._arguments = [os.path.expanduser(word) for word in arguments]

    def of(self, action: Action, prefix: str) -> list[str]:
        """Return the values for an argument. Its placeholder in `--help` tells what it takes."""
        if action.dest in ("solutions", "file"):
            return [*self._solution_names(), *self.sources(prefix)]
        if action.dest == "case":
            # Outside a problem folder, the cases depend on which source files are judged.
            folder = self._folder or Path()
            problem = self._problem(tuple(w for w in self._arguments if os.path.isfile(folder / w)))
            return [case.name for case in problem.cases] if problem else []
        if action.metavar == "DIR":
            return self._paths(prefix, lambda _: False)
        if action.metavar == "FILE" and not action.option_strings:
            return self.sources(prefix)
        if action.metavar in ("FILE", "PATH"):
            return self._paths(prefix, lambda _: True)
        # The parser cannot list the checkers as `choices`, because `float=` takes any number.
        return re.split(", | or ", CHECKER_NAMES) if action.dest == "checker" else []

    def sources(self, prefix: str) -> list[str]:
        """Return the source files and the folders whose paths start with `prefix`."""
        languages = BUILT_IN
        with log.ignoring("cannot read the settings", JudgeError, OSError):
            languages = Config(nearest_problem(self._folder) or self._folder or Path()).languages
        return self._paths(prefix, lambda path: bool(language_of(path, languages)))

    def _paths(self, prefix: str, is_wanted: Callable[[Path], bool]) -> list[str]:
        """Return the folders and the wanted files whose paths start with `prefix`."""
        typed_folder, slash, start = prefix.rpartition("/")
        folder = (self._folder or Path()) / os.path.expanduser(typed_folder + slash)
        paths = []
        with log.ignoring(f"cannot list {folder}", OSError):
            for name in sorted(os.listdir(folder), key=natural_key):
                # A line break in a name would look like the end of a completion.
                if not (name.startswith(start) and name.isprintable()):
                    continue
                if is_junk(name) and not start.startswith("."):
                    continue
                if os.path.isdir(folder / name):
                    paths.append(f"{typed_folder}{slash}{name}/")
                elif is_wanted(folder / name):
                    paths.append(f"{typed_folder}{slash}{name}")
        return paths

    def _solution_names(self) -> Iterator[str]:
        """Yield each name, such as `fast`, that only one of the problem's solutions has."""
        problem = self._problem(())
        names = Counter(each.path.stem for each in problem.solutions) if problem else {}
        return (name for name, number in names.items() if number == 1)

    def _problem(self, solutions: tuple[str, ...]) -> Problem | None:
        selection = Selection(self._folder, solutions, unfinished=True, solutions_optional=True)
        with log.ignoring("cannot read the problem", JudgeError, OSError):
            return load_problem(selection, lambda _: None)
        return None
