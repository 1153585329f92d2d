"""What a caller asks to have judged."""

from pathlib import Path
from typing import NamedTuple


class Selection(NamedTuple):
    """Left empty, it is all of the nearest problem."""

    folder: Path | None = None
    solutions: tuple[str, ...] = ()
    case_patterns: tuple[str, ...] = ()
    time_s: float | None = None
    memory_bytes: int | None = None
    sandbox: bool = False
    # For the commands that make cases: there may be none yet, and unanswered ones are left out.
    unfinished: bool = False
    solutions_optional: bool = False
    # Keep a package's submissions that cannot be judged, which `unfinished` would leave out.
    with_refused: bool = False

    def bases(self, root: Path) -> tuple[Path, Path]:
        """Return where relative paths start. As with git and make, -C moves that."""
        return (root, Path()) if self.folder else (Path(), root)
