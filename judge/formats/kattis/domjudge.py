"""Read a package's time limit from the files in which DOMjudge keeps it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from judge.files.normalize import read_settings_file
from judge.files.units import parse_duration
from judge.formats.kattis.files import PackageFiles
from judge.formats.kattis.metadata import METADATA_NAME, Metadata
from judge.model.errors import JudgeError
from judge.model.quantities import exact_duration

_INI_NAME, _TIMELIMIT_NAME = "domjudge-problem.ini", ".timelimit"
# DOMjudge reads this file with PHP. Unlike configparser, PHP needs no section header and ignores
# indentation.
_INI_SETTING = re.compile(r"\s*timelimit\s*=([^;#]*)", re.IGNORECASE)


class _StatedLimit(NamedTuple):
    file: str
    seconds: float


def with_domjudge_time_limit(
    metadata: Metadata, files: PackageFiles, note: Callable[[str], None]
) -> Metadata:
    """Use the first time limit that is set in problem.yaml, domjudge-problem.ini or .timelimit."""
    stated = (
        [] if metadata.time_limit_rule else [_StatedLimit(METADATA_NAME, metadata.limits.time_s)]
    )
    for file, line, text in _settings(files):
        try:
            stated.append(_StatedLimit(file, parse_duration(text)))
        except ValueError as error:
            message = f"{file}:{line}: {error}"
            if not stated:
                raise JudgeError(message) from None
            note(f"ignored, because {stated[0].file} gives the time limit: {message}")
    if not stated:
        return metadata
    used, *others = stated
    differing = [
        f"{exact_duration(each.seconds)} in {each.file}"
        for each in others
        if each.seconds != used.seconds
    ]
    if differing or used.file != METADATA_NAME:
        ignored = f", and not the {' or the '.join(differing)}" if differing else ""
        note(f"the time limit is {exact_duration(used.seconds)}, from {used.file}{ignored}")
    return metadata._replace(
        limits=metadata.limits._replace(time_s=used.seconds), time_limit_rule=None
    )


def _settings(files: PackageFiles) -> Iterator[tuple[str, int, str]]:
    """Yield the file, the line number and the text of the time limit in each file that has one."""

    def lines_of(name: str) -> list[str]:
        return read_settings_file(files.root / name, name, errors="replace").split("\n")

    if files.exists(_INI_NAME):
        matches = enumerate(map(_INI_SETTING.match, lines_of(_INI_NAME)), start=1)
        values = [(line, match[1].strip().strip("\"'")) for line, match in matches if match]
        # As in PHP, a later line replaces an earlier one.
        if values and values[-1][1]:
            yield _INI_NAME, *values[-1]
    if files.exists(_TIMELIMIT_NAME):
        lines = enumerate(lines_of(_TIMELIMIT_NAME), start=1)
        values = [(line, text.strip()) for line, text in lines if text.strip()]
        if values:
            yield _TIMELIMIT_NAME, values[0][0], " ".join(text for _, text in values)
