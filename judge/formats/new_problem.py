"""Make new problem folders in the judge's own format, for `judge init` and `judge listen`."""

import os
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import yaml

from judge.files.atomic_write import delay_interrupts, make_folders, write_new_file
from judge.formats.cases import CASES_FOLDER
from judge.formats.config import CONFIG_NAME
from judge.formats.solutions import SOLUTIONS_FOLDER
from judge.formats.user_settings import UserSettings
from judge.languages.building.jvm import java_file_name
from judge.languages.table import language_of
from judge.model.errors import JudgeError
from judge.model.execution import ONLINE_JUDGE_LIMITS, Limits
from judge.model.file_io import STANDARD_STREAMS, FileIO
from judge.model.quantities import exact_duration, exact_size, short_list

# The content of each file, by its path in the problem folder. None stands for an empty folder.
Files = Mapping[str, bytes | None]


class Template(NamedTuple):
    """The text that a new solution starts with, and the extension of its language."""

    extension: str
    source: bytes

    def solution_path(self, folder_name: str) -> str:
        """Return the path of the new solution in a problem folder with this name.

        The file is named after the folder, so that the tabs of an editor show which problem each
        solution belongs to.
        """
        if self.extension.lower() == ".java":
            return f"{SOLUTIONS_FOLDER}/{java_file_name('Main.java', self.source)}"
        # A file such as heapq.py would be imported in place of Python's own module.
        hides_module = self.extension.startswith(".py") and folder_name in sys.stdlib_module_names
        is_plain = folder_name.isascii() and folder_name.replace("-", "").isalnum()
        is_usable = is_plain and not hides_module and folder_name[0] != "-"
        return f"{SOLUTIONS_FOLDER}/{folder_name[:100] if is_usable else 'main'}{self.extension}"


DEFAULT_TEMPLATE = Template(
    ".cpp",
    b"""\
#include <bits/stdc++.h>
using namespace std;

int main() {
    ios::sync_with_stdio(false);
    cin.tie(nullptr);

}
""",
)


def read_template() -> Template:
    """Return the template that the user's settings name, or else the default C++ template."""
    settings = UserSettings()
    if not (path := settings.template()):
        return DEFAULT_TEMPLATE
    if not language_of(path, settings.languages_without_judge_yaml()):
        raise JudgeError(
            f"{path}: no language has the extension of this template; "
            "give it a name such as template.cpp"
        )
    return Template(path.suffix, path.read_bytes())


def settings_text(
    limits: Limits = ONLINE_JUDGE_LIMITS,
    file_io: FileIO = STANDARD_STREAMS,
    name: str = "",
    comments: Sequence[str] = (),
) -> bytes:
    """Return a judge.yaml for a problem from an online judge. Each comment must be one line."""
    settings = {"name": name} if name else {}
    settings["time_limit"] = exact_duration(limits.time_s)
    settings["memory_limit"] = exact_size(limits.memory_bytes)
    settings["checker"] = "tokens"
    lines = [f"# {comment}\n" for comment in comments]
    lines += [f"{key}: {_as_yaml(value)}\n" for key, value in settings.items()]
    if file_io.uses_files:
        lines.append(f"file_io: [{_as_yaml(*file_io.names)}]\n")
    return "".join(lines).encode()


def _as_yaml(*values: str) -> str:
    """Return the values on one line with commas between them, and with quotes where needed."""
    text = yaml.safe_dump(values, default_flow_style=True, allow_unicode=True, width=sys.maxsize)
    return text.strip()[1:-1]


def bare_problem(folder_name: str, template: Template) -> Files:
    """Return the files of a problem that has one new solution and no cases."""
    solution = template.solution_path(folder_name)
    return {CASES_FOLDER: None, solution: template.source, CONFIG_NAME: settings_text()}


def create_problems(problems: Mapping[Path, Files]) -> None:
    """Write the files of each problem into its folder, which may already exist.

    No file is overwritten. If one problem cannot be written, none is.
    """
    for folder, files in problems.items():
        _require_free(folder, files)
    with delay_interrupts(), ExitStack() as undo:
        for folder, files in problems.items():
            if folder.is_dir():
                _write_files(folder, files, undo)
            else:
                _write_new_folder(folder, files, undo)
        undo.pop_all()


def _require_free(folder: Path, files: Files) -> None:
    """Raise JudgeError if an existing file is in the way of the new ones."""
    names = [name for name, content in files.items() if content is not None]
    folders = {parent for name in files for parent in (folder / name).parents}
    folders.update(folder / name for name in files if name not in names)
    for path in sorted(folders):
        if os.path.lexists(path) and not path.is_dir():
            raise JudgeError(f"{path} is not a folder; choose another place for the problem")
    if existing := [name for name in names if os.path.lexists(folder / name)]:
        raise JudgeError(f"{folder} already has {short_list(existing)}; choose another folder")


def _write_new_folder(folder: Path, files: Files, undo: ExitStack) -> None:
    """Write the folder under a temporary name and then rename it, so it is never half written."""
    make_folders(folder.parent, undo)
    try:
        with tempfile.TemporaryDirectory(prefix=".saving-", dir=folder.parent) as temporary:
            # Only its owner can open a temporary folder. A subfolder gets the usual permissions.
            unfinished = Path(temporary, "problem")
            _write_files(unfinished, files, ExitStack())
            unfinished.rename(folder)
    except OSError as error:
        raise JudgeError(f"cannot create {folder}: {error.strerror}") from None
    undo.callback(shutil.rmtree, folder, ignore_errors=True)


def _write_files(folder: Path, files: Files, undo: ExitStack) -> None:
    for name, content in files.items():
        path = folder / name
        make_folders(path if content is None else path.parent, undo)
        if content is not None:
            write_new_file(path, [content])
            undo.callback(path.unlink, missing_ok=True)
