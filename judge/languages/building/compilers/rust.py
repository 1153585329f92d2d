"""Ask rustc which files and environment variables a build used."""

import os
import re
from pathlib import Path

from judge.languages.building.compilers.call import CompilerCall
from judge.languages.building.dependencies import DependencyReport
from judge.languages.building.imports import uses_assembler_files
from judge.languages.building.inputs import Reader

# rustc does not report the crates and native libraries that these bring in.
_UNREPORTED_OPTIONS = r"@|-[LlZ]|--extern|--sysroot|(?:-C|--codegen=)?(?:link-arg|profile-use)"
_NATIVE_LIBRARY = rb"\blink\s*\(\s*(?:name|kind)\b"
# With one of these, rustup picks another compiler than the one whose version the judge knows.
_TOOLCHAIN_FILES = ("rust-toolchain", "rust-toolchain.toml")


def added_flags(call: CompilerCall) -> list[str]:
    flags = [f"-Clink-arg={option}" for option in call.stack_options()]
    if call.staged.tree:
        # A panic's message then has the file's name, and not its temporary path.
        flags.append(f"--remap-path-prefix={call.staged.folder}=")
    # The path is relative, because a comma in the temporary folder's name would end it.
    emit = f"dep-info={os.path.relpath(_report_path(call), call.staged.start)}"
    has_emit = any(word.startswith("--emit") for word in call.arguments)
    return [*flags, f"--emit={emit}" if has_emit else f"--emit=link,{emit}"]


def report(call: CompilerCall) -> DependencyReport:
    reader = Reader()
    written = reader.read(_report_path(call))
    text = os.fsdecode(written.content) if written else ""
    # After the Makefile rules, each file has an empty rule of its own.
    read = [path.replace("\\ ", " ") for path in re.findall(r"(?m)^(?!# )(.+):$", text)]
    files = [reader.read(Path(call.full_path(path))) for path in read]
    is_complete = (
        bool(files)
        and all(file and not _reads_more(file.content) for file in files)
        and not any(re.match(_UNREPORTED_OPTIONS, word) for word in call.arguments[1:])
        and not any(name in call.own for name in _TOOLCHAIN_FILES)
    )
    # A module may be a.rs or a/mod.rs, and it is an error to have both.
    others = [_other_module_file(path) for path in read[1:] if path.endswith(".rs")]
    variables = re.findall(r"(?m)^# env-dep:([^=\n]+)", text)
    return DependencyReport([*read, *others], variables=variables, is_complete=is_complete)


def _report_path(call: CompilerCall) -> Path:
    return call.reports / "dep-info"


def _reads_more(source: bytes) -> bool:
    return uses_assembler_files(source) or bool(re.search(_NATIVE_LIBRARY, source))


def _other_module_file(path: str) -> str:
    if path.endswith("/mod.rs"):
        return path.removesuffix("/mod.rs") + ".rs"
    return path.removesuffix(".rs") + "/mod.rs"
