"""Read the files of a zip, or unpack it into a folder that is removed when the judge ends.

A zip is not trusted. Its list of files is checked before anything is written, and only plain files
and folders are created, so nothing can be written outside the temporary folder. A zip inside a zip
stays an ordinary file.
"""

import errno
import io
import os
import re
import shutil
import stat
import tempfile
import threading
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from judge import log
from judge.files.folders import is_junk, natural_key
from judge.files.shown_paths import shown_path
from judge.files.temporary import new_temporary_folder
from judge.model.errors import JudgeError
from judge.model.quantities import MB, size, truncate

# The limits for one zip: the size of its files after unpacking, the number of its files and
# folders, and the length of one path in it.
MAX_UNPACKED_BYTES = 4096 * MB
MAX_FILES = 100_000
MAX_PATH_BYTES = 512

# File systems allow no longer name for one file or folder.
MAX_NAME_BYTES = 255
_MAX_FILE_LIST_BYTES = 32 * MB
# `zipfile` also reads bzip2 and LZMA, but with no limit on the memory that one read can take.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_OTHER_METHODS = {9: "Deflate64", 12: "bzip2", 14: "LZMA", 93: "Zstandard", 95: "xz", 98: "PPMd"}
_ENCRYPTED_FLAG = 0x1
_UTF8_NAME_FLAG = 0x800

_UNPACK_IT = "unpack it yourself, and use the folder instead"
_DAMAGED = "it is damaged or incomplete; download it again"
_TOO_MANY_FILES = f"it has more than {MAX_FILES:,} files and folders; {_UNPACK_IT}"

_lock = threading.Lock()
_folders: dict[tuple[int, ...], Path] = {}


class UnusableZipError(Exception):
    """The reason why a zip cannot be unpacked, with the fix. It does not name the zip."""


class ListedFile(NamedTuple):
    """A file or a folder whose content has not been read yet."""

    # The path, with `/` between its names. That of a folder also ends in `/`.
    name: str
    size: int
    # For a file in a zip, this raises UnusableZipError if the file breaks a rule or is damaged.
    read: Callable[[], bytes]


class _ZipReader(io.BufferedReader):
    """A file that can refuse a very large read.

    `zipfile` loads the whole list of files with one read, before we can count them. A list of
    millions of files would take gigabytes of memory.
    """

    _is_limited = False

    @contextmanager
    def limiting_reads(self) -> Iterator[None]:
        self._is_limited = True
        yield
        self._is_limited = False

    def read(self, byte_count: int | None = -1, /) -> bytes:
        if self._is_limited and (byte_count or 0) > _MAX_FILE_LIST_BYTES:
            raise UnusableZipError(_TOO_MANY_FILES)
        return super().read(byte_count)


def names_in(zip_path: Path) -> list[str]:
    """Return the paths that the files of a zip have in the folder that `unpacked` returns.

    They are in natural order. Nothing is unpacked. Raise JudgeError if the list of files already
    shows that the zip cannot be unpacked.
    """
    with _opened(zip_path) as (archive, _):
        return sorted(_checked_files(archive), key=natural_key)


def unpacked(zip_path: Path) -> Path:
    """Return a temporary folder with the files of a zip, except those that `is_junk` matches.

    A later call returns the same folder if the zip has not changed, and a new folder if it has.
    Raise JudgeError if the zip cannot be unpacked.
    """
    with _lock, _opened(zip_path) as (archive, status):
        files = _checked_files(archive)
        # The checksums show a change that left the size and the time of the zip the same.
        contents = hash(tuple((name, entry.CRC) for name, entry in files.items()))
        version = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, contents)
        if not (version in _folders and _folders[version].is_dir()):
            _folders[version] = _unpack(archive, files)
        return _folders[version]


@contextmanager
def listed_zip(zip_path: Path) -> Iterator[list[ListedFile]]:
    """Open a zip, and give its list of files and folders. Nothing is unpacked.

    Unlike in `unpacked`, a file that breaks a rule is an error only for a caller that reads it.
    Raise JudgeError if the list cannot be read.
    """
    with ExitStack() as cleanup:
        with _naming_the_zip(zip_path):
            listed = _listed_files(_archive_in(cleanup.enter_context(_open_file(zip_path))))
        yield listed


