"""Unpack zip files into a temporary folder, which is removed when the judge ends.

A zip is not trusted. Its list of files is checked before anything is written, and only plain files
and folders are created, so nothing can be written outside the temporary folder. A zip inside a zip
stays an ordinary file.
"""

import atexit
import errno
import fcntl
import io
import os
import re
import shutil
import stat
import tempfile
import threading
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from judge import log
from judge.files.folders import is_junk, natural_key
from judge.files.shown_paths import shown_path
from judge.model.errors import JudgeError
from judge.model.quantities import MB, size, truncate

# The limits for one zip: the size of its files after unpacking, the number of its files and
# folders, and the length of one path in it.
MAX_UNPACKED_BYTES = 4096 * MB
MAX_FILES = 100_000
MAX_PATH_BYTES = 512

# File systems allow no longer name for one file or folder.
_MAX_NAME_BYTES = 255
_MAX_FILE_LIST_BYTES = 32 * MB
_FOLDER_PREFIX = "judge-zips-"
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


class _UnusableZipError(Exception):
    """The reason why a zip cannot be unpacked, with the fix. It does not name the zip."""


class _ZipReader(io.BufferedReader):
    """A file that refuses a very large read.

    `zipfile` loads the whole list of files with one read, before we can count them. A list of
    millions of files would take gigabytes of memory.
    """

    def read(self, byte_count: int | None = -1, /) -> bytes:
        if (byte_count or 0) > _MAX_FILE_LIST_BYTES:
            raise _UnusableZipError(_TOO_MANY_FILES)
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
def _opened(zip_path: Path) -> Iterator[tuple[zipfile.ZipFile, os.stat_result]]:
    """Open a zip. Turn every error in reading or unpacking it into a JudgeError that names it."""
    try:
        # Opening a named pipe would wait for ever.
        if not stat.S_ISREG(zip_path.stat().st_mode):
            raise _UnusableZipError("it is not a regular file; give the path of a zip file")
        with _ZipReader(io.FileIO(zip_path)) as file:
            if not zipfile.is_zipfile(file):
                file.seek(0)
                if file.read(2) in (b"PK", b""):
                    raise _UnusableZipError(_DAMAGED)
                raise _UnusableZipError(
                    f"it is not a zip file; download it again, or else {_UNPACK_IT}"
                )
            with zipfile.ZipFile(file) as archive:
                yield archive, os.fstat(file.fileno())
        return
    except _UnusableZipError as error:
        reason = str(error)
    except NotImplementedError as error:
        reason = f"it uses a feature that the judge cannot read ({error}); {_UNPACK_IT}"
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError) as error:
        log.ignored(f"reading {zip_path}", error)
        reason = _DAMAGED
    except OSError as error:
        # EINVAL comes from a seek to a negative position, which a damaged zip can ask for.
        unreadable = f"{error.strerror}; check its path and its permissions"
        reason = _DAMAGED if error.errno == errno.EINVAL else unreadable
    raise JudgeError(f"cannot unpack {shown_path(zip_path, Path(os.curdir).absolute())}: {reason}")


