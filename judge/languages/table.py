"""The languages that programs may be in: languages.yaml, and judge.yaml's changes to it."""

import os
import shlex
from pathlib import Path
from typing import Any

import yaml

from judge.files.yaml_source import YamlSource
from judge.model.program import Language

_KEYS = ("extensions", "build", "run")
_SOURCES = ("{source}", "{sources}", "{folder}")
_PRODUCTS = ("{binary}", "{build}")
# These say where Python finds modules, or make a run repeatable. Any other could change a verdict.
_KEPT_PYTHON_SETTINGS = ("HOME", "PATH", "PLATLIBDIR", "USERBASE", "NOUSERSITE", "HASHSEED")


def _read_table() -> tuple[Language, ...]:
    # Every command reads this, and libyaml's loader is ten times as quick.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    table = yaml.load(Path(__file__).with_name("languages.yaml").read_bytes(), loader)
    return tuple(_language(name, row) for name, row in table.items())


def _language(name: str, row: dict[str, Any]) -> Language:
    variables = row.pop("environment", {})
    if row.get("family") == "python":
        # To Python, an empty variable is unset.
        kept = {"PYTHON" + setting for setting in _KEPT_PYTHON_SETTINGS}
        blanked = {key: "" for key in os.environ if key.startswith("PYTHON") and key not in kept}
        variables = blanked | variables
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
# Of a folder that brings its own `build` and `run` scripts, as in a Kattis package.
SCRIPTS = Language(
    name="scripts",
    extensions=(),
    build=("/bin/sh", "-c", "[ ! -f build ] || ./build && { [ -x run ] || chmod +x run; }"),
    run=("{build}/run",),
    family="scripts",
)


def read_languages(source: YamlSource, node: yaml.Node) -> tuple[Language, ...]:
    """Return the table after judge.yaml's changes. The first to claim an extension has it."""
    built_in = {language.name: language for language in BUILT_IN}
    configured = []
    for name, (key, settings) in source.entries(node, None).items():
        nodes = {setting: value for setting, (_, value) in source.entries(settings, _KEYS).items()}
        words = {setting: _words(source, value, setting) for setting, value in nodes.items()}
        language = _changed(built_in.pop(name.lower(), Language(name, (), ())), words)
        if fault := _fault_in(language):
            raise source.error(nodes.get(fault[0], key), ": ".join(fault))
        if not (language.extensions and language.run):
            raise source.error(key, f"`{name}` is a new language; give its `extensions` and `run`")
        configured.append(language)
    return (*configured, *built_in.values())


def _changed(language: Language, words: dict[str, tuple[str, ...]]) -> Language:
    if "extensions" in words:
        extensions = tuple("." + word.lower().lstrip(".") for word in words["extensions"])
        language = language._replace(extensions=extensions)
    if "run" in words:
        language = language._replace(run=words["run"], customised=True)
        if _names(language.run, _SOURCES) and "build" not in words:
            language = _as_interpreted(language, is_whole="extensions" in words)
    if "build" in words:
        language = language._replace(
            build=words["build"], optional_flags=(), newer_standard="", customised=True
        )
    return language


def _as_interpreted(language: Language, *, is_whole: bool) -> Language:
    """A command that takes the source needs no build, and a whole definition means just itself."""
    if language.build:
        return Language(
            language.name,
            language.extensions,
            language.run,
            crash_pattern=language.crash_pattern,
            customised=True,
        )
    if is_whole and language.name != PYTHON.name:
        return language._replace(environment=(), syntax_error_pattern=None)
    return language


def _fault_in(language: Language) -> tuple[str, str] | None:
    """Return a key whose command cannot work, and why."""
    build, run = language.build, language.run
    if build and not _names(build, _SOURCES):
        return "build", "never names the sources; write `COMPILER -o {binary} {sources}`"
    if build and _names(run, _PRODUCTS) and not _names(build, _PRODUCTS):
        return "build", "never names its output; write `COMPILER -o {binary} {sources}`"
    # Further inside a word, the braces may be a script's own.
    needs_build = any(word.startswith(_PRODUCTS) for word in run)
    if run and not build and (not _names(run, _SOURCES) or needs_build):
        return "run", "with no `build`, it must run the file; write `PROGRAM {source}`"
    if run and not _names(run, _SOURCES + _PRODUCTS):
        return "run", "never names the program; use `{binary}`, `{build}` or `{source}`"
    return None


def _names(command: tuple[str, ...], placeholders: tuple[str, ...]) -> bool:
    # `${build}` is a shell's variable.
    return any(each in word.replace("${b", "") for word in command for each in placeholders)


def language_of(path: Path, languages: tuple[Language, ...]) -> Language | None:
    suffix = path.suffix
    spellings = {suffix, suffix.lower()}
    return next((each for each in languages if spellings.intersection(each.extensions)), None)


def is_header(name: str, languages: tuple[Language, ...]) -> bool:
    return any(name.lower().endswith(language.headers) for language in languages)


def _words(source: YamlSource, node: yaml.Node, name: str) -> tuple[str, ...]:
    if isinstance(node, yaml.SequenceNode):
        return tuple(source.text(item, f"each item of {name}") for item in node.value)
    try:
        return tuple(shlex.split(source.text(node, name)))
    except ValueError as error:
        raise source.error(node, f"{name}: {str(error).lower()}; write it as a list") from None
