"""List the files on the class path and the other search paths of a Java or Kotlin build."""

import os
from itertools import islice

from judge import log
from judge.languages.building.compilers.call import CompilerCall
from judge.languages.building.dependencies import DependencyReport
from judge.languages.building.inputs import absolute_paths_in

_CLASS_PATH_OPTIONS = ("-cp", "-classpath", "--class-path")
_CODE_EXTENSIONS = (".class", ".java", ".kt", ".kotlin_module", ".jar", ".jmod", ".zip")
# A file of options, an annotation processor or a plugin can make the compiler read anything.
_UNREPORTED_OPTIONS = ("@", "-processor", "--processor", "-Xplugin")
_PROCESSOR_LIST = "META-INF/services/javax.annotation.processing.Processor"
_MANIFEST = "META-INF/MANIFEST.MF"
_MAX_FOLDERS = 2000


def report(call: CompilerCall) -> DependencyReport:
    """Return the files and folders in which the Java or Kotlin compiler could find code.

    They come from the class path and the other search paths in the build command.
    """
    arguments = call.arguments[1:]
    if not any(word.startswith(_CLASS_PATH_OPTIONS) for word in arguments):
        arguments += (os.environ.get("CLASSPATH", ""),)
    # Only absolute paths matter, because a relative path leads into the copy of the program's
    # files.
    entries = [each for each in absolute_paths_in(arguments) if not _is_temporary(each, call)]
    walks = (step for entry in entries for step in os.walk(entry, followlinks=True))
    files = {folder: names for folder, _, names in islice(walks, _MAX_FOLDERS)}
    inside = (os.path.join(folder, name) for folder, names in files.items() for name in names)
    paths = [*entries, *(path for path in inside if path.lower().endswith(_CODE_EXTENSIONS))]
    jars = [path for path in paths if path.lower().endswith(".jar") and os.path.isfile(path)]
    runs_processors = "-proc:none" not in arguments
    is_complete = not (
        len(files) >= _MAX_FOLDERS
        or any(word.startswith(_UNREPORTED_OPTIONS) for word in arguments)
        or any(_may_load_other_files(jar, runs_processors) for jar in jars)
        or any(runs_processors and os.path.exists(f"{e}/{_PROCESSOR_LIST}") for e in entries)
    )
    return DependencyReport(paths, list(files), is_complete=is_complete)


def _is_temporary(path: str, call: CompilerCall) -> bool:
    return path.startswith(f"{call.output.parent}{os.sep}")


def _may_load_other_files(jar: str, runs_processors: bool) -> bool:
    """Return whether a jar can make the compiler read files that the command does not name.

    It can if its manifest adds to the class path, or if it has an annotation processor (code that
    the compiler runs) and `runs_processors` is true.
    """
    from zipfile import BadZipFile, ZipFile

    try:
        with ZipFile(jar) as archive:
            names = archive.namelist()
            manifest = archive.read(_MANIFEST) if _MANIFEST in names else b""
    except BadZipFile as error:
        log.ignored(f"cannot read {jar}", error)
        return True
    return b"class-path:" in manifest.lower() or (runs_processors and _PROCESSOR_LIST in names)
