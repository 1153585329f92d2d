"""List a package's folders and read its YAML files, by the rules of the Kattis format."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from judge.files.folders import is_junk
from judge.files.yaml_source import YamlSource

# `+` is allowed in the extension .c++, because the format's own table of languages has it.
ALLOWED_NAME = re.compile(r"\w[\w.-]*(\.c\+\+)?", re.ASCII)
# BAPCtools skips these extensions, so authors use them to disable a program.
_DISABLED_EXTENSIONS = (".disabled", ".template")
_CONSTANT = re.compile(r"\{\{(\w+(?:\.\w+)?)\}\}", re.ASCII)


class PackageFiles:
    """Lists a package's folders, and records the entries that it skips because of their name."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.misnamed: list[str] = []
        self.disabled: list[str] = []

    def enabled_entries(self, folder: str) -> list[str]:
        """Return the entries of a folder of programs, without `*.disabled` and `*.template`."""
        entries = self.entries(folder)
        self.disabled += [name for name in entries if name.endswith(_DISABLED_EXTENSIONS)]
        return [name for name in entries if not name.endswith(_DISABLED_EXTENSIONS)]

    def entries(self, folder: str) -> list[str]:
        """Return the files and subfolders of `folder` as paths in the package, sorted by name.

        Names that the format does not allow are left out, and added to `misnamed`.
        """
        if not (self.root / folder).is_dir():
            return []
        names = sorted(name for name in os.listdir(self.root / folder) if not is_junk(name))
        self.misnamed += [f"{folder}/{name}" for name in names if not ALLOWED_NAME.fullmatch(name)]
        return [f"{folder}/{name}" for name in names if ALLOWED_NAME.fullmatch(name)]

    def is_folder(self, name: str) -> bool:
        return (self.root / name).is_dir()

    def exists(self, name: str) -> bool:
        return os.path.lexists(self.root / name)

    def read_yaml(self, name: str, edit: Callable[[str], str] = str) -> YamlSource:
        return YamlSource(self.root / name, name, foreign=True, edit=edit)


def with_constants(text: str, constants: Mapping[str, str]) -> str:
    """Replace each `{{name}}` in the text with the value of that constant, if there is one."""
    return _CONSTANT.sub(lambda match: constants.get(match[1], match[0]), text)
