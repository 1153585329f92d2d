"""Ask rustc which files and environment variables a build used."""

import os
import re
from pathlib import Path

from judge.languages.building.compilers.call import CompilerCall
from judge.languages.building.dependencies import DependencyReport
from judge.languages.building.imports import uses_assembler_files
from judge.languages.building.inputs import LimitedReader

# rustc does not report the crates and native libraries that these options add.
_UNREPORTED_OPTIONS = r"@|-[LlZ]|--extern|--sysroot|(?:-C|--codegen=)?(?:link-arg|profile-use)"
_NATIVE_LIBRARY = rb"\blink\s*\(\s*(?:name|kind)\b"
# If the program has one of these files, rustup may pick a different compiler from the one whose
# version is in the cache key.
_TOOLCHAIN_FILES = ("rust-toolchain", "rust-toolchain.toml")


def added_flags(call: CompilerCall) -> list[str]:
    flags = [f"-Clink-arg={option}" for option in call.stack_options()]
    if call.layout.tree:
        # This makes a panic message show the file's name instead of its temporary path.
        flags.append(f"--remap-path-prefix={call.layout.folder}=")
    # The path is relative, because --emit would split it at a comma in the temporary folder's name.
    emit = f"dep-info={os.path.relpath(_report_path(call), call.layout.cwd)}"
    has_emit = any(word.startswith("--emit") for word in call.arguments)
    return [*flags, f"--emit={emit}" if has_emit else f"--emit=link,{emit}"]


def report(call: CompilerCall) -> DependencyReport:
    """Return the files and environment variables that the build used.

    rustc listed them in a file during the build, because of the option `--emit=dep-info`.
    """
    reader = LimitedReader()
    written = reader.read(_report_path(call))
    text = os.fsdecode(written.content) if written else ""
    # The file has Makefile rules. At its end, each file that was read has a line `PATH:`.
    read = [path.replace("\\ ", " ") for path in re.findall(r"(?m)^(?!# )(.+):$", text)]
    files = [reader.read(Path(call.full_path(path))) for path in read]
    is_complete = (
        bool(files)
        and all(file and not _uses_unreported_files(file.content) for file in files)
        and not any(re.match(_UNREPORTED_OPTIONS, word) for word in call.arguments[1:])
        and not any(name in call.own_files for name in _TOOLCHAIN_FILES)
    )
    # A module may be in a.rs or in a/mod.rs. Having both is an error, so the build also depends on
    # the other file being absent.
    others = [_other_module_file(path) for path in read[1:] if path.endswith(".rs")]
    variables = re.findall(r"(?m)^# env-dep:([^=\n]+)", text)
    return DependencyReport([*read, *others], variables=variables, is_complete=is_complete)


def _report_path(call: CompilerCall) -> Path:
    return call.reports / "dep-info"


def _uses_unreported_files(source: bytes) -> bool:
    return uses_assembler_files(source) or bool(re.search(_NATIVE_LIBRARY, source))


def _other_module_file(path: str) -> str:
    if path.endswith("/mod.rs"):
        return path.removesuffix("/mod.rs") + ".rs"
    return path.removesuffix(".rs") + "/mod.rs"
