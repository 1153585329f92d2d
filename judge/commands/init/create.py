"""Make a new problem folder by copying the files in `starter/`."""

import os
from pathlib import Path

from judge.files.folders import natural_key, walk_files
from judge.model.errors import JudgeError
from judge.model.quantities import short_list

_STARTER = Path(__file__).with_name("starter")


def create_problem(folder: Path) -> list[str]:
    """Copy the starter problem into `folder`, and return its file names. No file is overwritten."""
    names = sorted(walk_files(_STARTER), key=natural_key)
    for parent in {parent for name in names for parent in (folder / name).parents}:
        if os.path.lexists(parent) and not parent.is_dir():
            raise JudgeError(f"{parent} is not a folder; choose another place for the problem")
    if existing := [name for name in names if os.path.lexists(folder / name)]:
        raise JudgeError(f"{folder} already has {short_list(existing)}; choose another folder")
    written = []
    try:
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("xb") as file:
                written.append(folder / name)
                file.write((_STARTER / name).read_bytes())
    except BaseException:
        # Remove the files that were written, or the next try would refuse to use this folder.
        for path in written:
            path.unlink()
        raise
    return names
