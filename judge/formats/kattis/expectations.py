"""What a package demands of each submission: its folder's rule, and submissions.yaml."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import yaml

from judge.files.yaml_source import YamlSource
from judge.formats.kattis.files import PackageFiles, values_of, words_of
from judge.formats.kattis.globs import parse_glob
from judge.formats.kattis.metadata import Version
from judge.model.expectation import BASIC_VERDICTS, Rule
from judge.model.quantities import some
from judge.model.verdict import Verdict

SUBMISSIONS_FOLDER = "submissions"
_FILE = f"{SUBMISSIONS_FOLDER}/submissions.yaml"
AC, WA, TLE, RTE = BASIC_VERDICTS
_LEGACY_FOLDERS = {
    "accepted": Rule((AC,), bounds_time_limit=True),
    "wrong_answer": Rule((AC, WA), (WA,)),
    "time_limit_exceeded": Rule((AC, WA, TLE), (TLE,)),
    "run_time_error": Rule(required=(RTE,)),
}
_FINAL_FOLDERS = {
    "accepted": Rule((AC,), bounds_time_limit=True),
    "rejected": Rule(required=(WA, TLE, RTE)),
    "wrong_answer": Rule((AC, WA), (WA,), bounds_time_limit=True),
    "time_limit_exceeded": Rule((AC, TLE), (TLE,)),
    "run_time_error": Rule((AC, RTE), (RTE,), bounds_time_limit=True),
    "brute_force": Rule((AC, TLE, RTE), (TLE, RTE)),
}
_RULE_KEYS = ("permitted", "required", "message", "use_for_time_limit", "score")
_KEYS = (*_RULE_KEYS, "language", "entrypoint", "authors", "model_solution")


class Demand(NamedTuple):
    rules: tuple[Rule, ...] = ()
    language: str = ""
    entry: str = ""


class Demands:
    def __init__(
        self, files: PackageFiles, version: Version, cases: Sequence[str], *, has_messages: bool
    ) -> None:
        """`has_messages` where the package's own validator writes them; ours is worded apart."""
        self._has_messages = has_messages
        self._dropped_messages = False
        self._unchecked_scopes: set[str] = set()
        legacy = version is Version.LEGACY
        self.folders = dict(_LEGACY_FOLDERS if legacy else _FINAL_FOLDERS)
        self._cases = cases
        self._patterns: dict[str, tuple[Callable[[str], object], Demand]] = {}
        self._unread = legacy and files.exists(_FILE)
        if not legacy and files.exists(_FILE):
            source = files.read_yaml(_FILE)
            entries = source.entries(source.root, None) if source.root else {}
            for pattern, (key, value) in entries.items():
                matches = source.parsed(key, f"`{pattern}`", parse_glob)
                self._patterns[pattern] = matches, self._demand(source, pattern, value)

    def of(self, name: str) -> Demand:
        """`name` is the path from the package."""
        inside = name.removeprefix(f"{SUBMISSIONS_FOLDER}/")
        folder = self.folders.get(inside.split("/")[0])
        rules, language, entry = [folder] if folder else [], "", ""
        for matches, demand in self._patterns.values():
            if matches(inside):
                rules += demand.rules
                language, entry = demand.language or language, demand.entry or entry
        if not self._has_messages and any(rule.message for rule in rules):
            self._dropped_messages = True
            rules = [rule._replace(message="") for rule in rules]
        return Demand(tuple(rules), language, entry)

    def account_for(self, names: Sequence[str], note: Callable[[str], None]) -> None:
        if self._unread:
            note(f"{_FILE} is not read, as the package's version is legacy")
        if self._dropped_messages:
            note(f"{_FILE}: `message` is not checked, as the package has no output validator")
        if self._unchecked_scopes:
            scopes = some(sorted(self._unchecked_scopes))
            note(f"{_FILE}: what is required in {scopes} is not checked, as no case is there")
        inside = [name.removeprefix(f"{SUBMISSIONS_FOLDER}/") for name in names]
        idle = [
            f"`{pattern}`"
            for pattern, (matches, _) in self._patterns.items()
            if pattern not in self.folders and not any(map(matches, inside))
        ]
        if idle:
            note(f"{_FILE}: no submission matches {some(idle)}")

    def _demand(self, source: YamlSource, pattern: str, node: yaml.Node) -> Demand:
        given = values_of(source, node, None)
        # Any other key is a pattern for cases, and holds a mapping.
        groups = [key for key, value in given.items() if isinstance(value, yaml.MappingNode)]
        entries = source.entries(node, (*_KEYS, *groups))
        rules = []
        if pattern.rstrip("/") in self.folders:
            folder = pattern.rstrip("/")
            self.folders[folder] = _changed(self.folders[folder], source, given)
        elif given.keys() & _RULE_KEYS:
            rules.append(_changed(Rule(), source, given))
        for scope in (key for key in groups if key not in _KEYS):
            key = entries[scope][0]
            cases = frozenset(filter(source.parsed(key, f"`{scope}`", parse_glob), self._cases))
            if not (cases or self._is_in_empty_group(scope)):
                raise source.error(key, f"`{scope}` matches no case; give its path from data/")
            settings = values_of(source, given[scope], _RULE_KEYS)
            rule = _changed(Rule(scope=scope, cases=cases), source, settings)
            if cases:
                rules.append(rule)
            elif rule.required or rule.message:
                self._unchecked_scopes.add(f"`{scope}`")
        texts = {k: source.text(given[k], k) for k in ("language", "entrypoint") if k in given}
        return Demand(
            tuple(rules), language=texts.get("language", ""), entry=texts.get("entrypoint", "")
        )

    def _is_in_empty_group(self, scope: str) -> bool:
        """Tell a pattern for samples or secret cases, where there are none, from a mistyped one."""
        empty = {"sample", "secret"} - {case.split("/")[0] for case in self._cases}
        return scope.split("/")[0] in empty or any(map(parse_glob(scope), empty))


def _changed(rule: Rule, source: YamlSource, given: dict[str, yaml.Node]) -> Rule:
    if "score" in given:
        raise source.error(given["score"], "score: only a scoring problem has one; remove it")
    if "permitted" in given:
        rule = rule._replace(permitted=_verdicts(source, given["permitted"], "permitted"))
    if "required" in given:
        required = _verdicts(source, given["required"], "required")
        rule = rule._replace(required=() if required == BASIC_VERDICTS else required)
    if "message" in given:
        rule = rule._replace(message=source.text(given["message"], "message"))
    used = True
    if node := given.get("use_for_time_limit"):
        match source.text(node, "use_for_time_limit"):
            case "lower":
                rule = rule._replace(permitted=tuple(v for v in rule.permitted if v is not TLE))
            case "upper":
                rule = rule._replace(required=(TLE,))
            case _:
                used = source.boolean(node, "use_for_time_limit")
    if not set(rule.permitted).intersection(rule.required or BASIC_VERDICTS):
        message = "no verdict that this requires is permitted; correct `permitted` or `required`"
        raise source.error(next(iter(given.values())), message)
    return rule._replace(bounds_time_limit=used and TLE not in rule.permitted)


def _verdicts(source: YamlSource, node: yaml.Node, key: str) -> tuple[Verdict, ...]:
    words = words_of(source, node, key)
    if not words or not set(words) <= set(BASIC_VERDICTS):
        raise source.error(node, f"{key}: write a list of some of [{', '.join(BASIC_VERDICTS)}]")
    return tuple(verdict for verdict in BASIC_VERDICTS if verdict in words)
