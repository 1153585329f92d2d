"""Turn a path into the path that a message shows: one that opens from the current folder."""

import os
from pathlib import Path


def shown_path(path: str | Path, root: Path) -> str:
    """Return a path that an editor can open from the current folder.

    `path` is absolute, or it is a path from the problem folder `root`. The result is a path from
    the current folder, except for a file outside both folders that was given as an absolute path,
    such as a system header. That path stays as it is.
    """
    try:
        here = Path.cwd()
    except OSError:  # The current folder has been deleted.
        return str(root / path)
    # `here` has no links in it, and `..` leads to its real parent, so `root` must be real too.
    real_root = Path(os.path.realpath(root))
    full = Path(path)
    if full.is_absolute():
        if full.is_relative_to(root):
            full = real_root / full.relative_to(root)
        elif not (full.is_relative_to(real_root) or full.is_relative_to(here)):
            return str(path)
    elif real_root == here:
        return str(path)
    else:
        full = real_root / full
    from_here = os.path.relpath(full, here)
    # A problem far from the current folder would get a long row of `../`.
    if from_here.startswith("../../../"):
        return min(from_here, os.path.normpath(full), key=len)
    return from_here
