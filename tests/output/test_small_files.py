"""A failure shows a small input and a small output whole."""

import pytest

from judge.checkers.locate import locate


@pytest.mark.parametrize(("lines", "shown"), [(20, 20), (21, 5)])
def test_a_small_output_is_shown_whole(tmp_path, lines, shown):
    (tmp_path / "answer").write_text("1\n" * lines)
    (tmp_path / "output").write_text("1\n" * 9 + "2\n" + "1\n" * (lines - 10))
    difference, _ = locate(tmp_path / "answer", tmp_path / "output", 18)
    for side in (difference.expected, difference.actual):
        assert len(side.before) + 1 + len(side.after) == shown


def test_a_small_input_is_shown_as_the_solution_got_it(problem):
    problem.case("1", "2\r\n\x1b[2J " + "-1 " * 50, "3\n")
    problem.solution("print(4)")
    shown = "  input: cases/1.in\n  | 2\n  | \\x1b[2J " + "-1 " * 50 + "\n  rerun: "
    assert shown in problem.judge().stdout


@pytest.mark.slow
def test_a_larger_input_is_only_named(problem):
    inputs = {"1": "", "lines": "1\n" * 40, "more": "1\n" * 41, "wide": "1" * 2048 + "\n"}
    for name, text in inputs.items():
        problem.case(name, text, "3\n")
    problem.solution("raise SystemExit(1)")
    report = problem.judge("-v").stdout
    assert "  input: cases/1.in (0 bytes)\n  rerun" in report
    assert "  input: cases/lines.in\n" + "  | 1\n" * 40 + "  rerun" in report
    assert "  input: cases/more.in (82 bytes)\n  rerun" in report
    assert "  input: cases/wide.in (2,049 bytes)\n  rerun" in report