def listed_zip_content(content: bytes) -> list[ListedFile]:
    """Do what `listed_zip` does, for a zip that is in memory. Raise UnusableZipError."""
    with _explaining_errors():
        return _listed_files(_archive_in(_ZipReader(io.BytesIO(content))))


def _listed_files(archive: zipfile.ZipFile) -> list[ListedFile]:
    def read(name: str, entry: zipfile.ZipInfo) -> bytes:
        with _explaining_errors():
            _check_path(entry)
            _check_content(name, entry)
            with archive.open(entry) as file:
                # `zipfile` stops at the size in the list of files, and then checks the checksum.
                return file.read(entry.file_size + 1)

    if len(archive.infolist()) > MAX_FILES:
        raise UnusableZipError(_TOO_MANY_FILES)
    listed = []
    for entry in archive.infolist():
        if name := "/".join(part for part in _path_parts(entry) if part != os.pardir):
            shown = name + "/" * _is_folder(entry)
            listed.append(ListedFile(shown, entry.file_size, partial(read, name, entry)))
    return listed


@contextmanager
def _opened(zip_path: Path) -> Iterator[tuple[zipfile.ZipFile, os.stat_result]]:
    """Open a zip. Turn every error in reading or unpacking it into a JudgeError that names it."""
    with _naming_the_zip(zip_path), _open_file(zip_path) as file, _archive_in(file) as archive:
        yield archive, os.fstat(file.fileno())


def _open_file(zip_path: Path) -> _ZipReader:
    # Opening a named pipe would wait for ever.
    if not stat.S_ISREG(zip_path.stat().st_mode):
        raise UnusableZipError("it is not a regular file; give the path of a zip file")
    return _ZipReader(io.FileIO(zip_path))


def _archive_in(file: _ZipReader) -> zipfile.ZipFile:
    if not zipfile.is_zipfile(file):
        file.seek(0)
        if file.read(2) in (b"PK", b""):
            raise UnusableZipError(_DAMAGED)
        raise UnusableZipError(f"it is not a zip file; download it again, or else {_UNPACK_IT}")
    with file.limiting_reads():
        return zipfile.ZipFile(file)


@contextmanager
def _naming_the_zip(zip_path: Path) -> Iterator[None]:
    """Turn every error in reading or unpacking a zip into a JudgeError that names it."""
    try:
        with _explaining_errors():
            yield
    except UnusableZipError as error:
        shown = shown_path(zip_path, Path(os.curdir).absolute())
        raise JudgeError(f"cannot unpack {shown}: {error}") from None


@contextmanager
def _explaining_errors() -> Iterator[None]:
    """Turn every error in reading or unpacking a zip into an UnusableZipError."""
    try:
        yield
        return
    except NotImplementedError as error:
        reason = f"it uses a feature that the judge cannot read ({error}); {_UNPACK_IT}"
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError) as error:
        log.ignored("reading a zip", error)
        reason = _DAMAGED
    except OSError as error:
        # EINVAL comes from a seek to a negative position, which a damaged zip can ask for.
        unreadable = f"{error.strerror}; check its path and its permissions"
        reason = _DAMAGED if error.errno == errno.EINVAL else unreadable
    raise UnusableZipError(reason)


