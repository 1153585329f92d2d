"""Decide which debug builds can be used, and tell the user about them and about their warnings."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from judge.files.shown_paths import shown_path
from judge.languages.building.commands import BINARY_NAME, WARNINGS_NAME
from judge.languages.user_files import UserFiles
from judge.languages.variants import debug_variant, failure_reason, lacks_sanitizers
from judge.model.execution import Command
from judge.model.problem import QuotingNote
from judge.model.program import Build, BuildFailure, Program
from judge.model.quantities import count, short_list

_MAX_WARNINGS = 10
_MAX_LINES_PER_WARNING = 8
_POSITION = r"(.+?)(:\d+(?::\d+)?: (?:warning|note): .*)"
# Correct contest code is full of these warnings. Their flags also find real mistakes, such as
# `a & 1 == 0`, or exist only for C++, so they are not turned off in languages.yaml.
_NOISE = (
    r"parentheses around .[-+]. inside .(?:>>|<<)"
    r"|operator .(?:>>|<<). has lower precedence than .[-+]"
    r"|&&. within .\|\||\[-Wreorder"
)


class DebugBuilds(NamedTuple):
    """Prepares the debug builds of a session's solutions."""

    root: Path
    workspace: Path
    note: Callable[[str], None]
    # Builds solutions, and returns the builds in the same order.
    build: Callable[[Sequence[Program]], list[Build]]

    def variants(self, programs: Sequence[Program]) -> list[Program]:
        """Return the debug versions of those programs that have one."""
        variants = {each.name: debug_variant(each) for each in programs}
        if usual := [name for name, variant in variants.items() if not variant]:
            self.note(
                f"--debug changes nothing for {short_list(usual)}; it needs GCC, clang, rustc or "
                "Java, started directly"
            )
        return list(filter(None, variants.values()))

    def usable(self, program: Program, debug: Build, normal: Build) -> Build:
        """Return the build to judge, and show its warnings. `program` is the normal version."""
        if isinstance(normal, BuildFailure):
            return normal
        if isinstance(debug, BuildFailure) and lacks_sanitizers(debug):
            plain = debug_variant(program, sanitizers=False)
            assert plain
            (debug,) = self.build([plain])
            self.note(
                f"the debug build of {program.name} has no sanitizers, because they are not "
                "installed for its compiler; it may miss undefined behaviour"
            )
        if isinstance(debug, BuildFailure):
            return debug._replace(message=f"only the debug build fails: {failure_reason(debug)}")
        self._show_warnings(program, debug)
        return debug

    def _show_warnings(self, program: Program, build: Command) -> None:
        binaries = (Path(each) for each in build.arguments if each.endswith(os.sep + BINARY_NAME))
        paths = [each.with_name(WARNINGS_NAME) for each in binaries]
        if not (paths and paths[-1].is_file()):
            return
        files = UserFiles(program, self.workspace)
        warnings = self._warnings(paths[-1].read_text("utf-8", "surrogateescape"), files)
        if warnings:
            title = f"the compiler has {count(len(warnings), 'warning')} for {program.name}"
            if len(warnings) > _MAX_WARNINGS:
                title += f"; these are the first {_MAX_WARNINGS}"
            shown = (each[:_MAX_LINES_PER_WARNING] for each in warnings[:_MAX_WARNINGS])
            self.note(QuotingNote(f"{title}:", [line for each in shown for line in each]))

    def _warnings(self, output: str, files: UserFiles) -> list[list[str]]:
        """Return the lines of each warning about the user's code, as they are to be shown."""
        warnings: list[list[str]] = []
        is_kept = False
        for line in output.splitlines():
            position = re.fullmatch(_POSITION, line)
            name = position and files.name_of(position[1])
            if position and ": warning: " in position[2]:
                if is_kept := bool(name) and not re.search(_NOISE, line):
                    warnings.append([])
            elif not (name or re.match(r"\s", line)):
                # This line starts something else, such as "In function ...".
                is_kept = False
            if is_kept:
                renamed = position and name and shown_path(name, self.root) + position[2]
                warnings[-1].append(renamed or line)
        return warnings
