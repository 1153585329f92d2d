"""Keep built programs in the user's cache folder, so that later commands can reuse them.

The cache key is a hash of all that is known before a build: the program's files, the command and
the compiler. Other dependencies, such as headers, are known only after the build. The cache entry
lists them, and is used only if none of them has changed.

An entry is one file with a checksum, and runs use a copy of its content. So no locks are needed. If
an entry is half written, written by two judges at once, or removed meanwhile, the program is just
built again.
"""

import marshal
import os
import zlib
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from judge import log
from judge.files.user_folders import cache_folder
from judge.languages.building.commands import BuildJob, fill_command, placeholders
from judge.languages.building.dependencies import ChangeDetector, Dependencies
from judge.languages.building.inputs import OwnFiles
from judge.model.quantities import MB

# Increase this when the same inputs would give a different build, or when the layout of an entry
# changes.
_FORMAT = 2
MAX_BYTES = 512 * MB
_MAX_ENTRY_BYTES = 64 * MB
_CHECKSUM_BYTES = 4
_BLOCK_BYTES = 4096


def cache_key(job: BuildJob, own_files: OwnFiles, toolchain: object) -> str:
    """Return the cache key of a build. It does not depend on which folder the program is in."""
    program, language = job.program, job.program.language
    words = (*language.build, *language.optional_flags, language.newer_standard)
    command = fill_command(words, job, placeholders(job, Path("FOLDER"), ["SOURCE"], None), ())
    sources = [str(source.relative_to(program.folder)) for source in program.sources]
    variables = [pair for pair in language.environment if pair[1]]
    settings = command.arguments, variables, language.family, toolchain, job.sandboxed
    digest = blake2b(ascii((_FORMAT, settings, sources)).encode(), digest_size=20)
    for name, file in own_files.items():
        digest.update(ascii((name, len(file.content))).encode())
        digest.update(file.content)
    return digest.hexdigest()


class BuildCache:
    """The folder of cached builds, with one file for each key."""

    def __init__(self) -> None:
        self._folder = cache_folder() / "builds"
        self._changes = ChangeDetector()

    def is_writable(self) -> bool:
        """Create the cache folder if necessary, and return whether builds can be stored in it."""
        if not self._folder.is_absolute():
            return False
        with log.ignoring("cannot create the build cache's folder", OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(self._folder, os.W_OK) and self._is_private():
            return True
        log.debug(f"builds are not cached: {self._folder} is not writable, or not private")
        return False

    def restore(self, key: str, folder: Path, output: Path) -> Dependencies | None:
        """Create the folder `output` from a cached build, and return the build's dependencies.

        `folder` is the program's folder. Return None if the entry is missing or damaged, or if one
        of its dependencies, such as a header, has changed.
        """
        try:
            entry = memoryview((self._folder / key).read_bytes() if self._is_private() else b"")
        except FileNotFoundError:
            return None
        except OSError as error:
            log.ignored("cannot read the build cache", error)
            return None
        payload = entry[_CHECKSUM_BYTES:]
        if not payload or entry[:_CHECKSUM_BYTES] != _checksum(key, payload):
            log.debug(f"ignoring {self._folder / key}: it is damaged, or its folder is not private")
            return None
        recorded, files = marshal.loads(payload)
        dependencies = Dependencies(**recorded)
        if not self._changes.are_unchanged(dependencies, folder):
            return None
        output.mkdir()
        for name, mode, content in files:
            path = output / os.fsdecode(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            path.chmod(mode)
        with log.ignoring("cannot mark a cached build as used", OSError):
            os.utime(self._folder / key)
        return dependencies

    def store(self, key: str, dependencies: Dependencies, output: Path) -> None:
        """Store the files in `output` in the cache, if possible.

        Nothing is stored if the list of dependencies may be incomplete, or if one changed during
        the build. The same is true if the output is too large or has links or special files, or if
        the cache is not writable.
        """
        if not dependencies.is_reliable:
            return
        with log.ignoring("cannot write to the build cache", OSError):
            paths = [path for path in output.rglob("*") if path.is_symlink() or not path.is_dir()]
            plain = all(path.is_file() and not path.is_symlink() for path in paths)
            if not plain or sum(path.stat().st_size for path in paths) > _MAX_ENTRY_BYTES:
                return
            files = [
                (bytes(path.relative_to(output)), path.stat().st_mode & 0o777, path.read_bytes())
                for path in paths
            ]
            if self.is_writable():
                payload = marshal.dumps((dependencies._asdict(), files))
                (self._folder / key).write_bytes(_checksum(key, payload) + payload)
                self._evict()

    def _is_private(self) -> bool:
        """Return whether only this user can write to the cache folder.

        Anyone who can write an entry can choose which program the judge runs.
        """
        folder = self._folder.stat()
        return folder.st_uid == os.geteuid() and not folder.st_mode & 0o022

    def _evict(self) -> None:
        """Remove the least recently used entries until the cache fits in `MAX_BYTES`."""
        entries = []
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):
                status = path.stat()
                entries.append((status.st_mtime_ns, max(status.st_size, _BLOCK_BYTES), path))
        kept_bytes = 0
        for _, size, path in sorted(entries, reverse=True):
            kept_bytes += size
            if kept_bytes > MAX_BYTES:
                path.unlink(missing_ok=True)


def _checksum(key: str, payload: bytes | memoryview) -> bytes:
    return zlib.crc32(payload, zlib.crc32(key.encode())).to_bytes(_CHECKSUM_BYTES)
