"""judge.yaml."""

from pathlib import Path
from typing import NamedTuple

import yaml

from judge.model.errors import JudgeError
from judge.model.execution import Limits
from judge.model.problem import Language
from judge.problem.languages import BUILT_IN, read_languages
from judge.problem.units import parse_duration, parse_size
from judge.problem.yaml_source import YamlSource

CONFIG_NAME = "judge.yaml"
_MISNAMED = ("judge.yml", "judge.yaml.txt", "Judge.yaml", "JUDGE.YAML", "judge.YAML")
_KEYS = ("name", "time_limit", "memory_limit", "output_limit", "checker", "languages", "raw_cases")
# Refused, not passed over: judging without them could give a wrong verdict.
_UNSUPPORTED_KEYS = ("interactor", "validator", "tidy", "generator", "visualizer", "reference")


class Config(NamedTuple):
    name: str
    limits: Limits
    languages: tuple[Language, ...] = BUILT_IN
    raw_cases: bool = False


def read_config(root: Path) -> Config:
    config = Config(root.name, Limits())
    path = root / CONFIG_NAME
    if not (path.exists() or path.is_symlink()):
        for name in _MISNAMED:
            if (root / name).exists():
                raise JudgeError(f"{name}: is not read; rename it to {CONFIG_NAME}")
        return config
    source = YamlSource(path, CONFIG_NAME)
    if source.root is None:
        return config
    for name, (_, value) in source.entries(source.root, _KEYS, _UNSUPPORTED_KEYS).items():
        try:
            config = _with_setting(config, source, name, value)
        except ValueError as error:
            raise source.error(value, f"{name}: {error}") from None
    return config


def _with_setting(config: Config, source: YamlSource, name: str, value: yaml.Node) -> Config:
    limits = config.limits
    match name:
        case "name":
            return config._replace(name=source.text(value, name))
        case "languages":
            return config._replace(languages=read_languages(source, value))
        case "raw_cases":
            return config._replace(raw_cases=source.boolean(value, name))
        case "time_limit":
            limits = limits._replace(time_s=parse_duration(source.text(value, name)))
        case "memory_limit":
            limits = limits._replace(memory_bytes=parse_size(source.text(value, name)))
        case "output_limit":
            limits = limits._replace(output_bytes=parse_size(source.text(value, name)))
        case "checker":
            if not isinstance(value, yaml.ScalarNode) or value.value.lower() != "exact":
                raise ValueError("this version supports only `exact`")
    return config._replace(limits=limits)
