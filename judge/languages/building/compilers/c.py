"""Ask GCC or clang which headers and libraries a build used."""

import os
import re
import shlex
from collections.abc import Iterator
from itertools import pairwise

from judge import log
from judge.languages.building.compilers.c_headers import header_report, read_search_path
from judge.languages.building.compilers.call import CompilerCall
from judge.languages.building.dependencies import DependencyReport

# -M lists the headers, -H with -fpch-preprocess lists the precompiled headers, and -v prints the
# search path. They go in a separate call, so that the build's messages are not affected and the
# headers of every source are listed.
_LIST_HEADERS_OPTIONS = ("-M", "-MG", "-MT", "target", "-H", "-fpch-preprocess", "-v", "-w")
_DEPENDENCY_OPTIONS_WITH_VALUE = ("-MF", "-MT", "-MQ", "-MJ")
# These options make the compiler read files that it does not report.
UNREPORTED_OPTIONS = (
    r"@|-W[alp],(?:.*,)?@|--?specs|--config|-B|-wrapper"
    r"|-f(?:modules|module-|prebuilt-module|plugin|auto-profile|profile-(?:\w+-)?use|branch-prob)"
)
_LIBRARY_EXTENSIONS = (".so", ".a", ".dylib", ".tbd")
# The linker searches this folder even without a -L option.
_LOCAL_LIBRARIES = "/usr/local/lib"


def added_flags(call: CompilerCall) -> list[str]:
    # With -t, the linker prints each file that it reads. A second -t adds the object files that a
    # "thin" .a archive only refers to. Unlike --dependency-file, this works with old linkers and
    # with Apple's linker.
    return ["-Wl,-t,-t", *call.stack_options(), *call.precompiled_options]


def report(call: CompilerCall) -> DependencyReport:
    """Return the headers, libraries and other files that the build used or looked for."""
    compiled, linked = report_without_linking(call), set(_linked_files(call))
    return compiled._replace(
        paths={*compiled.paths, *linked}, is_complete=compiled.is_complete and bool(linked)
    )


def report_without_linking(call: CompilerCall) -> DependencyReport:
    """Return the same as `report`, but without the files that the linker said it had read."""
    steps = call.ask([*call.arguments, "-###"])
    try:
        # Each indented line is the command of one step: compiling, assembling or linking.
        words = [
            word for step in re.findall(r"(?m)^ .*", steps.stderr) for word in shlex.split(step)
        ]
    except ValueError as error:
        log.ignored("cannot parse the compiler's output for `-###`", error)
        words = []
    forced = [value for option, value in pairwise(words) if option in ("-include", "-imacros")]
    headers = _list_headers(call, forced) if call.may_read_headers else DependencyReport()
    named = (piece for word in words for piece in (word, word.rpartition("=")[2]))
    paths = {
        call.arguments[0],
        *headers.paths,
        *_library_candidates(words),
        *(path for path in named if os.path.isfile(call.full_path(path))),
    }
    is_complete = (
        bool(words)
        and headers.is_complete
        and not any(re.match(UNREPORTED_OPTIONS, word) for word in call.arguments[1:])
    )
    return DependencyReport(paths, headers.folders, is_complete=is_complete)


def _list_headers(call: CompilerCall, forced: list[str]) -> DependencyReport:
    """Return the headers that the build used or looked for. `forced` has the `-include` names."""
    arguments = _without_dependency_options(call.without_output())
    reply = call.ask([*arguments, *call.precompiled_options, *_LIST_HEADERS_OPTIONS])
    listed = set(_prerequisites(reply.stdout))
    # -H marks a precompiled header with `!` if it is used, and with `x` if it is not.
    precompiled = set(re.findall(r"(?m)^\.*[!x] (.+)", reply.stderr))
    # After an error, -M may print no list, but -H has printed the headers up to the error.
    shown = () if reply.succeeded else re.findall(r"(?m)^\.+ (.+)", reply.stderr)
    search = read_search_path(reply.stderr)
    headers = header_report(
        call, {*listed, *shown, *call.layout.sources}, precompiled, forced, search
    )
    is_complete = bool(listed and search.angled) and reply.succeeded and headers.is_complete
    return headers._replace(is_complete=is_complete)


def _without_dependency_options(arguments: list[str]) -> Iterator[str]:
    """Yield the arguments without the user's -M options, such as `-MD` or `-MF FILE`.

    The judge adds its own `-M` to make the compiler print all headers. The user's options would
    send that list to a file, or leave headers out of it.
    """
    for before, word in pairwise(["", *arguments]):
        if not word.startswith("-M") and before not in _DEPENDENCY_OPTIONS_WITH_VALUE:
            yield word


def _prerequisites(rules: str) -> Iterator[str]:
    """Yield the files from the output of `g++ -M`, which looks like `target: a.cpp a.h`."""
    for line in re.findall(r"(?m)^target:(.*)", rules.replace("\\\n", " ")):
        for word in re.findall(r"(?:\\[ \t]|[^ \t])+", line):
            yield re.sub(r"\\([ \t#:])", r"\1", word).replace("$$", "$")


def _linked_files(call: CompilerCall) -> Iterator[str]:
    """Yield the files that the linker read, from the list that its option `-t` printed.

    A line is a path, or has the form `archive(member)` or `(archive)member`.
    """
    # A static program has hundreds of members from a few archives, so check each name only once.
    names = {
        name
        for line in call.stdout.split("\n")
        for name in (line, *line.replace("(", ")").split(")"), line.rpartition("(")[0])
    }
    folder = call.full_path("")
    for name in names:
        path = name if name.startswith(os.sep) else folder + name
        # Most names are not files, and `access` finds that out much faster than `isfile`.
        if "\0" not in path and os.access(path, os.F_OK) and os.path.isfile(path):
            yield name


def _library_candidates(words: list[str]) -> Iterator[str]:
    """Yield every path where the linker might look for a library, such as `libm.a` for `-lm`."""
    folders = {*_option_values(words, "-L"), _LOCAL_LIBRARIES}
    # Add LIBRARY_PATH, because the compiler gives the linker only those of its folders that already
    # exist.
    folders.update(filter(None, os.environ.get("LIBRARY_PATH", "").split(os.pathsep)))
    for name in _option_values(words, "-l"):
        files = [name[1:]] if name[0] == ":" else [f"lib{name}{end}" for end in _LIBRARY_EXTENSIONS]
        yield from (os.path.join(folder, file) for folder in folders for file in files)


def _option_values(words: list[str], option: str) -> set[str]:
    """Return the values of an option that is written as `-Lvalue` or as `-L value`."""
    pairs = pairwise([*words, ""])
    return {
        word.removeprefix(option) or after for word, after in pairs if word.startswith(option)
    } - {""}
