"""Add code to a mutant that detects an endless loop, so that it can stop before the time limit.

A variable "controls" a loop if it is used in a condition, or to compute another variable that
controls the loop. If all these variables have the same values as in an earlier iteration, the loop
never ends. Other variables, such as a running total, may keep changing.
"""

import ast
from pathlib import Path

from judge.commands.mutate.edits import loop_watch
from judge.commands.mutate.edits.source import parse

# This code must run before the text that `with_watched_loops` returns.
WATCH_SETUP = (
    f"exec({Path(loop_watch.__file__).read_text(encoding='utf-8')!r}, "
    "globals().setdefault('_judge_watch', {}))"
)
# A loop with one of these nodes is not watched, because its variables do not show all its state.
_UNSUPPORTED_NODES = (
    *(ast.Yield, ast.YieldFrom, ast.Await, ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef),
    *(ast.ClassDef, ast.Import, ast.ImportFrom, ast.With, ast.Match),
)
# With threads, processes or signals, a program can exit successfully while one of its loops is
# still running. So a program that uses one of these names gets no checks.
_EARLY_EXIT_NAMES = ("signal", "daemon", "_exit", "fork", "multiprocessing")
_CATCHING_NODES = (ast.Try, ast.TryStar, ast.With)


def with_watched_loops(text: str, *, whole_program: bool) -> str | None:
    """Return the Python program `text` with a check for an endless loop in each `while` loop.

    The check is a call to a `LoopWatch`. Loops that it cannot handle are left unchanged, and if
    that is all of them, the result is None. `whole_program` is false if the solution has other
    files too.
    """
    tree = parse(text)
    nodes = list(ast.walk(tree))
    fields = ("id", "attr", "arg", "name", "module")
    if any(getattr(node, field, None) in _EARLY_EXIT_NAMES for node in nodes for field in fields):
        return None
    # Any statement can end a loop by raising an exception. If nothing catches it, the mutant fails
    # anyway. But if it may be caught, any variable could decide whether the loop ends.
    inserter = _WatchInserter(
        not whole_program or any(isinstance(node, _CATCHING_NODES) for node in nodes)
    )
    tree = inserter.visit(tree)
    return ast.unparse(tree) if inserter.loops else None


class _WatchInserter(ast.NodeTransformer):
    """Inserts a call to a `LoopWatch` at the start of the body of each `while` loop."""

    def __init__(self, all_control: bool) -> None:
        self._all_control = all_control
        self.loops = 0

    def visit_While(self, loop: ast.While) -> ast.AST | list[ast.stmt]:
        if any(isinstance(node, _UNSUPPORTED_NODES) for node in ast.walk(loop)):
            return self.generic_visit(loop)
        names = _names(loop)
        controlling = names if self._all_control else _controlling_names(loop)
        added_to = (node.target for node in ast.walk(loop) if isinstance(node, ast.AugAssign))
        counters = _names(*added_to) - controlling
        groups = ", ".join(
            str(sorted(group)) for group in (controlling, counters, names - controlling)
        )
        self.generic_visit(loop)

        self.loops += 1
        watch = f"_judge_loop_{self.loops}"
        setup, check = parse(
            f"{watch} = _judge_watch['LoopWatch']({groups})\n{watch}(locals(), globals())"
        ).body
        loop.body.insert(0, check)
        return [setup, loop]


def _controlling_names(loop: ast.While) -> set[str]:
    """Return the names of the variables that control whether the loop ends."""
    controlling = _names(loop.test) - _diverging_counter(loop)
    assignments = []
    for node in ast.walk(ast.Module(loop.body, [])):
        match node:
            case ast.If(test) | ast.While(test):
                controlling |= _names(test)
            case ast.For(target, items):
                controlling |= _names(target, items)
            case ast.Assign() | ast.AugAssign() | ast.Expr() if not _has_side_effects(node):
                assignments.append(node)
            case ast.stmt():
                controlling |= _names(node)
    while sources := [each for each in assignments if _assigned_names(each) & controlling]:
        controlling |= _names(*sources)
        assignments = [each for each in assignments if each not in sources]
    return controlling


def _diverging_counter(loop: ast.While) -> set[str]:
    """Return the loop's counter if it moves in the wrong direction, and otherwise an empty set.

    For example, return {"i"} for `while i < n: i -= 1`. Such a counter can never end the loop.
    """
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
    """Return whether the statement may change an object, and not only assign to a variable."""
    return any(
        isinstance(node, ast.Attribute) or (isinstance(node, ast.Subscript) and _is_store(node))
        for node in ast.walk(statement)
    )


def _is_store(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)


def _assigned_names(statement: ast.stmt) -> set[str]:
    return _names(*filter(_is_store, ast.walk(statement)))


def _names(*trees: ast.AST) -> set[str]:
    return {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}
