"""Apply judge.yaml and the user settings to a problem. Every format uses this."""

import os
from pathlib import Path

import yaml

from judge.checkers.names import parse_checker
from judge.files.units import parse_duration, parse_size, parse_tolerance
from judge.files.yaml_source import YamlSource
from judge.formats.user_settings import UserSettings
from judge.languages.programs import read_program
from judge.languages.settings import language_table, read_languages
from judge.model.checker import Checker, Exact, Protocol, ProtocolProgram, ScoreUnit, Tokens
from judge.model.errors import JudgeError
from judge.model.file_io import FileIO, file_io_of, parse_file_io
from judge.model.problem import Problem, Solution, SpecFile
from judge.model.program import Program

CONFIG_NAME = "judge.yaml"
FILE_IO_WITH_INTERACTOR = (
    "cannot be used in an interactive problem, because a solution talks to the interactor "
    "through stdin and stdout"
)
WRONG_CONFIG_NAMES = ("judge.yml", "judge.yaml.txt", "Judge.yaml", "JUDGE.YAML", "judge.YAML")
_KEYS = (
    *("name", "time_limit", "memory_limit", "output_limit", "checker", "interactor", "validator"),
    *("tidy", "generator", "visualizer", "reference", "languages", "raw_cases", "sandbox"),
    *("file_io", "spec", "groups", "expected_scores", "graders", "generate"),
)
_PROTOCOLS: dict[str, Protocol] = {"testlib": "testlib", "kattis": "kattis", "cms": "cms"}
_SCORE_UNITS: dict[str, ScoreUnit] = {
    "points": "points",
    "fraction": "fraction",
    "percent": "percent",
}
_PROGRAM_KEYS = ("program", "protocol", "time_limit", "score_unit")
_PROGRAM_SYNTAX = "{program: PATH, protocol: testlib or kattis}"
_CHECKER_ADVICE = (
    f"write exact, tokens, tokens-nocase, {{float: 1e-6}}, float-nocase=1e-6 or {_PROGRAM_SYNTAX}"
)
_UNUSED_CHECKER_ERRORS = {
    "kattis": "a kattis interactor gives the verdict itself; remove the checker",
    "testlib": "`exact` cannot check the output of an interactor; write tokens, or remove the "
    "checker",
}


