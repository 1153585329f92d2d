"""The JSON of `judge run` lists what it skipped in solutions/."""

from support import ADD


def test_everything_that_is_not_judged_is_listed_with_its_reason(problem):
    problem.solution(ADD)
    problem.write("solutions/team/main.py", ADD)
    expected = {
        "a.h": "header",
        "Bob Smith/hw1.py": "main file",
        "library/__init__.py": "Python package",
        "old/main.py": "old, shared or wrong code",
        "partially_accepted/a.py": "`groups`",
        "Wrong-Answer/a.py": "rename it to solutions/wrong_answer",
        "nothing/.DS_Store": "empty folder",
    } | {f"s{number}.py.txt": "no language" for number in range(15)}
    for name in expected:
        problem.write(f"solutions/{name}", "")
    problem.write("solutions/accepted/.keep", "")
    skipped = {each["path"]: each["reason"] for each in problem.report()["skipped"]}
    assert len(skipped) == len(expected)
    for name, reason in expected.items():
        assert reason in skipped[f"solutions/{name.partition('/')[0]}"]
    assert problem.report("main")["skipped"] == []
