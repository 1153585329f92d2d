"""The inputs, outputs and pictures that an HTML page shows next to the results.

Read them before the judging session ends, because the session then deletes its temporary files.
"""

from typing import NamedTuple

# A solution's name and a case's name.
RunKey = tuple[str, str]


class FileStart(NamedTuple):
    """The first bytes of a file, and the size of the whole file."""

    start: bytes
    size: int


class Picture(NamedTuple):
    """An image that the visualizer drew."""

    # The SVG is well-formed, but nothing else about it was checked. Show it only as an image.
    svg: bytes
    width: float
    height: float
    title: str


# A picture, or a message that says why the visualizer did not draw one.
PictureOrError = Picture | str


class Pictures(NamedTuple):
    """All that the visualizer drew for one page."""

    of_outputs: dict[RunKey, PictureOrError]
    # The pictures of the answers, by case name. The visualizer got the answer in place of a
    # solution's output.
    of_answers: dict[str, PictureOrError]
    # How many more pictures the page needed. The visualizer was not run for those.
    left_out: int = 0


class Evidence(NamedTuple):
    """The file contents and the pictures for one page."""

    # Indexed by case name. A file that could not be read has no entry.
    inputs: dict[str, FileStart]
    answers: dict[str, FileStart]
    outputs: dict[RunKey, FileStart]
    pictures: Pictures
    # The failed runs, most useful first. The page has limited space, and fills it in this order.
    failures: tuple[RunKey, ...]
