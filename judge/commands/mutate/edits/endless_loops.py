"""Rewrite a mutant so that it proves its own loops endless, which saves waiting for the limit.

A loop that comes back to the same values of all the names that steer it will do so for ever. A name
steers if it is in a condition, or feeds one. A running total does not, and may keep changing.
"""

import ast
from pathlib import Path

from judge.commands.mutate.edits import loop_watch
from judge.commands.mutate.edits.source import parse

# To be run before the text that `with_watched_loops` returns.
WATCH_SETUP = (
    f"exec({Path(loop_watch.__file__).read_text(encoding='utf-8')!r}, "
    "globals().setdefault('_judge_watch', {}))"
)
# With one of these inside, more happens in a loop than its names show.
_UNFOLLOWED = (
    *(ast.Yield, ast.YieldFrom, ast.Await, ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef),
    *(ast.ClassDef, ast.Import, ast.ImportFrom, ast.With, ast.Match),
)
# With one of these words, a program may end well while a loop still turns.
_WAYS_OUT = ("signal", "daemon", "_exit", "fork", "multiprocessing")
_CATCHERS = (ast.Try, ast.TryStar, ast.With)


def with_watched_loops(text: str, *, whole_program: bool) -> str | None:
    """Return None where no loop can be watched."""
    tree = parse(text)
    nodes = list(ast.walk(tree))
    fields = ("id", "attr", "arg", "name", "module")
    if any(getattr(node, field, None) in _WAYS_OUT for node in nodes for field in fields):
        return None
    # Any statement can end a loop by raising. That fails the run too, unless something catches it.
    watcher = _Watcher(not whole_program or any(isinstance(node, _CATCHERS) for node in nodes))
    tree = watcher.visit(tree)
    return ast.unparse(tree) if watcher.loops else None


class _Watcher(ast.NodeTransformer):
    def __init__(self, all_steer: bool) -> None:
        self._all_steer = all_steer
        self.loops = 0

    def visit_While(self, loop: ast.While) -> ast.AST | list[ast.stmt]:
        if any(isinstance(node, _UNFOLLOWED) for node in ast.walk(loop)):
            return self.generic_visit(loop)
        names = _names(loop)
        steering = names if self._all_steer else _steering(loop)
        added_to = (node.target for node in ast.walk(loop) if isinstance(node, ast.AugAssign))
        counters = _names(*added_to) - steering
        groups = ", ".join(str(sorted(group)) for group in (steering, counters, names - steering))
        self.generic_visit(loop)

        self.loops += 1
        watch = f"_judge_loop_{self.loops}"
        setup, look = parse(
            f"{watch} = _judge_watch['LoopWatch']({groups})\n{watch}(locals(), globals())"
        ).body
        loop.body.insert(0, look)
        return [setup, loop]


def _steering(loop: ast.While) -> set[str]:
    steering = _names(loop.test) - _runaway(loop)
    assignments = []
    for node in ast.walk(ast.Module(loop.body, [])):
        match node:
            case ast.If(test) | ast.While(test):
                steering |= _names(test)
            case ast.For(target, items):
                steering |= _names(target, items)
            case ast.Assign() | ast.AugAssign() | ast.Expr() if not _has_side_effects(node):
                assignments.append(node)
            case ast.stmt():
                steering |= _names(node)
    while feeding := [each for each in assignments if _stored(each) & steering]:
        steering |= _names(*feeding)
        assignments = [each for each in assignments if each not in feeding]
    return steering


def _runaway(loop: ast.While) -> set[str]:
    """Return `i` of `while i < n`, if it only ever moves away from `n`: it cannot end the loop."""
    match loop.test:
        case ast.Compare(ast.Name(name), [ast.Lt() | ast.LtE()], [bound]):
            away: type[ast.operator] = ast.Sub
        case ast.Compare(ast.Name(name), [ast.Gt() | ast.GtE()], [bound]):
            away = ast.Add
        case _:
            return set()
    steps = [
        node.target
        for node in ast.walk(loop)
        if isinstance(node, ast.AugAssign)
        and isinstance(node.op, away)
        and isinstance(node.value, ast.Constant)
    ]
    stores = (node for node in ast.walk(loop) if _is_store(node) and name in _names(node))
    moves_away = all(node in steps for node in stores) and name in _names(*steps)
    return {name} if moves_away and name not in _names(bound) else set()


def _has_side_effects(statement: ast.stmt) -> bool:
    """Whether it may change an object, and not just which object a name stands for."""
    return any(
        isinstance(node, ast.Attribute) or (isinstance(node, ast.Subscript) and _is_store(node))
        for node in ast.walk(statement)
    )


def _is_store(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def _stored(statement: ast.stmt) -> set[str]:
    return _names(*filter(_is_store, ast.walk(statement)))


def _names(*trees: ast.AST) -> set[str]:
    return {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}
