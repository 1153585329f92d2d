"""Write the combined program, which has all the mutants, and read the compiler's errors about it.

The condition `i < n` with the mutants 7 and 8 becomes, in short:

    (mutant != 7 && mutant != 8 ? i < n :
    # 1 "judge-mutant-7"
     mutant == 7 ? i > n :
    # 1 "judge-mutant-8"
     i <= n)

The line markers give each mutant a file name of its own, so a compiler error names the mutant.
The start of the switch gets a file name in the same way, here "judge-site-7-8".
"""

import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from judge.commands.mutate.cpp.preprocessed import Preprocessed
from judge.commands.mutate.cpp.sites import Site, find_sites
from judge.commands.mutate.cpp.source_edits import Change, SourceEdit, changed_words, distinct_edits
from judge.commands.mutate.cpp.syntax import Syntax
from judge.languages.building.compiler_errors import error_lines

# The environment variable that holds the number of the mutant to run. With 0, there is no change.
MUTANT_VARIABLE = "JUDGE_MUTANT"
_CHOSEN = "__judge_mutant"
# The program may not include <stdlib.h>, so `getenv` is declared here, under another name. The
# priority 101 makes the function run before the constructors of the program's global variables.
_SETUP = f"""\
# 1 "judge-setup"
static int {_CHOSEN};
extern char *__judge_getenv(const char *) __asm__("{"_" * (sys.platform == "darwin")}getenv");
__attribute__((constructor(101))) static void __judge_choose_mutant(void) {{
  const char *digit = __judge_getenv("{MUTANT_VARIABLE}");
  while (digit && *digit) {_CHOSEN} = 10 * {_CHOSEN} + (*digit++ - '0');
}}
"""
_CPP_SETUP = "template <class T> char __judge_same_type(T, T);\n"
_MESSAGE = re.compile(r"(?m)^(?P<file>[^\n]*?):(?P<line>\d+):(?:\d+:)? +(?P<text>.*)")
_ERRORS = ("error: ", "fatal error: ")
# GCC and the linker print such a line before the messages about each function.
_NEXT_FUNCTION = re.compile(r"(?m)^(?=.*: (?:In |in function |At (?:global scope|top level)))")
# After an error in a generic lambda, clang says this for each call of it except the first.
_FAILED_LAMBDA = "no matching function for call to object of type '(lambda"
_UNDEFINED_NAME = re.compile(r"undefined (?:reference to .|symbol: )(?:[^\n(']*::)?(\w+)")
_MUTANT_FILE = re.compile(r"judge-mutant-(\d+)")
_SITE_FILE = re.compile(r"judge-site-([\d-]+)")


class _NumberedSite(NamedTuple):
    """A site, with its changes by the number of their mutant."""

    site: Site
    changes: dict[int, Change]


class CombinedSource:
    """One preprocessed source file with its mutants."""

    def __init__(
        self, source: Preprocessed, numbers: dict[SourceEdit, int], *, is_cpp: bool
    ) -> None:
        """Find the mutants, and add them to `numbers`.

        The sources of one solution share `numbers`, so a mutant in a header has one number in all.
        """
        self._source, self._is_cpp = source, is_cpp
        self._sites = [
            _NumberedSite(
                site,
                {
                    numbers.setdefault(edit, len(numbers) + 1): change
                    for change, edit in distinct_edits(source.tokens, site.tokens, site.changes)
                },
            )
            for site in find_sites(Syntax(source.tokens, is_cpp=is_cpp))
        ]
        self._sites.sort(key=lambda each: (each.site.tokens.start, -len(each.site.tokens)))

    def text(self, mutants: Collection[int]) -> str:
        """Return the source of the combined program, with only these mutants."""
        tokens = self._source.tokens
        before: dict[int, str] = defaultdict(str)
        after: dict[int, str] = defaultdict(str)
        for site, changes in self._sites:
            if chosen := {number: each for number, each in changes.items() if number in mutants}:
                first, last = tokens[site.tokens[0]], tokens[site.tokens[-1]]
                opening, closing = self._switch(site, chosen)
                end = last.start + len(last.text)
                marker = f'\n# 1 "judge-site-{"-".join(map(str, chosen))}"\n'
                before[first.start] += f'{marker}{opening}\n# {first.line} "{first.file}"\n'
                after[end] = f'{closing}\n# {last.line} "{last.file}"\n{after[end]}'
        # The compiler takes the name of the main file from the first line, so that stays first.
        text = self._source.text
        position = text.index("\n") + 1
        parts = [text[:position], _SETUP, _CPP_SETUP * self._is_cpp, text[:position]]
        for offset in sorted({*before, *after}):
            parts += text[position:offset], after[offset], before[offset]
            position = offset
        return "".join([*parts, text[position:]])

    def global_mutants(self) -> set[int]:
        """Return the mutants that change the initial value of a global variable."""
        return {number for site, changes in self._sites if site.is_global for number in changes}

    def mutants_on_line(self, file: str, line: int) -> set[int]:
        """Return the mutants of the sites on a line that a compiler's message names."""
        tokens = self._source.tokens
        return {
            number
            for site, changes in self._sites
            for number in changes
            if tokens[site.tokens[0]].file == file
            and line in (tokens[site.tokens[0]].line, tokens[site.tokens[-1]].line)
        }

    def mutants_using(self, name: str) -> set[int]:
        """Return the mutants that add this name, or else all mutants of the sites that have it."""
        adding = {n for _, changes in self._sites for n in changes if changes[n].new == name}
        return adding or {
            number
            for site, changes in self._sites
            if any(self._source.tokens[index].text == name for index in site.tokens)
            for number in changes
        }

    def _switch(self, site: Site, changes: dict[int, Change]) -> tuple[str, str]:
        """Return the text to put before and after a site, so that it runs the chosen mutant.

        The original comes first, because a function takes its `auto` type from its first `return`.
        """
        others = " && ".join(f"{_CHOSEN} != {number}" for number in changes)
        is_original = f"__builtin_expect({others}, 1)"
        left, right = self._conversion(site)
        is_statement = site.use == "statement"
        lines = []
        for index, (number, change) in enumerate(changes.items(), 1):
            code = " ".join(changed_words(self._source.tokens, site.tokens, change))
            checks = [f"(void) {check}" for check in self._type_checks(site, change, code)]
            test = f"{_CHOSEN} == {number}" if index < len(changes) else ""
            if is_statement:
                line = f"else {test and f'if ({test})'} {{ {'; '.join([*checks, code])} }}"
            else:
                line = f": {test and f'{test} ?'} ({', '.join([*checks, left + code + right])})"
            lines.append(f'\n# 1 "judge-mutant-{number}"\n{line}')
        if is_statement:
            return f"{{ if ({is_original}) {{ ", f" }}{''.join(lines)} }}"
        return f"({is_original} ? {left}", f"{right}{''.join(lines)})"

    def _conversion(self, site: Site) -> tuple[str, str]:
        """Return the text around each version of an expression that gives them all one type.

        Otherwise `?:` would convert them to a common type, and that could change their values.
        """
        match site.use:
            case "condition":
                return "((", ") ? 1 : 0)"
            case "step":
                return "(void) (", ")"
            case "initializer" if self._is_cpp:
                return f"static_cast<__typeof__({site.variable})>(", ")"
            case "initializer":
                return f"(__typeof__({site.variable})) (", ")"
        return "(", ")"

    def _type_checks(self, site: Site, change: Change, code: str) -> Iterator[str]:
        """Yield expressions that compile only if the types in a mutant are as they must be."""

        def text(tokens: range) -> str:
            return f"({' '.join(self._source.tokens[index].text for index in tokens)})"

        def require(condition: str) -> str:
            return f"sizeof(char[{condition} ? 1 : -1])"

        if change.must_be_long:
            # The class 1 has the integer types.
            value = text(change.must_be_long)
            yield require(f"__builtin_classify_type({value}) == 1 && sizeof {value} == 8")
        if site.use == "value" and self._is_cpp:
            yield f"sizeof(__judge_same_type({text(site.tokens)}, ({code})))"
        elif site.use == "value":
            types = (f"__typeof__((0, {each}))" for each in (text(site.tokens), f"({code})"))
            yield require(f"__builtin_types_compatible_p({', '.join(types)})")


