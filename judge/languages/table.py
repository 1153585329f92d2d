"""Load the table of languages from languages.yaml, and apply the changes in judge.yaml."""

import os
import shlex
from pathlib import Path
from typing import Any

import yaml

from judge.files.yaml_source import YamlSource
from judge.model.program import Language

_KEYS = ("extensions", "build", "run")
_SOURCE_PLACEHOLDERS = ("{source}", "{sources}", "{folder}")
_OUTPUT_PLACEHOLDERS = ("{binary}", "{build}")
# These PYTHON* variables say where Python finds modules, or make a run repeatable. All others are
# cleared, because they could change a verdict.
_KEPT_PYTHON_SETTINGS = ("HOME", "PATH", "PLATLIBDIR", "USERBASE", "NOUSERSITE", "HASHSEED")


def _read_table() -> tuple[Language, ...]:
    # Every command reads this file, so use libyaml's loader, which is ten times faster.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    table = yaml.load(Path(__file__).with_name("languages.yaml").read_bytes(), loader)
    return tuple(_parse_language(name, row) for name, row in table.items())


def _parse_language(name: str, row: dict[str, Any]) -> Language:
    """Convert one entry of languages.yaml into a Language."""
    variables = row.pop("environment", {})
    if row.get("family") == "python":
        # Python treats an empty variable as unset.
        kept = {"PYTHON" + setting for setting in _KEPT_PYTHON_SETTINGS}
        cleared = {key: "" for key in os.environ if key.startswith("PYTHON") and key not in kept}
        variables = cleared | variables
    for key, value in row.items():
        if key in ("build", "run", "optional_flags", "version", "locate"):
            row[key] = tuple(value.split())
        elif key.endswith("_pattern"):
            row[key] = value.encode()
        elif key == "runtime_mb":
            row[key] = int(value)
        elif isinstance(value, list):
            row[key] = tuple(value)
    environment = tuple(pair for pair in variables.items() if pair[1] or pair[0] in os.environ)
    return Language(name, environment=environment, **row)


BUILT_IN = _read_table()
PYTHON = BUILT_IN[0]
# The language of a program folder that has its own `build` and `run` scripts.
SCRIPTS = Language(
    name="scripts",
    extensions=(),
    build=("/bin/sh", "-c", "[ ! -f build ] || ./build && { [ -x run ] || chmod +x run; }"),
    run=("{build}/run",),
    family="scripts",
)


def read_languages(source: YamlSource, node: yaml.Node) -> tuple[Language, ...]:
    """Return the table of languages with the changes from the `languages` node of judge.yaml.

    The languages that judge.yaml mentions come first in the table. If two languages have the same
    extension, the first one is used.
    """
    built_in = {language.name: language for language in BUILT_IN}
    configured = []
    for name, (key, settings) in source.entries(node, None).items():
        nodes = source.values(settings, _KEYS)
        words = {setting: _read_words(source, value, setting) for setting, value in nodes.items()}
        language = _with_settings(built_in.pop(name.lower(), Language(name, (), ())), words)
        if error := _command_error(language):
            raise source.error(nodes.get(error[0], key), ": ".join(error))
        if not (language.extensions and language.run):
            raise source.error(key, f"`{name}` is a new language; give its `extensions` and `run`")
        configured.append(language)
    return (*configured, *built_in.values())


def _with_settings(language: Language, words: dict[str, tuple[str, ...]]) -> Language:
    """Return the language with the `extensions`, `build` and `run` from judge.yaml applied."""
    if "extensions" in words:
        extensions = tuple("." + word.lower().lstrip(".") for word in words["extensions"])
        language = language._replace(extensions=extensions)
    if "run" in words:
        language = language._replace(run=words["run"], customised=True)
        if _uses_any(language.run, _SOURCE_PLACEHOLDERS) and "build" not in words:
            language = _as_interpreted(language, is_fully_defined="extensions" in words)
    if "build" in words:
        language = language._replace(
            build=words["build"], optional_flags=(), newer_standard="", customised=True
        )
    return language


def _as_interpreted(language: Language, *, is_fully_defined: bool) -> Language:
    """Return the language without a build step, because its new `run` command takes the source.

    `is_fully_defined` means that judge.yaml gives both `extensions` and `run`. The built-in
    environment variables and syntax error pattern are then dropped too, except for Python.
    """
    if language.build:
        return Language(
            language.name,
            language.extensions,
            language.run,
            crash_pattern=language.crash_pattern,
            customised=True,
        )
    if is_fully_defined and language.name != PYTHON.name:
        return language._replace(environment=(), syntax_error_pattern=None)
    return language


def _command_error(language: Language) -> tuple[str, str] | None:
    """Check the language's `build` and `run` commands, and return None if both can work.

    Otherwise return which one is wrong ("build" or "run"), and the reason.
    """
    build, run = language.build, language.run
    if build and not _uses_any(build, _SOURCE_PLACEHOLDERS):
        return "build", "does not name the sources; write `COMPILER -o {binary} {sources}`"
    if (
        build
        and _uses_any(run, _OUTPUT_PLACEHOLDERS)
        and not _uses_any(build, _OUTPUT_PLACEHOLDERS)
    ):
        return "build", "does not name its output; write `COMPILER -o {binary} {sources}`"
    # A placeholder counts only at the start of a word. Braces later in a word may be part of a
    # script, as in `sh -c SCRIPT`.
    needs_build = any(word.startswith(_OUTPUT_PLACEHOLDERS) for word in run)
    if run and not build and (not _uses_any(run, _SOURCE_PLACEHOLDERS) or needs_build):
        return "run", "with no `build`, it must run the file; write `PROGRAM {source}`"
    if run and not _uses_any(run, _SOURCE_PLACEHOLDERS + _OUTPUT_PLACEHOLDERS):
        return "run", "does not name the program; use `{binary}`, `{build}` or `{source}`"
    return None


def _uses_any(command: tuple[str, ...], placeholders: tuple[str, ...]) -> bool:
    """Return whether the command contains any of the placeholders."""
    # `${build}` and `${binary}` are shell variables, not placeholders.
    return any(each in word.replace("${b", "") for word in command for each in placeholders)


def language_of(path: Path, languages: tuple[Language, ...]) -> Language | None:
    """Return the first language that lists the file's extension, or None if there is none."""
    suffix = path.suffix
    spellings = {suffix, suffix.lower()}
    return next((each for each in languages if spellings.intersection(each.extensions)), None)


def is_header(name: str, languages: tuple[Language, ...]) -> bool:
    return any(name.lower().endswith(language.headers) for language in languages)


def _read_words(source: YamlSource, node: yaml.Node, name: str) -> tuple[str, ...]:
    """Return the items of a YAML list, or split a string into words as a shell would."""
    try:
        return source.words(node, name, shlex.split)
    except ValueError as error:
        raise source.error(node, f"{name}: {str(error).lower()}; write it as a list") from None
