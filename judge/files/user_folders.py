"""Find the judge's folders in the user's home, as the XDG Base Directory Specification says."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """Return the folder of the judge's caches. The path is relative if there is no home folder."""
    return _judge_folder("XDG_CACHE_HOME", "~/.cache")


def config_folder() -> Path:
    """Return the folder of the user settings. The path is relative if there is no home folder."""
    return _judge_folder("XDG_CONFIG_HOME", "~/.config")


def _judge_folder(variable: str, default: str) -> Path:
    # The specification says to ignore a relative path.
    base = os.environ.get(variable, "")
    return Path(base if os.path.isabs(base) else os.path.expanduser(default), "judge")