def rejected_mutants(output: str, sources: Collection[CombinedSource]) -> set[int]:
    """Return the mutants that the compiler's errors are about."""
    messages = list(_messages_without_warnings(output))
    groups = list(_error_groups(messages))
    # A bad mutant can break a function, and then there is an error at each of its calls. That is
    # not the fault of the mutants of those calls. So such errors count only if there is no other.
    in_original = {each[0]["text"] for each in groups if not _named(_MUTANT_FILE, each)}
    own_errors = (
        each
        for each in groups
        if each[0]["text"] not in in_original and _FAILED_LAMBDA not in each[0]["text"]
    )
    rejected = {number for each in own_errors for number in _named(_MUTANT_FILE, each)}
    # The switch itself fails if the code must be a constant, for example.
    sites = [_named(_SITE_FILE, each[:1]) for each in groups]
    rejected = rejected.union(*(each for each in sites if rejected.isdisjoint(each)))
    rejected = rejected or {number for each in groups for number in _named(_MUTANT_FILE, each)}
    if rejected:
        return rejected
    for source in sources:
        for message in messages:
            rejected |= source.mutants_on_line(message["file"], int(message["line"]))
        # In C, only the linker notices a call of `max` in a program that defines only `min`.
        for name in _UNDEFINED_NAME.findall(output):
            rejected |= source.mutants_using(name)
    return rejected


def _messages_without_warnings(output: str) -> Iterator[re.Match[str]]:
    """Yield the compiler's messages, except for warnings and the lines that belong only to them."""
    # GCC says only once where a template is used, above all the warnings and errors in it. So those
    # lines are needed if the function has any error.
    for part in _NEXT_FUNCTION.split(output):
        if error_lines(part.encode(errors="surrogateescape")):
            in_warning = False
            for message in _MESSAGE.finditer(part):
                if not message["text"].startswith("note: "):
                    in_warning = message["text"].startswith("warning: ")
                if not in_warning:
                    yield message


def _error_groups(messages: list[re.Match[str]]) -> Iterator[list[re.Match[str]]]:
    """Yield each error, followed by the other messages that belong to it.

    An error in a library's template does not name the code that uses the template. GCC names that
    code in the lines above the error, and clang in the notes below it.
    """
    for index, message in enumerate(messages):
        if message["text"].startswith(_ERRORS):
            start, end = index, index + 1
            while start and not messages[start - 1]["text"].startswith(("note: ", *_ERRORS)):
                start -= 1
            while end < len(messages) and messages[end]["text"].startswith("note: "):
                end += 1
            yield [message, *messages[start:index], *messages[index + 1 : end]]


def _named(pattern: re.Pattern[str], messages: list[re.Match[str]]) -> set[int]:
    """Return the mutant numbers in the first file name of these messages that fits the pattern."""
    match = next(filter(None, (pattern.fullmatch(each["file"]) for each in messages)), None)
    return set(map(int, match[1].split("-"))) if match else set()
