"""One call of a compiler, as the modules that ask about it see it."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from judge.languages.building.build_folder import Staged
from judge.languages.building.inputs import OwnFiles

# macOS cannot raise a stack's limit at run time, and its linker allows at most this on Arm.
_MACOS_STACK_OPTION = "-Wl,-stack_size,0x20000000"


class CompilerReply(NamedTuple):
    succeeded: bool
    stdout: str
    stderr: str


class CompilerCall(NamedTuple):
    # The build command with its placeholders filled in, without the judge's added flags.
    arguments: tuple[str, ...]
    own: OwnFiles
    staged: Staged
    output: Path
    # Where the compiler may write its reports.
    reports: Path
    # Whether the output is started directly, and so is not a library.
    makes_executable: bool
    # Runs another command where the build ran, with the same limits and sandbox.
    ask: Callable[[Sequence[str]], CompilerReply]
    # What the build printed, once it has ended.
    stdout: str = ""

    def full_path(self, path: str) -> str:
        """Return the absolute form of a path that the compiler printed."""
        return os.path.join(self.staged.start, path)

    def without_output(self) -> list[str]:
        """Return the arguments without `-o FILE`, for a question that must not write there."""
        arguments = self.arguments
        return [
            word
            for before, word in zip(("", *arguments), arguments, strict=False)
            if "-o" not in (before, word) and not _is_output_option(word, self.output)
        ]

    def stack_options(self) -> list[str]:
        """Return the linker options that give the program a large stack, where it needs any."""
        is_set = any("stack_size" in word for word in self.arguments)
        is_needed = os.uname().sysname == "Darwin" and self.makes_executable and not is_set
        return [_MACOS_STACK_OPTION] if is_needed else []


def _is_output_option(word: str, output: Path) -> bool:
    return word.startswith((f"-o{output}", f"-o={output}", f"--output={output}"))
