"""The limits on the visualizer's calls, and on the outputs that are kept for it."""

import pytest
from support import ADD

from judge.formats.load import Selection, load_problem
from judge.judging.judge_problem import judge_problem
from judge.judging.session import open_session
from judge.model.evidence import Picture
from judge.output.html import gather
from judge.testgen import visualizer

SVG = '<svg xmlns="http://www.w3.org/2000/svg" {}/>'
# This visualizer runs the case's input as Python code.
RUNS_INPUT = "import sys; exec(open(sys.argv[1]).read())"
ECHOES_OUTPUT = f"import sys; print({SVG.format('id=%r')!r} % open(sys.argv[3]).read().strip())"


def pictures(problem, source, on_result=lambda result: None):
    problem.configure("time_limit: 20s", "visualizer: draw.py")
    problem.write("draw.py", source)
    notes = []
    loaded = load_problem(Selection(problem.path), notes.append)
    with open_session(loaded, 2, notes.append) as session:
        results = judge_problem(session, on_result, keep="wrong").results
        return visualizer.draw_pictures(session, gather.most_useful_first(results)), notes


@pytest.mark.slow
def test_visualizer_error_loses_only_that_picture(problem, monkeypatch):
    monkeypatch.setattr(visualizer, "_LIMITS", visualizer._LIMITS._replace(time_s=1))
    monkeypatch.setattr(visualizer, "_BUDGET_S", 120)
    errors = {
        "1": ("1 / 0", "ZeroDivisionError"),
        "hangs": ("import time; time.sleep(20)", "did not end within 1s"),
        "floods": ("print('x' * 3_000_000); import time; time.sleep(20)", "printed over 1MB"),
        "silent": ("pass", "did not print an SVG"),
        "html": ("print('<html/>')", "its root must be <svg"),
        "encoding": ("""print('<?xml version="1.0" encoding="x"?><svg/>')""", "encoding"),
        "entities": ("""print('<!DOCTYPE svg [<!ENTITY a "b">]><svg/>')""", "entities"),
    }
    sizes = {
        "points": ('width="72pt" height="1in"', (96, 96)),
        "box": ('width="100%" viewBox="-1,-1 4 2"', (480, 240)),
        "bare": ('width="nan"', (480, 360)),
    }
    for name, (source, _) in errors.items():
        problem.case(name, source + "\n", "3\n")
    for name, (attributes, _) in sizes.items():
        problem.case(name, f"print({SVG.format(attributes)!r})\n", "3\n")
    problem.solution("print(3)")
    drawn, notes = pictures(problem, RUNS_INPUT)
    for name, (_, message) in errors.items():
        assert message in drawn.of_answers[name]
    for name, (_, size) in sizes.items():
        assert drawn.of_answers[name][1:3] == size
    assert len(notes) == 1 and "is missing 7 of its pictures" in notes[0]


@pytest.mark.slow
def test_first_failures_are_drawn_first_and_equal_outputs_once(problem, monkeypatch):
    monkeypatch.setattr(visualizer, "MAX_CALLS", 2)
    monkeypatch.setattr(visualizer, "_BUDGET_S", 120)
    problem.case("2", "2 2\n", "4\n")
    for name, source in {"a": "print(0)", "b": "print(0)", "c": "print(3)", "d": ADD}.items():
        problem.solution(source, name)
    drawn, _ = pictures(problem, ECHOES_OUTPUT)
    zero, three = (Picture(SVG.format(f"id='{n}'").encode(), 480, 360, "") for n in (0, 3))
    assert drawn.of_outputs == {
        ("solutions/a.py", "1"): zero,
        ("solutions/b.py", "1"): zero,
        ("solutions/c.py", "2"): three,
    }
    assert (drawn.of_answers, drawn.left_out) == ({}, 3)


def test_outputs_over_the_quota_are_deleted_and_not_drawn(problem, monkeypatch):
    monkeypatch.setitem(gather._QUOTA_BYTES, "wrong", 150_000)
    monkeypatch.setattr(visualizer, "_BUDGET_S", 120)
    for name in "23":
        problem.case(name, "1 2\n", "3\n")
    problem.solution("print('7' * 100_000)")
    drawn, notes = pictures(problem, ECHOES_OUTPUT, gather.OutputQuota().add)
    assert (len(drawn.of_outputs), drawn.left_out, notes) == (2, 1, [])
