"""The files that a solution reads and writes in place of stdin and stdout, as at USACO."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

_MAX_NAME_BYTES = 255
_STREAM_NAMES = ("-", "stdin", "stdout")
_ADVICE = "write `sum` for sum.in and sum.out, or both names, such as `input.txt,output.txt`"


class FileIO(NamedTuple):
    """The names of the input file and the output file. None means the standard stream."""

    input: str | None = None
    output: str | None = None

    @property
    def uses_files(self) -> bool:
        return self != STANDARD_STREAMS

    @property
    def names(self) -> tuple[str, str]:
        """Both names, with `stdin` or `stdout` for a side that is not a file."""
        return self.input or "stdin", self.output or "stdout"

    @property
    def option_value(self) -> str:
        """The shortest value of --file-io that selects these files."""
        stem = (self.input or "").removesuffix(".in")
        is_plain = re.fullmatch(r"[\w+-]+", stem) and stem not in _STREAM_NAMES
        if is_plain and self == (f"{stem}.in", f"{stem}.out"):
            return stem
        return ",".join(self.names)


STANDARD_STREAMS = FileIO()


def parse_file_io(text: str) -> FileIO:
    """Parse `sum` or `input.txt,output.txt`. Raise ValueError, with advice, for anything else."""
    if "," in text:
        return file_io_of(text.split(","))
    stem = text.strip()
    _check_name(stem)
    # With a dot, the user probably gave one file's whole name, and does not mean sum.in.in.
    if "." in stem:
        raise ValueError(f"`{stem}` names only one file; {_ADVICE}")
    if stem in _STREAM_NAMES:
        raise ValueError(f"`{stem}` names only one side; write both, such as `stdin,output.txt`")
    return file_io_of((f"{stem}.in", f"{stem}.out"))


def file_io_of(names: Sequence[str]) -> FileIO:
    """Check the names of the input and the output. Raise ValueError, with advice, if one is bad.

    `stdin`, `stdout` or `-` in place of a name means the standard stream.
    """
    if len(names) != 2:
        raise ValueError(f"expected 2 names, but found {len(names)}; {_ADVICE}")
    input_name, output_name = (name.strip() for name in names)
    if input_name == "stdout" or output_name == "stdin":
        raise ValueError("the names are in the wrong order; write the input first")
    _check_name(input_name)
    _check_name(output_name)
    # Letter case is ignored, because the usual file system of macOS ignores it.
    if input_name != "-" and input_name.casefold() == output_name.casefold():
        raise ValueError(f"the input and the output are both `{input_name}`; use two names")
    return FileIO(
        None if input_name in ("-", "stdin") else input_name,
        None if output_name in ("-", "stdout") else output_name,
    )


def _check_name(name: str) -> None:
    """Raise ValueError unless `name` can be the name of a file in a run's working folder."""
    if not name:
        raise ValueError(f"a name is empty; {_ADVICE}")
    if "/" in name or "\\" in name or name in (".", ".."):
        raise ValueError(
            f"`{name}` is a path; write only the file's name, "
            "because the files are in the solution's working folder"
        )
    if "," in name or not name.isprintable():
        raise ValueError(f"`{name}` has a comma or an invisible character; remove it")
    if len(os.fsencode(name)) > _MAX_NAME_BYTES:
        raise ValueError(f"a name is longer than {_MAX_NAME_BYTES} bytes; use a shorter one")
