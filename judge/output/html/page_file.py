"""The file that --html names: checked before the judging, and always replaced in one step."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from judge import log
from judge.model.errors import JudgeError

_EXTENSIONS = (".html", ".htm")
_OPENING = b"<!doctype html>"
# The footer of every page that any version of the judge writes.
_SIGNATURE = b"<p>Made by judge "


class PageFile:
    def __init__(self, path: Path) -> None:
        self._label = f"--html {path}"
        # Write through a link, as a shell's > does.
        self._path = Path(os.path.realpath(path))
        with self._draft():
            if path.exists() or self._path.is_symlink():
                self._check_existing(path)

    def replace(self, page: str) -> None:
        with self._draft() as draft:
            draft.write_bytes(page.encode())
            with suppress(FileNotFoundError):
                shutil.copymode(self._path, draft)
            draft.replace(self._path)

    def replace_own_page(self, page: str) -> None:
        """Write a page without results, unless that would replace a file of the user's own.

        A command that is refused, such as one typed in the wrong folder, must not cost a file.
        """
        if not self._is_users_own():
            try:
                self.replace(page)
            except JudgeError:
                # On a full disk, no page is better than one with old results.
                with log.ignoring("cannot remove the old page", OSError):
                    self._path.unlink()
                raise

    def _is_users_own(self) -> bool:
        try:
            content = self._path.read_bytes()
        except FileNotFoundError:
            content = b""
        except OSError as error:
            log.ignored(f"cannot read {self._path}, so it is kept", error)
            return True
        if not content:
            # It may be an empty answer, or a source that the user meant as an argument.
            return self._path.suffix.lower() not in _EXTENSIONS
        return not (content.startswith(_OPENING) and _SIGNATURE in content)

    def _check_existing(self, path: Path) -> None:
        if not path.is_file():
            kind = "a folder" if path.is_dir() else "not a regular file"
            raise JudgeError(f"{self._label}: that is {kind}; name a file such as report.html")
        if not os.access(path, os.W_OK):
            raise JudgeError(f"{self._label}: the file is read-only; name another")
        # `judge run --html mine.py` takes the option for a switch, and must not cost the source.
        if path.suffix.lower() not in _EXTENSIONS:
            with path.open("rb") as file:
                if file.read(len(_OPENING)).lower() not in (b"", _OPENING):
                    raise JudgeError(
                        f"{self._label}: that would replace a file that is not a page; "
                        "name one such as report.html"
                    )

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        """Give a new file beside the page, and leave none behind."""
        draft = self._path.parent / f".judge-{os.urandom(6).hex()}.tmp"
        try:
            draft.touch(exist_ok=False)
            yield draft
        except FileNotFoundError:
            raise JudgeError(f"{self._label}: its folder does not exist; make it first") from None
        except OSError as error:
            raise JudgeError(f"{self._label}: cannot write there: {error.strerror}") from None
        finally:
            with log.ignoring(f"cannot remove {draft}", OSError):
                draft.unlink(missing_ok=True)
