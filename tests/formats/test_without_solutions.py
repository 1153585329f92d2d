"""`Selection.without_solutions` loads a problem whatever the state of its solutions."""

import pytest
from support import ADD

from judge.formats.load import Selection, load_problem
from judge.model.errors import JudgeError


def load(folder):
    notes = []
    loaded = load_problem(Selection(folder, without_solutions=True), notes.append)
    assert (loaded.solutions, notes) == ((), [])
    return loaded


def test_solutions_and_their_expected_scores_are_not_read(problem):
    problem.solution(ADD, "random")
    problem.write("solutions/notes.txt", "")
    problem.configure("groups: {all: {points: 10, cases: ['*']}}", "expected_scores: {gone.py: 3}")
    loaded = load(problem.path)
    assert len(loaded.cases) == 1 and loaded.scoring


def test_folder_with_only_cases_is_a_problem(problem, monkeypatch):
    (problem.path / "judge.yaml").unlink()
    assert len(load(problem.path).cases) == 1
    monkeypatch.chdir(problem.path)
    assert load(None).root == problem.path
    with pytest.raises(JudgeError, match="no problem in"):
        load_problem(Selection(), print)


def test_problem_above_wins_over_a_folder_with_only_cases(problem, monkeypatch):
    problem.write("old/cases/1.in", "")
    monkeypatch.chdir(problem.path / "old")
    assert load(None).root == problem.path