class Config:
    """The settings in a problem's judge.yaml, and the user's languages. Both files are optional.

    `languages` is the table of languages for solutions. `helper_languages` is the one for helper
    programs, and ignores the user settings. Otherwise a user's flag such as `-DNDEBUG` could turn
    off the checks of a checker, and the same problem would make different cases for each user.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._settings: dict[str, yaml.Node] = {}
        user = UserSettings(problem_keys=_KEYS)
        path = root / CONFIG_NAME
        if not (path.exists() or path.is_symlink()):
            for name in WRONG_CONFIG_NAMES:
                if (root / name).exists():
                    raise JudgeError(f"{name}: is not read; rename it to {CONFIG_NAME}")
            self.languages = user.languages_without_judge_yaml()
            self.helper_languages = language_table()
            return
        self._source = source = YamlSource(path, CONFIG_NAME)
        self._settings = source.values(source.root, _KEYS)
        node = self._settings.pop("languages", None)
        changed = read_languages(source, node) if node else ()
        self.languages = language_table(changed, user.languages)
        self.helper_languages = language_table(changed)

    def sets(self, key: str) -> bool:
        """Return whether judge.yaml has this key."""
        return key in self._settings

    def section(self, key: str) -> tuple[YamlSource, yaml.Node] | None:
        """Return the unread value of a key, or None if judge.yaml does not have the key.

        `applied_to` does not read some keys, such as `groups`, which needs the cases.
        """
        return (self._source, self._settings[key]) if self.sets(key) else None

    def applied_to(self, problem: Problem) -> Problem:
        """Return the problem with these settings in place of its own."""
        if self.sets("interactor"):
            problem = problem._replace(checker=Exact())
        for name, value in self._settings.items():
            try:
                problem = self._with_setting(problem, name, value)
            except ValueError as error:
                raise self._source.error(value, f"{name}: {error}") from None
        if self.sets("groups") or self.sets("expected_scores"):
            problem = problem._replace(has_point_settings=True)
        if problem.interactor and self.sets("checker"):
            protocol = problem.interactor.protocol
            is_exact = isinstance(problem.checker, Exact)
            if is_exact if protocol == "testlib" else not is_exact:
                message = f"checker: {_UNUSED_CHECKER_ERRORS[protocol]}"
                raise self._source.error(self._settings["checker"], message)
        if problem.interactor and self.sets("file_io") and problem.file_io.uses_files:
            message = f"file_io: {FILE_IO_WITH_INTERACTOR}; remove this line"
            raise self._source.error(self._settings["file_io"], message)
        return problem

    def _with_setting(self, problem: Problem, name: str, value: yaml.Node) -> Problem:
        source, limits = self._source, problem.limits
        match name:
            case "name":
                return problem._replace(name=source.text(value, name))
            case "raw_cases":
                return problem._replace(raw_cases=source.boolean(value, name))
            case "generate":
                return problem._replace(has_recipes=True)
            case "sandbox":
                return problem._replace(sandbox=source.boolean(value, name))
            case "file_io":
                return problem._replace(file_io=self._file_io(value))
            case "validator":
                validators = (*problem.validators, self._program(value, name))
                return problem._replace(validators=tuple(dict.fromkeys(validators)))
            case "tidy":
                return problem._replace(tidy=self._program(value, name))
            case "generator":
                return problem._replace(generator=self._program(value, name))
            case "spec":
                spec_name = self._existing_file(value, name)
                return problem._replace(spec=SpecFile(spec_name, self._root / spec_name))
            case "visualizer":
                return problem._replace(visualizer=self._program(value, name))
            case "reference":
                return problem._replace(reference=Solution(self._program(value, name)))
            case "time_limit":
                limits = limits._replace(time_s=parse_duration(source.text(value, name)))
            case "memory_limit":
                limits = limits._replace(memory_bytes=parse_size(source.text(value, name)))
            case "output_limit":
                limits = limits._replace(output_bytes=parse_size(source.text(value, name)))
            case "checker":
                return problem._replace(checker=self._checker(value))
            case "interactor":
                if (interactor := self._protocol_program(value)).protocol == "cms":
                    raise ValueError("`cms` is a protocol for checkers; write testlib or kattis")
                return problem._replace(interactor=interactor)
            case "graders":
                from judge.formats.graders import read_graders

                def find_file(node: yaml.Node) -> Path:
                    return self._root / self._existing_file(node, "a grader's file")

                graders = read_graders(source, value, self.languages, find_file)
                return problem._replace(graders=graders)
        return problem._replace(limits=limits)

    def _file_io(self, value: yaml.Node) -> FileIO:
        if isinstance(value, yaml.SequenceNode):
            return file_io_of(self._source.words(value, "file_io"))
        # `file_io: true` does not mean that the files are true.in and true.out.
        if isinstance(value, yaml.MappingNode) or value.tag.endswith((":bool", ":null")):
            raise ValueError("write `sum` for sum.in and sum.out, or `[input.txt, output.txt]`")
        return parse_file_io(self._source.text(value, "file_io"))

    def _checker(self, value: yaml.Node) -> Checker:
        if isinstance(value, yaml.ScalarNode):
            return parse_checker(value.value, _CHECKER_ADVICE)
        if not (isinstance(value, yaml.MappingNode) and value.value):
            raise ValueError(_CHECKER_ADVICE)
        nodes = self._source.values(value, ("float", *_PROGRAM_KEYS))
        if "float" not in nodes:
            return self._protocol_program(value)
        if len(nodes) > 1:
            raise ValueError(f"`float` cannot be used with other keys; {_CHECKER_ADVICE}")
        tolerance = self._source.parsed(nodes["float"], "float", parse_tolerance)
        return Tokens(absolute=tolerance, relative=tolerance)

    def _protocol_program(self, value: yaml.Node) -> ProtocolProgram:
        """Read the settings of a checker program or an interactor."""
        source = self._source
        if not isinstance(value, yaml.MappingNode):
            raise ValueError(f"write {_PROGRAM_SYNTAX}")
        nodes = source.values(value, _PROGRAM_KEYS)
        # The protocol has no default, because a wrong guess gives wrong verdicts: the same
        # arguments and exit statuses mean different things in the two protocols.
        if missing := [name for name in ("program", "protocol") if name not in nodes]:
            raise ValueError(f"`{missing[0]}` is missing; write {_PROGRAM_SYNTAX}")
        name = source.text(nodes["protocol"], "protocol")
        if name.lower() not in _PROTOCOLS:
            message = f"protocol: cannot read `{name}`; write testlib, kattis or cms"
            raise source.error(nodes["protocol"], message)
        try:
            program = self._program(nodes["program"], "program")
        except ValueError as error:
            raise source.error(nodes["program"], f"program: {error}") from None
        helper = ProtocolProgram(program, _PROTOCOLS[name.lower()])
        if node := nodes.get("score_unit"):
            unit = _SCORE_UNITS.get(source.text(node, "score_unit").lower())
            if helper.protocol != "testlib":
                message = f"the {helper.protocol} protocol has its own unit; remove this key"
                raise source.error(node, f"score_unit: {message}")
            if unit is None:
                raise source.error(node, "score_unit: write points, fraction or percent")
            helper = helper._replace(score_unit=unit)
        if "time_limit" not in nodes:
            return helper
        time_s = source.parsed(nodes["time_limit"], "time_limit", parse_duration)
        return helper._replace(limits=helper.limits._replace(time_s=time_s))

    def _existing_file(self, value: yaml.Node, key: str) -> str:
        name = os.path.normpath(self._source.text(value, key))
        if key == "spec" and ".." in name and " " in name and not (self._root / name).exists():
            raise ValueError("save the spec in a file, and write its path: `spec: input.spec`")
        if not os.path.lexists(self._root / name):
            if "\\" in name:
                raise ValueError(f"no such file: {name}; write `/` in place of `\\`")
            raise ValueError(f"no such file: {name}; give its path from the problem folder")
        return name

    def _program(self, value: yaml.Node, key: str) -> Program:
        name = self._existing_file(value, key)
        languages = self.languages if key == "reference" else self.helper_languages
        try:
            return read_program(name, self._root, languages)
        except JudgeError as error:
            raise ValueError(str(error)) from None
