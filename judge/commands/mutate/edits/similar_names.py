"""One name or word written for another that is easily taken for it.

Swapping every name for every other would give mostly mutants that crash at once. Names are alike
if they are bound side by side (`width, length = ...`) or in the same way (`n = int(input())`).
"""

import ast
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import TypeVar

from judge.commands.mutate.edits.operators import is_text
from judge.commands.mutate.edits.source import Edit, Source

_MAX_NAMES = 3
_MAX_WORDS = 2
_REACH = 20
_SCOPES = (ast.Module, ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_PAIRS = (
    *(("min", "max"), ("any", "all"), ("floor", "ceil"), ("lower", "upper"), ("pop", "popleft")),
    *(("find", "rfind"), ("startswith", "endswith"), ("bisect_left", "bisect_right")),
)
_TWINS = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])}

Item = TypeVar("Item")
# For each name in a scope, the names that are like it, the likest first.
Likeness = dict[str, list[str]]


def mix_ups(source: Source) -> Iterator[Edit]:
    working = set(source.working_nodes())
    scopes: list[tuple[ast.AST, Likeness]] = [(source.tree, {})]
    while scopes:
        scope, outer = scopes.pop()
        nodes = list(_own_nodes(scope))
        likeness = outer | _likeness(nodes)
        scopes += [(node, likeness) for node in nodes if isinstance(node, _SCOPES)]
        nodes = [node for node in nodes if node in working]
        yield from _names(source, nodes, likeness)
        yield from _words(source, nodes)


def _names(source: Source, nodes: list[ast.AST], likeness: Likeness) -> Iterator[Edit]:
    for node in nodes:
        match node:
            case ast.Name(name, ast.Load()) if name in _TWINS and name not in likeness:
                yield source.replace(node, _TWINS[name], "name")
            case ast.Name(name, ast.Load()):
                yield from (source.replace(node, each, "name") for each in likeness.get(name, ()))
            case ast.AugAssign(ast.Name(name) as target):
                yield from (source.replace(target, each, "name") for each in likeness.get(name, ()))
            case ast.Attribute(attr=name) if name in _TWINS:
                end = source.span(node)[1]
                yield Edit(end - len(name), end, _TWINS[name], "name")
            case ast.Tuple([ast.Name(one) as first, ast.Name(other) as second], ast.Store()):
                start, end = source.span(first)[0], source.span(second)[1]
                yield Edit(start, end, f"{other}, {one}", "name")


def _words(source: Source, nodes: list[ast.AST]) -> Iterator[Edit]:
    """Put in each string's place those that stand nearest, a letter for a letter."""
    strings = [node for node in nodes if isinstance(node, ast.expr) and is_text(node)]
    places = sorted((source.span(node), source.segment(node)) for node in strings)
    is_letter = {source.segment(node): len(ast.literal_eval(node)) == 1 for node in strings}
    for index, (span, text) in enumerate(places):
        others = (
            other
            for _, other in _by_distance(places, index)
            if other != text and is_letter[other] == is_letter[text] and "\n" not in other
        )
        for other in list(dict.fromkeys(others))[:_MAX_WORDS]:
            yield Edit(*span, other, "constant")


def _own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """Yield them in the order of the text, with inner functions but not their insides."""
    waiting = list(ast.iter_child_nodes(scope))[::-1]
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, _SCOPES):
            waiting += list(ast.iter_child_nodes(node))[::-1]


def _likeness(nodes: list[ast.AST]) -> Likeness:
    side_by_side: list[list[str]] = []
    same_way: dict[Hashable, list[str]] = defaultdict(list)
    for node in nodes:
        match node:
            case ast.Tuple(items, ast.Store()) | ast.List(items, ast.Store()):
                side_by_side.append(_plain_names(items))
            case ast.Assign(targets, value):
                side_by_side.append(_plain_names(targets))
                same_way[_shape(value)] += _plain_names(targets)
            case ast.AnnAssign(target, value=ast.expr() as value):
                same_way[_shape(value)] += _plain_names([target])
            case ast.For(target, items) | ast.comprehension(target, items):
                way = _shape(items.func if isinstance(items, ast.Call) else items)
                same_way["loop", way] += _plain_names([target])
            case ast.arg(name, hint) if name != "self":
                same_way["parameter", hint and ast.dump(hint)].append(name)

    likeness: Likeness = {}
    for group in (*side_by_side, *same_way.values()):
        for index, name in enumerate(group):
            alike = dict.fromkeys([*likeness.get(name, ()), *_by_distance(group, index)])
            likeness[name] = [each for each in alike if each != name][:_MAX_NAMES]
    return likeness


def _plain_names(targets: Iterable[ast.expr]) -> list[str]:
    return [each.id for each in targets if isinstance(each, ast.Name) and each.id != "_"]


def _shape(value: ast.expr) -> tuple[object, ...]:
    """Return what is left of an expression without its variables and the constants' values."""
    called = {node.func for node in ast.walk(value) if isinstance(node, ast.Call)}
    return tuple(
        (
            type(node.value if isinstance(node, ast.Constant) else node),
            getattr(node, "id", getattr(node, "attr", None)) if node in called else None,
        )
        for node in ast.walk(value)
    )


def _by_distance(items: list[Item], index: int) -> list[Item]:
    near = range(max(0, index - _REACH), min(len(items), index + _REACH + 1))
    return [items[other] for other in sorted(near, key=lambda other: abs(other - index))]
