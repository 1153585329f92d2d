"""List the files of a download, and those in a student's zips. Nothing is written to disk."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from judge.commands.grade.submission import UnusableSubmissionError
from judge.files.archives import (
    MAX_FILES,
    ListedFile,
    UnusableZipError,
    listed_zip,
    listed_zip_content,
)
from judge.files.folders import is_junk
from judge.model.quantities import MB, exact_size, truncate

# The limits for one student: zips inside zips, and the size of all those zips together.
MAX_ZIP_DEPTH, MAX_ZIP_BYTES = 3, 128 * MB
_MAX_FOLDER_DEPTH, _MAX_PATH_LENGTH = 50, 1000
# Tools put other people's code into these folders, and CMake even a program with a `main`.
_TOOL_FOLDERS = r"venv|site-packages|node_modules|cmakefiles|cmake-build-.*"


@contextmanager
def listed_download(path: Path) -> Iterator[list[ListedFile]]:
    """Give the files and folders in a folder or in a zip."""
    if path.is_dir():
        yield list(_walk(path, ""))
    else:
        with listed_zip(path) as files:
            yield files


def _walk(folder: Path, prefix: str) -> Iterator[ListedFile]:
    """Yield everything in a folder. Links are not followed, because one could lead to an answer."""
    for name in os.listdir(folder):
        path = folder / name
        try:
            status = path.lstat()
            if not stat.S_ISDIR(status.st_mode):
                yield ListedFile(prefix + name, status.st_size, partial(_read_plain_file, path))
                continue
            yield ListedFile(f"{prefix}{name}/", 0, bytes)
            is_skipped = name.startswith(".") or (prefix and _is_tool_folder(name))
            if not is_skipped and prefix.count("/") < _MAX_FOLDER_DEPTH:
                yield from _walk(path, f"{prefix}{name}/")
        except OSError as error:
            yield ListedFile(f"{prefix}{name}/({error.strerror})", 0, bytes)


def _read_plain_file(path: Path) -> bytes:
    if path.is_symlink():
        raise OSError(0, "it is a link; replace it with a copy of the file")
    if not path.is_file():
        raise OSError(0, "it is not a regular file")
    return path.read_bytes()


def content_of(file: ListedFile) -> bytes:
    """Read one of a student's files. The caller must have checked its size."""
    try:
        return file.read()
    except UnusableZipError as error:
        raise UnusableSubmissionError(f"cannot unpack {file.name}: {error}") from None
    except OSError as error:
        raise UnusableSubmissionError(f"cannot read {file.name}: {error.strerror}") from None


def unpacked_files(files: Sequence[ListedFile]) -> tuple[list[ListedFile], list[str]]:
    """Return a student's files, with each zip as a folder, and without what tools leave behind.

    Also return the reasons for what could not be listed, such as a damaged zip.
    """
    found, errors = [], []
    pending = [(file, 0) for file in files]
    zip_bytes = 0
    for file, depth in pending:
        *folders, name = file.name.split("/")
        if len(pending) > MAX_FILES:
            raise UnusableSubmissionError(f"it has more than {MAX_FILES:,} files and folders")
        if not name or any(map(is_junk, (*folders, name))) or any(map(_is_tool_folder, folders)):
            continue
        if len(file.name) > _MAX_PATH_LENGTH:
            errors.append(f"the path {truncate(file.name, 80)} is too long")
        elif not name.lower().endswith(".zip"):
            found.append(file)
        elif depth == MAX_ZIP_DEPTH:
            errors.append(f"{file.name} is not opened, because it is inside {depth} other zips")
        elif zip_bytes + file.size > MAX_ZIP_BYTES:
            limit = exact_size(MAX_ZIP_BYTES)
            errors.append(f"{file.name} is not opened, because the limit for zips is {limit}")
        else:
            zip_bytes += file.size
            try:
                inside = listed_zip_content(content_of(file))
            except UnusableZipError as error:
                errors.append(f"cannot unpack {file.name}: {error}")
            except UnusableSubmissionError as error:
                errors.append(str(error))
            else:
                pending += ((e._replace(name=f"{file.name}/{e.name}"), depth + 1) for e in inside)
    return found, errors


def _is_tool_folder(name: str) -> bool:
    return bool(re.fullmatch(_TOOL_FOLDERS, name.lower()))
