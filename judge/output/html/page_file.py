"""Check and write the file that --html names."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from judge import log
from judge.model.errors import JudgeError

_EXTENSIONS = (".html", ".htm")
_DOCTYPE = b"<!doctype html>"
# The footer of every page that any version of the judge writes.
_SIGNATURE = b"<p>Made by judge "


class PageFile:
    """The file that --html names.

    The constructor checks that it can be written, so that an error shows before the judging starts.
    The file is replaced in one step, so a browser never sees half a page.
    """

    def __init__(self, path: Path) -> None:
        self._label = f"--html {path}"
        # Follow a symbolic link, as `>` does in a shell.
        self._path = Path(os.path.realpath(path))
        with self._temporary_file():
            if path.exists() or self._path.is_symlink():
                self._check_existing(path)

    def replace(self, page: str) -> None:
        with self._temporary_file() as temporary:
            temporary.write_bytes(page.encode())
            with suppress(FileNotFoundError):
                shutil.copymode(self._path, temporary)
            temporary.replace(self._path)

    def replace_own_page(self, page: str) -> None:
        """Write a page that has no results, such as an error page.

        Do nothing if the file exists and the judge did not write it. A command that fails early,
        for example in the wrong folder, must not destroy one of the user's files.
        """
        if not self._is_user_file():
            try:
                self.replace(page)
            except JudgeError:
                # If the disk is full, it is better to have no page than a page with old results.
                with log.ignoring("cannot remove the old page", OSError):
                    self._path.unlink()
                raise

    def _is_user_file(self) -> bool:
        """Return whether the file may be the user's own, and not a page that the judge wrote."""
        try:
            content = self._path.read_bytes()
        except FileNotFoundError:
            content = b""
        except OSError as error:
            log.ignored(f"cannot read {self._path}, so it is kept", error)
            return True
        if not content:
            # An empty file may be the user's too: an empty answer, or a new source file.
            return self._path.suffix.lower() not in _EXTENSIONS
        return not (content.startswith(_DOCTYPE) and _SIGNATURE in content)

    def _check_existing(self, path: Path) -> None:
        if not path.is_file():
            kind = "a folder" if path.is_dir() else "not a regular file"
            raise JudgeError(f"{self._label}: that is {kind}; name a file such as report.html")
        if not os.access(path, os.W_OK):
            raise JudgeError(f"{self._label}: the file is read-only; choose another file")
        # A user who thinks that --html takes no value may type `judge run --html mine.py`. That
        # must not destroy the source file.
        if path.suffix.lower() not in _EXTENSIONS:
            with path.open("rb") as file:
                if file.read(len(_DOCTYPE)).lower() not in (b"", _DOCTYPE):
                    raise JudgeError(
                        f"{self._label}: that would replace a file that is not a page; "
                        "name a file such as report.html"
                    )

    @contextmanager
    def _temporary_file(self) -> Iterator[Path]:
        """Create a temporary file next to the page, and remove it afterwards if it remains."""
        temporary = self._path.parent / f".judge-{os.urandom(6).hex()}.tmp"
        try:
            temporary.touch(exist_ok=False)
            yield temporary
        except FileNotFoundError:
            raise JudgeError(f"{self._label}: its folder does not exist; create it first") from None
        except OSError as error:
            raise JudgeError(f"{self._label}: cannot write there: {error.strerror}") from None
        finally:
            with log.ignoring(f"cannot remove {temporary}", OSError):
                temporary.unlink(missing_ok=True)
