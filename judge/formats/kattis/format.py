"""The rules of the Kattis format that the rest of the judge asks about."""

import os
import sys
from pathlib import Path
from tempfile import mkdtemp

from judge.files.folders import walk_files
from judge.formats.kattis.data import DATA_FOLDER
from judge.formats.kattis.expectations import SUBMISSIONS_FOLDER
from judge.formats.kattis.files import ALLOWED_NAME, PackageFiles, with_constants
from judge.formats.kattis.metadata import METADATA_NAME, Metadata
from judge.formats.kattis.programs import format_code
from judge.formats.kattis.python import missing_numpy, pypy_for
from judge.model.execution import Command
from judge.model.format import Format
from judge.model.program import BuildFailure, Language, Program
from judge.model.quantities import exact_size
from judge.model.verdict import Verdict

# If an included file has one of these names, it becomes the program's entry point.
_ENTRY_POINTS = ("__main__.py", "main.py", "Main.java", "Main.kt", "main.js", "main.rs")
_JUDGED_GROUPS = ("sample/", "secret/")


class KattisFormat(Format):
    """The rules of the Kattis format, with one package's constants and included files."""

    cases_folder = DATA_FOLDER
    solutions_folder = SUBMISSIONS_FOLDER
    accepted_folder = f"{SUBMISSIONS_FOLDER}/accepted"
    validators_location = "input_validators"
    answer_extensions = (".ans",)
    case_settings_extensions = (".yaml", ".files")
    # Other judges use the package's files without normalizing them, so an input must be valid
    # exactly as it is saved.
    validates_saved_inputs = True

    def __init__(self, files: PackageFiles, metadata: Metadata) -> None:
        self.build_limits = metadata.build_limits
        self.constants = metadata.constants
        self.language_codes = metadata.languages
        self.max_code_bytes = metadata.code_bytes
        # The folder of files to add to a solution, by the name of its language, or `default`.
        self.includes = tuple(
            (Path(name).name, files.root / name) for name in files.entries("include")
        )

    def prepare_program(self, program: Program, workspace: Path, *, is_solution: bool) -> Program:
        """Return the program with its `{{constants}}` filled in and its files from include/ added.

        Any change is made in a copy of the program, never in the package.
        """
        own = _files_of(program.path)
        folders = dict(self.includes) if is_solution else {}
        folder = folders.get(format_code(program.language)) or folders.get("default")
        included = _files_of(folder) if folder else {}
        constants = dict(self.constants)
        edited = {
            name: _fill_in_constants(path, constants) for name, path in (own | included).items()
        }
        if not (included or any(edited.values()) or _is_stdlib_shadowed(program)):
            return program

        copy = Path(mkdtemp(prefix="package-", dir=workspace))
        for name, path in (own | included).items():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).write_bytes(edited[name] or path.read_bytes())
            (copy / name).chmod(0o600 | path.stat().st_mode & 0o755)
        sources = [str(source.relative_to(program.folder)) for source in program.sources]
        added = [name for name in included if Path(name).suffix in program.language.extensions]
        names = dict.fromkeys([name for name in _ENTRY_POINTS if name in added] + sources + added)
        path = copy if included or program.path.is_dir() else copy / program.path.name
        return program._replace(path=path, sources=tuple(copy / name for name in names))

    def refusal(self, program: Program, code: str = "") -> BuildFailure | None:
        """`code` is the solution's language in submissions.yaml, if it has one."""
        if reason := self._broken_limit(program):
            return BuildFailure(Verdict.CE, reason)
        return missing_numpy(program, (code, *self.language_codes))

    def pypy_for(
        self, program: Program, languages: tuple[Language, ...], code: str = ""
    ) -> Language | None:
        return pypy_for(program, code, languages)

    def included_folders(self) -> tuple[Path, ...]:
        return tuple(folder for _, folder in self.includes)

    def data_folder(self, program: Program, command: Command) -> Path | None:
        """Return the program's own folder if it has files other than code, which it may open."""
        if program.language.family == "scripts":
            # This folder also has everything that the program's `build` script made.
            return Path(command.arguments[0]).parent
        code = (*program.language.extensions, *program.language.headers)
        files = walk_files(program.path) if program.path.is_dir() else ()
        return program.path if any(not name.endswith(code) for name in files) else None

    def is_case_file(self, path: str) -> bool:
        """Accept only the .in and .ans files of the judged groups.

        A package also keeps pictures, hints and outputs for the statement beside its cases.
        """
        name, extension = os.path.splitext(path)
        return extension in (".in", ".ans") and _is_in_judged_group(name)

    def is_sample(self, case_name: str) -> bool:
        return case_name.startswith("sample/")

    def new_case_name(self, name: str, default_group: str) -> str:
        if not name.startswith(_JUDGED_GROUPS):
            name = f"secret/{name}" if "/" in name else f"{default_group}/{name}"
        if ".files/" in name:
            raise ValueError("a NAME.files/ folder cannot contain cases")
        if not _is_in_judged_group(name):
            raise ValueError("a name in a package may have only letters, digits, `_`, `.` and `-`")
        return name

    def _broken_limit(self, program: Program) -> str | None:
        """Return why the program breaks the package's limits on language or code size, or None."""
        allowed, max_bytes = self.language_codes, self.max_code_bytes
        code = format_code(program.language)
        if allowed and not {code, f"{code}numpy", f"{code}gmp", f"{code}algs4"} & set(allowed):
            return f"is in {code}, and {METADATA_NAME} allows only {', '.join(allowed)}"
        if max_bytes and sum(map(os.path.getsize, _files_of(program.path).values())) > max_bytes:
            return f"its code is over the limit of {exact_size(max_bytes)} in {METADATA_NAME}"
        return None


def _is_in_judged_group(name: str) -> bool:
    is_well_named = all(map(ALLOWED_NAME.fullmatch, name.split("/")))
    return is_well_named and name.startswith(_JUDGED_GROUPS) and ".files/" not in name


def _files_of(path: Path) -> dict[str, Path]:
    return {name: path / name for name in walk_files(path)} if path.is_dir() else {path.name: path}


def _fill_in_constants(path: Path, constants: dict[str, str]) -> bytes | None:
    """Return the file's content with the constants filled in, or None if that changes nothing."""
    if not constants:
        return None
    text = path.read_bytes().decode(errors="surrogateescape")
    edited = with_constants(text, constants)
    return None if edited == text else edited.encode(errors="surrogateescape")


def _is_stdlib_shadowed(program: Program) -> bool:
    """Return whether a file beside a Python program has the name of a standard module.

    For example, if another submission is called random.py, `import random` would load that
    submission. The program must then run from a copy in another folder.
    """
    if program.path.is_dir() or program.language.family != "python":
        return False
    beside = (os.path.splitext(name) for name in os.listdir(program.path.parent))
    return any(extension == ".py" and stem in sys.stdlib_module_names for stem, extension in beside)