def _checked_files(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """Return the files to unpack, by their paths. Refuse the zip if it breaks a rule or a limit."""
    files: dict[str, zipfile.ZipInfo] = {}
    folders: set[str] = set()
    for entry in archive.infolist():
        _check_path(entry)
        parts = _path_parts(entry)
        if not parts or _is_folder(entry) or any(map(is_junk, parts)):
            continue
        name = "/".join(parts)
        _check_length(name)
        _check_content(name, entry)
        if name in files:
            raise UnusableZipError(f"it has two files called {name}; make it again with only one")
        files[name] = entry
        while (name := name.rpartition("/")[0]) and name not in folders:
            folders.add(name)
        if len(files) + len(folders) > MAX_FILES:
            raise UnusableZipError(_TOO_MANY_FILES)
    if both := folders.intersection(files):
        raise UnusableZipError(
            f"it has both a file and a folder called {min(both)}; make it again with only one"
        )
    if (total := sum(entry.file_size for entry in files.values())) > MAX_UNPACKED_BYTES:
        raise UnusableZipError(
            f"its files take {size(total)}, and the limit is {MAX_UNPACKED_BYTES // MB}MB; "
            + _UNPACK_IT
        )
    return files


def _path_of(entry: zipfile.ZipInfo) -> str:
    path = entry.filename
    if not entry.flag_bits & _UTF8_NAME_FLAG:
        # The zip programs of macOS and Linux can write UTF-8 names without setting the flag.
        with log.ignoring(f"reading the name {path} as UTF-8", UnicodeError):
            path = path.encode("cp437").decode()
    return path


def _path_parts(entry: zipfile.ZipInfo) -> list[str]:
    # Some Windows programs separate folders with backslashes.
    return [part for part in re.split(r"[/\\]", _path_of(entry)) if part not in ("", ".")]


def _is_folder(entry: zipfile.ZipInfo) -> bool:
    return entry.filename.endswith(("/", "\\"))


def _check_path(entry: zipfile.ZipInfo) -> None:
    """Refuse a path that leads out of the zip."""
    path, parts = _path_of(entry), _path_parts(entry)
    if ".." in parts or (parts and re.match(r"[/\\]|[A-Za-z]:[/\\]", path)):
        raise UnusableZipError(
            f"the path {truncate(path, 80)} leads out of the zip's folder; "
            "make the zip again from inside the folder that has the files"
        )


def _check_length(name: str) -> None:
    path = name.encode()
    if len(path) > MAX_PATH_BYTES or max(map(len, path.split(b"/"))) > MAX_NAME_BYTES:
        raise UnusableZipError(
            f"the path {truncate(name, 80)} is too long; shorten it to {MAX_PATH_BYTES} bytes, "
            f"with at most {MAX_NAME_BYTES} in each name"
        )


def _check_content(name: str, entry: zipfile.ZipInfo) -> None:
    # Skipping a link would silently drop a case, and creating it could expose any file.
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise UnusableZipError(f"{name} is a link; make the zip again with a copy of that file")
    if entry.flag_bits & _ENCRYPTED_FLAG:
        raise UnusableZipError(f"it is encrypted with a password; {_UNPACK_IT}")
    if entry.compress_type not in _METHODS:
        method = _OTHER_METHODS.get(entry.compress_type, f"method {entry.compress_type}")
        raise UnusableZipError(
            f"{name} is compressed with {method}, and the judge reads only Deflate; {_UNPACK_IT}"
        )


def _unpack(archive: zipfile.ZipFile, files: dict[str, zipfile.ZipInfo]) -> Path:
    """Write the files into a new folder, and return it. After an error, no folder is left."""
    total = sum(entry.file_size for entry in files.values())
    try:
        if total > shutil.disk_usage(tempfile.gettempdir()).free:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        folder = new_temporary_folder()
        try:
            for name, entry in files.items():
                _unpack_file(archive, entry, folder / name)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
    except (FileExistsError, NotADirectoryError):
        raise UnusableZipError(
            "two of its names are the same on this file system, which ignores letter case; "
            "make it again with different names"
        ) from None
    except OSError as error:
        if error.errno == errno.EINVAL:
            raise
        raise UnusableZipError(
            f"its files ({size(total)}) could not be written to the temporary folder "
            f"({error.strerror}); free some space, or set TMPDIR to a folder on another disk"
        ) from None
    return folder


def _unpack_file(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with archive.open(entry) as source, path.open("xb") as target:
        # The limit was checked on the sizes in the list of files, so no file may exceed its size.
        remaining = entry.file_size
        while chunk := source.read(MB):
            remaining -= len(chunk)
            if remaining < 0:
                break
            target.write(chunk)
    if remaining:
        raise UnusableZipError(_DAMAGED)
    if entry.external_attr >> 16 & stat.S_IXUSR:
        path.chmod(0o700)
