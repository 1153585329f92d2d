"""Find the cases whose input equals a given file, without reading the input of every case."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from judge.files.chunks import digest


class InputIndex:
    """An index of input files by their content.

    A file is read at most once, and only when an input of the same size is looked up. A missing
    file is ignored, because another `judge add` may be replacing that case.
    """

    def __init__(self, inputs: Iterable[tuple[str, Path]]) -> None:
        self._unread: dict[int, list[tuple[str, Path]]] = defaultdict(list)
        self._labels: dict[bytes, list[str]] = defaultdict(list)
        for label, path in inputs:
            self.add(label, path)

    def add(self, label: str, path: Path) -> None:
        with suppress(FileNotFoundError):
            self._unread[path.stat().st_size].append((label, path))

    def find(self, input_file: Path) -> tuple[str, ...]:
        """Return the labels of the inputs that have the same bytes as `input_file`."""
        for label, path in self._unread.pop(input_file.stat().st_size, ()):
            with suppress(FileNotFoundError):
                self._labels[digest(path)].append(label)
        return tuple(self._labels.get(digest(input_file), ()))
