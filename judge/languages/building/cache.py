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
from pathlib import Path

from judge import log
from judge.files.cache_files import (
    checksummed,
    evict,
    is_private,
    make_private_folder,
    mark_as_used,
    without_checksum,
)
from judge.files.hashing import blake2b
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
# Each new build looks at every entry, so many small entries would make `judge grade` slow down.
_MAX_ENTRIES = 2048


def cache_key(job: BuildJob, own_files: OwnFiles, toolchain: object) -> str:
    """Return the cache key of a build. A normal build can be used in any folder."""
    program, language = job.program, job.program.language
    words = (*language.build, *language.optional_flags, language.newer_standard)
    command = fill_command(words, job, placeholders(job, Path("FOLDER"), ["SOURCE"], None), ())
    sources = [str(source.relative_to(program.folder)) for source in program.sources]
    variables = [pair for pair in language.environment if pair[1]]
    settings = command.arguments, variables, language.family, toolchain, job.sandboxed
    # The stack traces of the other builds have the paths of headers, and those must be right.
    if language.variant != "normal":
        sources.append(os.path.realpath(program.original or program.path))
    digest = blake2b(ascii((_FORMAT, settings, sources)).encode(), digest_size=20)
    for name, file in own_files.items():
        digest.update(ascii((name, len(file.content))).encode())
        digest.update(file.content)
    return digest.hexdigest()


class BuildCache:
    """The folder of cached builds, with one file for each key."""

    def __init__(self) -> None:
        self._folder = cache_folder() / "builds"
        # This has a folder for each precompiled header. They count towards `MAX_BYTES` too.
        self.headers_folder = cache_folder() / "headers"
        self._changes = ChangeDetector()

    def is_writable(self, folder: Path | None = None) -> bool:
        """Create a folder of the cache if necessary, and return whether it can be used.

        By default, that is the folder of the builds.
        """
        return make_private_folder(folder or self._folder)

    def restore(self, key: str, folder: Path, output: Path) -> Dependencies | None:
        """Create the folder `output` from a cached build, and return the build's dependencies.

        `folder` is the program's folder. Return None if the entry is missing or damaged, or if one
        of its dependencies, such as a header, has changed.
        """
        try:
            entry = (self._folder / key).read_bytes() if is_private(self._folder) else b""
        except FileNotFoundError:
            return None
        except OSError as error:
            log.ignored("cannot read the build cache", error)
            return None
        if not (payload := without_checksum(key, entry)):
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
            _write_file(path, mode, content)
        mark_as_used(self._folder / key)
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
            if (paths := _storable_files(output)) is None:
                return
            files = [
                (bytes(path.relative_to(output)), path.stat().st_mode & 0o777, path.read_bytes())
                for path in paths
            ]
            if self.is_writable():
                payload = marshal.dumps((dependencies._asdict(), files))
                (self._folder / key).write_bytes(checksummed(key, payload))
                self.evict()

    def evict(self) -> None:
        """Remove the least recently used builds and headers until the cache fits in `MAX_BYTES`."""
        evict((self._folder, self.headers_folder), MAX_BYTES, MAX_BYTES // _MAX_ENTRIES)


def rewrite_executables(output: Path) -> None:
    """Write the executable files of a new build again, in the way that a cached build is written.

    Linux keeps a file in memory in pieces, whose size depends on how the file was written. A linker
    makes many small writes, and its program then takes about 0.15ms longer to run than the same
    bytes from one large write. `judge compare` would report that as a difference between solutions.
    """
    with log.ignoring("cannot rewrite the files of a build", OSError):
        for path in _storable_files(output) or ():
            if (mode := path.stat().st_mode & 0o777) & 0o100:
                # The old file stays in place until the new one is complete.
                new = output.with_name(f"{output.name}.new")
                _write_file(new, mode, path.read_bytes())
                new.replace(path)


def _storable_files(output: Path) -> list[Path] | None:
    """Return a build's files, or None if they are too large, or one is a link or a special file."""
    paths = [path for path in output.rglob("*") if path.is_symlink() or not path.is_dir()]
    plain = all(path.is_file() and not path.is_symlink() for path in paths)
    fits = plain and sum(path.stat().st_size for path in paths) <= _MAX_ENTRY_BYTES
    return paths if fits else None


def _write_file(path: Path, mode: int, content: bytes) -> None:
    """Create a file of a build with a single write. `rewrite_executables` says why that matters."""
    path.write_bytes(content)
    path.chmod(mode)
