"""The languages that solutions may be in, and judge.yaml's changes to them."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import yaml

from judge.model.execution import Command
from judge.model.program import Language
from judge.problem.yaml_source import YamlSource

# These say where Python finds modules, or make a run repeatable. Any other could change a verdict.
_KEPT_SETTINGS = ("HOME", "PATH", "PLATLIBDIR", "USERBASE", "NOUSERSITE", "HASHSEED")
_PYTHON_ENVIRONMENT = {
    # To Python, an empty variable is unset.
    **{
        name: ""
        for name in os.environ
        if name.startswith("PYTHON") and name.removeprefix("PYTHON") not in _KEPT_SETTINGS
    },
    "PYTHONUTF8": "1",
    "PYTHON_COLORS": "0",
    # Cached bytecode outlives an edit that keeps a module's size and second.
    "PYTHONDONTWRITEBYTECODE": "1",
}

PYTHON = Language(
    name="python",
    extensions=(".py",),
    run=("{python}", "{source}"),
    environment=tuple(_PYTHON_ENVIRONMENT.items()),
    # An error in the main file has no stack frames, unlike one from eval() or an import.
    syntax_error_pattern=(
        rb"(?sm)\A(?!.*, line \d+, in )"
        rb'(?:.*^  File "[^\n]*", line \d+$.*^(?:Syntax|Indentation|Tab)Error: '
        rb"|SyntaxError: (?:Non-UTF-8 code|encoding problem|source code cannot))"
    ),
)
BUILT_IN = (PYTHON,)


def read_languages(source: YamlSource, node: yaml.Node) -> tuple[Language, ...]:
    """Return the table after judge.yaml's changes. The first to claim an extension has it."""
    built_in = {language.name: language for language in BUILT_IN}
    configured = []
    for name, (key, settings) in source.entries(node, None).items():
        language = built_in.pop(name.lower(), None) or Language(name, (), ())
        for setting, (_, value) in source.entries(settings, ("extensions", "run")).items():
            words = _words(source, value, setting)
            if setting == "extensions":
                extensions = tuple("." + word.lower().lstrip(".") for word in words)
                language = language._replace(extensions=extensions)
            elif any("{source}" in word for word in words):
                language = language._replace(run=words)
            else:
                raise source.error(value, "run: never names the file; write `PROGRAM {source}`")
        if not (language.extensions and language.run):
            raise source.error(key, f"`{name}` is a new language; give its `extensions` and `run`")
        configured.append(language)
    return (*configured, *built_in.values())


def language_of(path: Path, languages: tuple[Language, ...]) -> Language | None:
    return next((each for each in languages if path.suffix.lower() in each.extensions), None)


def command_for(path: Path, language: Language, root: Path) -> Command:
    """Fill in the language's command. A program that is not found keeps its bare name."""
    program, *arguments = (
        word.replace("{python}", sys.executable).replace("{source}", str(path))
        for word in language.run
    )
    # The run starts in a scratch folder, so its program needs an absolute path.
    if os.sep in program:
        program = str(root / os.path.expanduser(program))
    elif found := shutil.which(program):
        program = os.path.abspath(found)
    return Command((program, *arguments), language.environment)


def _words(source: YamlSource, node: yaml.Node, name: str) -> tuple[str, ...]:
    if isinstance(node, yaml.SequenceNode):
        return tuple(source.text(item, f"each item of {name}") for item in node.value)
    try:
        return tuple(shlex.split(source.text(node, name)))
    except ValueError as error:
        raise source.error(node, f"{name}: {str(error).lower()}; write it as a list") from None
