"""Describe one call of a compiler, for the modules that ask the compiler which files it used."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from judge.languages.building.build_folder import SourceLayout
from judge.languages.building.inputs import OwnFiles

# On macOS, the stack limit cannot be raised at run time, so the linker must set it. This is the
# largest size that the linker allows on Arm.
_MACOS_STACK_OPTION = "-Wl,-stack_size,0x20000000"


class CompilerReply(NamedTuple):
    """The result of an extra compiler command that gives information, such as `g++ -M`."""

    succeeded: bool
    stdout: str
    stderr: str


class CompilerCall(NamedTuple):
    """One build command, with the folders that it uses and a way to run related commands."""

    # The build command with its placeholders filled in, without the judge's added flags.
    arguments: tuple[str, ...]
    own_files: OwnFiles
    layout: SourceLayout
    # The folder for the files that are built.
    output: Path
    # The folder in which the compiler may write its dependency reports.
    reports: Path
    # Whether the output is run directly, and so is not a library.
    makes_executable: bool
    # Runs another command in the build's working folder, with the same limits and sandbox.
    ask: Callable[[Sequence[str]], CompilerReply]
    # The build's stdout. It is empty until the build has ended.
    stdout: str = ""
    # The options that make GCC use the judge's precompiled header, if the build uses one.
    precompiled_options: tuple[str, ...] = ()
    # False if the build reads no headers apart from those in the judge's precompiled header.
    may_read_headers: bool = True

    def full_path(self, path: str) -> str:
        """Return the absolute form of a path that the compiler printed."""
        return os.path.join(self.layout.cwd, path)

    def without_output(self) -> list[str]:
        """Return the arguments without `-o FILE`, so that reusing them cannot overwrite FILE."""
        arguments = self.arguments
        return [
            word
            for before, word in zip(("", *arguments), arguments, strict=False)
            if "-o" not in (before, word) and not _is_output_option(word, self.output)
        ]

    def stack_options(self) -> list[str]:
        """Return the linker options that give the program a large stack, if it needs them."""
        is_set = any("stack_size" in word for word in self.arguments)
        is_needed = os.uname().sysname == "Darwin" and self.makes_executable and not is_set
        return [_MACOS_STACK_OPTION] if is_needed else []


def _is_output_option(word: str, output: Path) -> bool:
    return word.startswith((f"-o{output}", f"-o={output}", f"--output={output}"))
