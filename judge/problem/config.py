"""judge.yaml."""

import os
from pathlib import Path

import yaml

from judge.model.errors import JudgeError
from judge.model.execution import Limits
from judge.model.problem import Problem, Solution
from judge.model.program import Language, Program
from judge.problem.languages import BUILT_IN, read_languages
from judge.problem.programs import read_program
from judge.problem.units import parse_duration, parse_size
from judge.problem.yaml_source import YamlSource

CONFIG_NAME = "judge.yaml"
_MISNAMED = ("judge.yml", "judge.yaml.txt", "Judge.yaml", "JUDGE.YAML", "judge.YAML")
_KEYS = (
    *("name", "time_limit", "memory_limit", "output_limit", "checker", "interactor", "validator"),
    *("tidy", "generator", "visualizer", "reference", "languages", "raw_cases", "sandbox"),
)


def read_config(root: Path) -> tuple[Problem, tuple[Language, ...]]:
    """Return the problem, still without solutions and cases, and its language table."""
    problem = Problem(root.name, root, Limits())
    path = root / CONFIG_NAME
    if not (path.exists() or path.is_symlink()):
        for name in _MISNAMED:
            if (root / name).exists():
                raise JudgeError(f"{name}: is not read; rename it to {CONFIG_NAME}")
        return problem, BUILT_IN
    source = YamlSource(path, CONFIG_NAME)
    if source.root is None:
        return problem, BUILT_IN
    settings = {name: value for name, (_, value) in source.entries(source.root, _KEYS).items()}
    changes = settings.pop("languages", None)
    reader = _Reader(source, root, read_languages(source, changes) if changes else BUILT_IN)
    for name, value in settings.items():
        try:
            problem = reader.with_setting(problem, name, value)
        except ValueError as error:
            raise source.error(value, f"{name}: {error}") from None
    return problem, reader.languages


class _Reader:
    def __init__(self, source: YamlSource, root: Path, languages: tuple[Language, ...]) -> None:
        self._source = source
        self._root = root
        self.languages = languages

    def with_setting(self, problem: Problem, name: str, value: yaml.Node) -> Problem:
        source, limits = self._source, problem.limits
        match name:
            case "name":
                return problem._replace(name=source.text(value, name))
            case "raw_cases":
                return problem._replace(raw_cases=source.boolean(value, name))
            case "sandbox":
                return problem._replace(sandbox=source.boolean(value, name))
            case "validator":
                return problem._replace(validators=(self._program(value, name),))
            case "tidy":
                return problem._replace(tidy=self._program(value, name))
            case "generator":
                return problem._replace(generator=self._program(value, name))
            case "visualizer":
                return problem._replace(visualizer=self._program(value, name))
            case "reference":
                return problem._replace(reference=Solution(self._program(value, name), None))
            case "time_limit":
                limits = limits._replace(time_s=parse_duration(source.text(value, name)))
            case "memory_limit":
                limits = limits._replace(memory_bytes=parse_size(source.text(value, name)))
            case "output_limit":
                limits = limits._replace(output_bytes=parse_size(source.text(value, name)))
            case "checker":
                if not isinstance(value, yaml.ScalarNode) or value.value.lower() != "exact":
                    raise ValueError("this version supports only `exact`")
            case "interactor":
                raise ValueError("this version does not support it; remove it")
        return problem._replace(limits=limits)

    def _program(self, value: yaml.Node, key: str) -> Program:
        name = os.path.normpath(self._source.text(value, key))
        if not os.path.lexists(self._root / name):
            raise ValueError(f"no such file: {name}; give its path from the problem folder")
        try:
            return read_program(name, self._root, self.languages)
        except JudgeError as error:
            raise ValueError(str(error)) from None
