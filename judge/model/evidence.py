"""What a page shows beside the results. It is read while the session's files still exist."""

from typing import NamedTuple

# A solution's name and a case's name.
RunKey = tuple[str, str]


class FileStart(NamedTuple):
    """The first bytes of a file, and the size of all of it."""

    start: bytes
    size: int


class Picture(NamedTuple):
    # Well-formed SVG, and otherwise unchecked: show it only as an image.
    svg: bytes
    width: float
    height: float
    title: str


# A picture, or why the visualizer gave none.
PictureOrError = Picture | str


class Pictures(NamedTuple):
    of_outputs: dict[RunKey, PictureOrError]
    # By case, drawn with the answer in the place of an output.
    of_answers: dict[str, PictureOrError]
    # How many were wanted and not tried.
    left_out: int = 0


class Evidence(NamedTuple):
    # By case. One that could not be read is absent.
    inputs: dict[str, FileStart]
    answers: dict[str, FileStart]
    outputs: dict[RunKey, FileStart]
    pictures: Pictures
    # The failed runs, the most telling first: the order in which they get room on the page.
    failures: tuple[RunKey, ...]
