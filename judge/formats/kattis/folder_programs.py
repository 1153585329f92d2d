"""Read the kinds of program folder that a package may have but a native problem may not.

These are Python programs that have no main.py or use relative imports, and mixes of C and C++.
"""

import re
from pathlib import Path

from judge.files.folders import unreadable_because, walk_files
from judge.languages.local_modules import local_modules
from judge.languages.programs import has_main
from judge.languages.table import language_of
from judge.model.program import Language, Program

_RELATIVE_IMPORT = re.compile(rb"(?m)^[ \t]*from[ \t]*\.[\w. \t]*\bimport\b")
# Runs a file as a module, with its folder as the Python package. Plain `import other` still works.
_RUN_IN_PACKAGE = """\
import importlib.machinery, importlib.util, os, runpy, sys
del sys.argv[0]
folder, file = os.path.split(sys.argv[0])
sys.path.insert(0, folder)
spec = importlib.machinery.ModuleSpec("__program__", None, is_package=True)
spec.submodule_search_locations.append(folder)
init = os.path.join(folder, "__init__.py")
if os.path.isfile(init):
    spec = importlib.util.spec_from_file_location(spec.name, init)
package = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
if os.path.isfile(init):
    spec.loader.exec_module(package)
runpy.run_module(spec.name + "." + file.rpartition(".")[0], run_name="__main__", alter_sys=True)
"""
_C_MAIN = re.compile(rb"(?m)(?:^|[;}])[\w \t]*\bmain\s*\(")
_C_INCLUDE = re.compile(rb'(?m)^[ \t]*#[ \t]*include[ \t]*"(?:[^"\n]*/)?([^"/\n]+)"')


def python_entry(folder: Path, languages: tuple[Language, ...]) -> str:
    """Return the name of the file that starts the Python program in `folder`.

    That is __main__.py if it exists. Otherwise return "", which leaves the choice to
    `read_program`, if the folder has a main file such as main.py, or is not mostly Python.

    If there is no main file, take the first file by name, as problemtools and BAPCtools do. Unlike
    them, prefer a file that no other file imports, because an imported file is a library.
    """
    files = _source_files(folder, languages)
    if "__main__.py" in files:
        return "__main__.py"
    scripts = [name for name in files if name.endswith(".py") and files[name].family == "python"]
    if 2 * len(scripts) <= len(files) or has_main(list(files), languages):
        return ""
    imported = {
        module
        for name in scripts
        for module in local_modules(Program(name, folder, files[name], (folder / name,)), ())
    }
    return min(
        scripts,
        key=lambda name: (name.endswith("__init__.py"), folder / name in imported, "/" in name),
    )


def with_relative_imports(program: Program) -> Program:
    """Run a Python folder as a Python package if its files use `from . import`."""
    language, start = program.language, program.sources[0]
    if not (program.is_folder and language.family == "python" and language.run[-1] == "{source}"):
        return program
    beside = (source for source in program.sources if source.parent == start.parent)
    if not any(_RELATIVE_IMPORT.search(source.read_bytes()) for source in beside):
        return program
    run = (*language.run[:-1], "-c", _RUN_IN_PACKAGE, "{source}")
    return program._replace(language=language._replace(run=run))


def read_c_with_cpp(name: str, folder: Path, languages: tuple[Language, ...]) -> Program | None:
    """Return the program in a folder that needs both its C and its C++ files, or else None."""
    files = _source_files(folder, languages)
    if {language.name for language in files.values()} != {"c", "cpp"}:
        return None
    texts = {file: (folder / file).read_bytes() for file in files}
    included = {each for text in texts.values() for each in _C_INCLUDE.findall(text)}
    compiled = [file for file in files if Path(file).name.encode(errors="replace") not in included]
    c_files = [file for file in compiled if files[file].name == "c"]
    cpp_files = [file for file in compiled if files[file].name == "cpp"]
    # With a second `main`, the folder holds a program in each language.
    if not (c_files and cpp_files) or sum(bool(_C_MAIN.search(texts[f])) for f in compiled) != 1:
        return None
    cpp = files[cpp_files[0]]
    if "{sources}" not in cpp.build:
        return None
    # The C++ compiler links both, and compiles the files after `-x c` as C.
    end = cpp.build.index("{sources}") + 1
    as_c = ("-x", "c", *(f"{{folder}}/{file}" for file in c_files), "-x", "none")
    language = cpp._replace(
        extensions=cpp.extensions + files[c_files[0]].extensions,
        build=(*cpp.build[:end], *as_c, *cpp.build[end:]),
        # If `install` is set and a build fails, the judge tests the compiler on an empty program.
        # This build command names the C files, so that test would fail even with a good compiler.
        install="",
    )
    return Program(name, folder, language, tuple(folder / file for file in cpp_files))


def _source_files(folder: Path, languages: tuple[Language, ...]) -> dict[str, Language]:
    """Return the language of each readable source file, sorted by name.

    The result is empty if the folder has a `build` or `run` script, because the script is used.
    """
    files = sorted(walk_files(folder))
    if "build" in files or "run" in files:
        return {}
    return {
        file: language
        for file in files
        if (language := language_of(Path(file), languages))
        and not unreadable_because(folder / file)
    }
