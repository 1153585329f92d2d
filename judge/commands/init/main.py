"""The command line of `judge init`."""

from argparse import Namespace
from pathlib import Path

from judge.cli.parser import CommandParser
from judge.cli.shell import judge_command, path_argument
from judge.commands.init.create import create_problem
from judge.model.errors import JudgeError
from judge.model.verdict import ExitStatus
from judge.output import console
from judge.output.text import printable

_DESCRIPTION = """\
Create a new problem folder, with a small example problem that you can edit.
No existing file is overwritten."""
_EXAMPLES = """\
examples:
  judge init two-sum   create the folder two-sum/
  judge init .         use this folder"""


def parse(arguments: list[str]) -> Namespace:
    parser = CommandParser("init", "DIR", _DESCRIPTION, _EXAMPLES)
    parser.add_argument("target", type=Path, metavar="DIR", help="the new problem's folder")
    return parser.parse_args(arguments)


def run(options: Namespace) -> ExitStatus:
    if options.folder and not options.folder.is_dir():
        raise JudgeError(f"-C {options.folder}: no such folder")
    folder = (options.folder or Path()) / options.target
    files = create_problem(folder)
    shown_path = path_argument(str(folder))
    lines = [
        f"Made a problem in {printable(shown_path)}:",
        *(f"  {name}" for name in files),
        f"Judge it with: {judge_command(['-C', shown_path])}",
    ]
    console.write("\n".join(lines) + "\n")
    return ExitStatus.OK