def _checked_files(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """Return the files to unpack, by their paths. Refuse the zip if it breaks a rule or a limit."""
    files: dict[str, zipfile.ZipInfo] = {}
    folders: set[str] = set()
    for entry in archive.infolist():
        parts = _path_parts(entry)
        if not parts or entry.filename.endswith(("/", "\\")) or any(map(is_junk, parts)):
            continue
        name = "/".join(parts)
        _check_file(name, entry)
        if name in files:
            raise _UnusableZipError(f"it has two files called {name}; make it again with only one")
        files[name] = entry
        while (name := name.rpartition("/")[0]) and name not in folders:
            folders.add(name)
        if len(files) + len(folders) > MAX_FILES:
            raise _UnusableZipError(_TOO_MANY_FILES)
    if both := folders.intersection(files):
        raise _UnusableZipError(
            f"it has both a file and a folder called {min(both)}; make it again with only one"
        )
    if (total := sum(entry.file_size for entry in files.values())) > MAX_UNPACKED_BYTES:
        raise _UnusableZipError(
            f"its files take {size(total)}, and the limit is {MAX_UNPACKED_BYTES // MB}MB; "
            + _UNPACK_IT
        )
    return files


def _path_parts(entry: zipfile.ZipInfo) -> list[str]:
    """Split the path of a zip's entry into its names. Refuse a path that leads out of the zip."""
    path = entry.filename
    if not entry.flag_bits & _UTF8_NAME_FLAG:
        # The zip programs of macOS and Linux can write UTF-8 names without setting the flag.
        with log.ignoring(f"reading the name {path} as UTF-8", UnicodeError):
            path = path.encode("cp437").decode()
    # Some Windows programs separate folders with backslashes.
    parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".")]
    if ".." in parts or (parts and re.match(r"[/\\]|[A-Za-z]:[/\\]", path)):
        raise _UnusableZipError(
            f"the path {truncate(path, 80)} leads out of the zip's folder; "
            "make the zip again from inside the folder that has the files"
        )
    return parts


def _check_file(name: str, entry: zipfile.ZipInfo) -> None:
    path = name.encode()
    if len(path) > MAX_PATH_BYTES or max(map(len, path.split(b"/"))) > _MAX_NAME_BYTES:
        raise _UnusableZipError(
            f"the path {truncate(name, 80)} is too long; shorten it to {MAX_PATH_BYTES} bytes, "
            f"with at most {_MAX_NAME_BYTES} in each name"
        )
    # Skipping a link would silently drop a case, and creating it could expose any file.
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise _UnusableZipError(f"{name} is a link; make the zip again with a copy of that file")
    if entry.flag_bits & _ENCRYPTED_FLAG:
        raise _UnusableZipError(f"it is encrypted with a password; {_UNPACK_IT}")
    if entry.compress_type not in _METHODS:
        method = _OTHER_METHODS.get(entry.compress_type, f"method {entry.compress_type}")
        raise _UnusableZipError(
            f"{name} is compressed with {method}, and the judge reads only Deflate; {_UNPACK_IT}"
        )


def _unpack(archive: zipfile.ZipFile, files: dict[str, zipfile.ZipInfo]) -> Path:
    """Write the files into a new folder, and return it. After an error, no folder is left."""
    total = sum(entry.file_size for entry in files.values())
    try:
        if not _temporary_folder().is_dir():
            _temporary_folder.cache_clear()
        if total > shutil.disk_usage(_temporary_folder()).free:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        folder = Path(tempfile.mkdtemp(prefix="zip-", dir=_temporary_folder()))
        try:
            for name, entry in files.items():
                _unpack_file(archive, entry, folder / name)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
    except (FileExistsError, NotADirectoryError):
        raise _UnusableZipError(
            "two of its names are the same on this file system, which ignores letter case; "
            "make it again with different names"
        ) from None
    except OSError as error:
        if error.errno == errno.EINVAL:
            raise
        raise _UnusableZipError(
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
        raise _UnusableZipError(_DAMAGED)
    if entry.external_attr >> 16 & stat.S_IXUSR:
        path.chmod(0o700)


@cache
def _temporary_folder() -> Path:
    """Create the folder for all the zips that this process unpacks, and remove it at exit."""
    folder = Path(tempfile.mkdtemp(prefix=_FOLDER_PREFIX)).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    # The lock tells other judges that the folder is in use. It lasts until this process ends.
    with log.ignoring(f"locking {folder}", OSError):
        fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX)
    for other in folder.parent.glob(_FOLDER_PREFIX + "*"):
        with log.ignoring(f"removing {other}", OSError):
            if other != folder:
                _remove_if_abandoned(other)
    return folder


def _remove_if_abandoned(folder: Path) -> None:
    """Remove the folder of a judge that was killed. Raise OSError if the folder is still in use."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        # An empty folder may be so new that its judge has not locked it yet.
        if os.fstat(descriptor).st_uid == os.getuid() and any(folder.glob("zip-*")):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(folder)
    finally:
        os.close(descriptor)
