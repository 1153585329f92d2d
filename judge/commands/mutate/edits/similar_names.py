"""The mutation operators that replace a name or a string with a similar one.

Replacing every name with every other name would mostly give mutants that crash at once. Two names
are similar if they are assigned together (`width, length = ...`) or in the same way
(`n = int(input())` and `m = int(input())`).
"""

import ast
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import TypeVar

from judge.commands.mutate.edits.operators import is_text
from judge.commands.mutate.edits.source import Source
from judge.commands.mutate.result import Edit

_MAX_NAMES = 3
_MAX_STRINGS = 2
_MAX_DISTANCE = 20
_SCOPES = (ast.Module, ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_PAIRS = (
    *(("min", "max"), ("any", "all"), ("floor", "ceil"), ("lower", "upper"), ("pop", "popleft")),
    *(("find", "rfind"), ("startswith", "endswith"), ("bisect_left", "bisect_right")),
)
_COUNTERPARTS = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])}

Item = TypeVar("Item")
# Maps each name in a scope to the names that are similar to it, the most similar first.
SimilarNames = dict[str, list[str]]


def similar_name_edits(source: Source) -> Iterator[Edit]:
    """Yield every edit that replaces a name or a string with a similar one."""
    mutable = set(source.nodes_to_mutate())
    scopes: list[tuple[ast.AST, SimilarNames]] = [(source.tree, {})]
    while scopes:
        scope, outer = scopes.pop()
        nodes = list(_nodes_in_scope(scope))
        similar = outer | _find_similar_names(nodes)
        scopes += [(node, similar) for node in nodes if isinstance(node, _SCOPES)]
        nodes = [node for node in nodes if node in mutable]
        yield from _name_edits(source, nodes, similar)
        yield from _string_edits(source, nodes)


def _name_edits(source: Source, nodes: list[ast.AST], similar: SimilarNames) -> Iterator[Edit]:
    for node in nodes:
        match node:
            case ast.Name(name, ast.Load()) if name in _COUNTERPARTS and name not in similar:
                yield source.replace(node, _COUNTERPARTS[name], "name")
            case ast.Name(name, ast.Load()):
                yield from (source.replace(node, each, "name") for each in similar.get(name, ()))
            case ast.AugAssign(ast.Name(name) as target):
                yield from (source.replace(target, each, "name") for each in similar.get(name, ()))
            case ast.Attribute(attr=name) if name in _COUNTERPARTS:
                end = source.span(node)[1]
                yield Edit(end - len(name), end, _COUNTERPARTS[name], "name")
            case ast.Tuple([ast.Name(one) as first, ast.Name(other) as second], ast.Store()):
                start, end = source.span(first)[0], source.span(second)[1]
                yield Edit(start, end, f"{other}, {one}", "name")


def _string_edits(source: Source, nodes: list[ast.AST]) -> Iterator[Edit]:
    """Yield edits that replace each string with the strings nearest to it in the source.

    A string of one character is swapped only with another string of one character.
    """
    strings = [node for node in nodes if isinstance(node, ast.expr) and is_text(node)]
    places = sorted((source.span(node), source.segment(node)) for node in strings)
    is_letter = {source.segment(node): len(ast.literal_eval(node)) == 1 for node in strings}
    for index, (span, text) in enumerate(places):
        others = (
            other
            for _, other in _by_distance(places, index)
            if other != text and is_letter[other] == is_letter[text] and "\n" not in other
        )
        for other in list(dict.fromkeys(others))[:_MAX_STRINGS]:
            yield Edit(*span, other, "constant")


def _nodes_in_scope(scope: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes of a module or function, in source order.

    A function that is defined inside it is yielded as one node, without the nodes that it contains.
    """
    waiting = list(ast.iter_child_nodes(scope))[::-1]
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, _SCOPES):
            waiting += list(ast.iter_child_nodes(node))[::-1]


def _find_similar_names(nodes: list[ast.AST]) -> SimilarNames:
    together: list[list[str]] = []
    same_way: dict[Hashable, list[str]] = defaultdict(list)
    for node in nodes:
        match node:
            case ast.Tuple(items, ast.Store()) | ast.List(items, ast.Store()):
                together.append(_plain_names(items))
            case ast.Assign(targets, value):
                together.append(_plain_names(targets))
                same_way[_shape(value)] += _plain_names(targets)
            case ast.AnnAssign(target, value=ast.expr() as value):
                same_way[_shape(value)] += _plain_names([target])
            case ast.For(target, items) | ast.comprehension(target, items):
                way = _shape(items.func if isinstance(items, ast.Call) else items)
                same_way["loop", way] += _plain_names([target])
            case ast.arg(name, hint) if name != "self":
                same_way["parameter", hint and ast.dump(hint)].append(name)

    similar: SimilarNames = {}
    for group in (*together, *same_way.values()):
        for index, name in enumerate(group):
            alike = dict.fromkeys([*similar.get(name, ()), *_by_distance(group, index)])
            similar[name] = [each for each in alike if each != name][:_MAX_NAMES]
    return similar


def _plain_names(targets: Iterable[ast.expr]) -> list[str]:
    return [each.id for each in targets if isinstance(each, ast.Name) and each.id != "_"]


def _shape(value: ast.expr) -> tuple[object, ...]:
    """Return the structure of an expression, without its variable names and constant values.

    For example, `a + 1` and `b + 2` have the same shape.
    """
    called = {node.func for node in ast.walk(value) if isinstance(node, ast.Call)}
    return tuple(
        (
            type(node.value if isinstance(node, ast.Constant) else node),
            getattr(node, "id", getattr(node, "attr", None)) if node in called else None,
        )
        for node in ast.walk(value)
    )


def _by_distance(items: list[Item], index: int) -> list[Item]:
    """Return the items around `index`, the nearest first."""
    near = range(max(0, index - _MAX_DISTANCE), min(len(items), index + _MAX_DISTANCE + 1))
    return [items[other] for other in sorted(near, key=lambda other: abs(other - index))]
