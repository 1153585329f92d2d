"""Ask `go list` which packages and files a build used."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from judge import log
from judge.languages.building.compilers.call import CompilerCall
from judge.languages.building.dependencies import DependencyReport

_USED_FILES = ("GoFiles", "CgoFiles", "SFiles", "HFiles", "SysoFiles", "EmbedFiles")
# These files are not used now, but an edit to a `//go:build` line could add them to the build.
_UNUSED_FILES = ("IgnoredGoFiles", "IgnoredOtherFiles", "InvalidGoFiles")
# go does not report the files that these options name.
_UNREPORTED_OPTIONS = r"--?(?:overlay|modfile|toolexec|pgo|pkgdir|compiler|linkshared)\b"
# go gives this name to the package of the sources on the command line.
_MAIN_PACKAGE = "command-line-arguments"


def report(call: CompilerCall) -> DependencyReport:
    """Return the files and folders of every package that the build used."""
    arguments = call.without_output()
    if "build" not in arguments:
        return DependencyReport(is_complete=False)
    # `go list` takes the same options as `go build`.
    index = arguments.index("build")
    reply = call.ask([*arguments[:index], "list", "-e", "-deps", "-json", *arguments[index + 1 :]])
    try:
        packages = [each for each in _json_objects(reply.stdout) if "Dir" in each]
    except ValueError as error:
        log.ignored("cannot parse the output of `go list`", error)
        packages = []
    is_complete = reply.succeeded and bool(packages)
    is_complete &= not any(re.match(_UNREPORTED_OPTIONS, word) for word in arguments)
    paths: set[str] = set()
    folders: set[str] = set()
    for package in packages:
        folder, is_standard = package["Dir"], package.get("Standard", False)
        kinds = _USED_FILES if is_standard else _USED_FILES + _UNUSED_FILES
        paths.update(os.path.join(folder, name) for kind in kinds for name in package.get(kind, ()))
        if is_standard:
            continue
        # C and assembly sources may include files from anywhere.
        is_complete &= not ("CgoFiles" in package or "SFiles" in package)
        if go_mod := package.get("Module", {}).get("GoMod"):
            paths.add(go_mod)
        if package["ImportPath"] != _MAIN_PACKAGE:
            folders.add(folder)
            if "EmbedPatterns" in package:
                folders.update(inner for inner, _, _ in os.walk(folder))
    return DependencyReport(paths, folders, is_complete=is_complete)


def _json_objects(text: str) -> Iterator[dict[str, Any]]:
    """Yield each object from a text of concatenated JSON objects."""
    decoder = json.JSONDecoder()
    while text := text.lstrip():
        value, end = decoder.raw_decode(text)
        yield value
        text = text[end:]
