"""The folders that `judge listen` makes for the problems that it receives."""

import os
import re
import resource
import shutil
import subprocess

import pytest
from listening import contents, listening, payload
from support import ADD, MB, needs

from judge.commands.listen.naming import short_name
from judge.commands.listen.payload import read_payload
from judge.formats.load import Selection, load_problem, nearest_problem


def load(folder):
    """Load a problem as `judge run` does, and fail if that gives any note."""
    return load_problem(Selection(folder=folder, unfinished=True), pytest.fail)


def use_template(contest, name, source):
    config = contest.temporary / "config"
    (config / "judge").mkdir(parents=True)
    (config / "judge/config.yaml").write_text(f"template: {name}\n")
    (config / "judge" / name).write_text(source)
    contest.environment["XDG_CONFIG_HOME"] = str(config)
    return config / "judge" / name


def test_a_received_problem_is_judged_with_the_printed_command(contest):
    use_template(contest, "template.py", "print(sum(map(int, input().split())), end='  ')")
    with listening(contest) as listener:
        line = listener.send(payload())
        listener.stop()
    assert line.startswith("A/solutions/A.py: A. Sum (20.5s, 512MB, 2 samples). Judge it with: ")
    done = contest.judge(command=["sh", "-c", line.partition("with: ")[2]])
    assert (done.returncode, done.stderr) == (0, "")
    problem = load(contest.path / "A")
    assert (problem.name, problem.limits.time_s) == ("A. Sum", 20.5)
    assert problem.limits.memory_bytes == 512 * MB
    assert [case.answer.read_text() for case in problem.cases] == ["3\n", "11\n"]
    assert payload()["url"] in (problem.root / "judge.yaml").read_text()
    assert os.listdir(contest.path) == ["A"]
    assert problem.root.stat().st_mode == contest.path.stat().st_mode


@pytest.mark.parametrize(
    ("name", "class_name", "expected"),
    [
        ("B1. Long Walk", "", "B1"),
        ("Ex - Long Walk", "", "Ex"),
        ("Problem 3: Cows", "", "3"),
        ("#17. Sum", "", "17"),
        ("1006：和", "", "1006"),  # noqa: RUF001
        ("A + B", "", "a-b"),
        ("A Walk in the Park", "", "a-walk-park"),
        ("K-th Number", "", "k-th-number"),
        ("The Longest Walk Home", "", "longest-walk"),
        ("Soma Fácil", "", "soma-facil"),
        ("Две кучи", "DveKuchi", "dve-kuchi"),
        ("数列", "Task", "p77"),
    ],
)
def test_short_names(name, class_name, expected):
    received = read_payload(b'{"name": ""}')._replace(
        name=name, class_name=class_name, url="https://judge.example/p/P77?lang=ja"
    )
    assert short_name(received) == expected


def test_sending_again_keeps_what_the_user_wrote(contest, listener):
    listener.send(payload())
    (contest.path / "A").rename(contest.path / "mine")
    contest.write("mine/solutions/A.cpp", "my solution")
    contest.write("mine/judge.yaml", "time_limit: 5s\n")
    contest.write("mine/cases/sample-1.out", "03\n")
    contest.write("mine/cases/sample-3.in", "0 0\n")
    contest.write("mine/cases/sample-3.ans", "0\n")
    before = contents(contest.path)
    tests = [{"input": f"{each} 0\n", "output": f"{each}\n"} for each in range(4)]
    for expected in ("received before, updated cases/sample-2.out", "nothing changed"):
        assert expected in listener.send(payload(tests=tests, timeLimit=3000))
    assert "kept your judge.yaml, cases/sample-1.out, cases/sample-3.ans" in listener.stop().stderr
    after = contents(contest.path)
    del before["mine/.received.json"], after["mine/.received.json"]
    for number in (2, 4):
        before[f"mine/cases/sample-{number}.in"] = f"{number - 1} 0\n".encode()
        before[f"mine/cases/sample-{number}.out"] = f"{number - 1}\n".encode()
    assert after == before


@pytest.mark.slow
def test_sending_again_updates_and_restores_the_other_files(contest, listener):
    listener.send(payload())
    original = contents(contest.path)
    listener.send(payload(url="https://judge.example/problemset/1/A", timeLimit=3000))
    assert load(contest.path / "A").limits.time_s == 3
    for name in ("cases", "solutions"):
        shutil.rmtree(contest.path / "A" / name)
    listener.send(payload())
    assert contents(contest.path) == original


@pytest.mark.slow
def test_different_problems_never_share_a_folder(listener):
    def contest(number, letters, size):
        fields = {
            "group": f"Example Judge - Round {number}",
            "url": f"https://judge.example/{number}",
            "batch": {"id": str(number), "size": size},
        }
        return [listener.folder_for(payload(f"{each}. Sum", **fields)) for each in letters]

    assert contest(1, "BC", 2) == ["B", "C"]
    assert contest(2, "ABCD", 4) == ["A-2", "B-2", "C-2", "D-2"]
    assert contest(3, "BE", 1) == ["B-3", "E-3"]
    assert contest(2, "BA", 2) == ["B-2", "A-2"]
    # These have the same URL and samples, and their names differ only after 10,000 letters.
    names = ["x" * 10_000 + end for end in "ab"]
    assert [listener.folder_for(payload(name)) for name in names] == ["x" * 16, "x" * 16 + "-2"]


@pytest.mark.slow
def test_names_stay_text(contest, listener):
    kept = ["..", "-rf", "cases", "solutions", "a/../../b", "/", "null", "~", "数列", "Сумма"]
    kept += ["x: {y", "a # b", "*a", "'\"", "[1]", "a, b", "- a", "$(touch x)", "\\U", "? a", "😀"]
    cleaned = {"a\nsandbox: true": "a sandbox: true", "\x1b[2J\0\ud800\u202e.": "[2J."}
    cleaned["é" * 10_000] = "é" * 200 + "..."
    for name, expected in ({each: each for each in kept} | cleaned).items():
        line = listener.send(payload(name, url="\nsandbox: true\x85sandbox: true\udfff"))
        assert line[:-1].isprintable()
        folder = line.partition("/")[0]
        assert re.fullmatch(r"\w[\w-]{0,19}", folder, re.ASCII)
        problem = load(contest.path / folder)
        assert (problem.name, problem.sandbox, len(problem.cases)) == (expected, False, 2)
    assert len(os.listdir(contest.path)) == len(kept) + len(cleaned)
    assert sorted(os.listdir(contest.path.parent)) == ["contest", "tmp"]
    assert nearest_problem(contest.path) is None


@pytest.mark.slow
def test_nothing_is_written_through_a_link(contest, listener):
    outside = contest.temporary
    (outside / "file").write_text("mine")
    (contest.path / "A").symlink_to(outside)
    (contest.path / "A-2").symlink_to(outside / "missing")
    contest.write("a-3", "a file")
    assert listener.folder_for(payload()) == "A-4"
    folder = contest.path / "A-4"
    for name in ("cases", "solutions"):
        shutil.rmtree(folder / name)
    (outside / "empty").mkdir()
    (folder / "judge.yaml").unlink()
    for name, target in (("cases", "."), ("solutions", "empty"), ("judge.yaml", "file")):
        (folder / name).symlink_to(outside / target)
    assert "nothing changed" in listener.send(payload(timeLimit=3000))
    assert contents(outside) == {"file": b"mine"}


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["", "[]", '{"identity": {}}', "[" * 100_000], ids=len)
def test_a_folder_with_a_damaged_record_is_left_alone(contest, listener, damage):
    listener.send(payload())
    contest.write("A/.received.json", damage)
    before = contents(contest.path / "A")
    assert listener.folder_for(payload(timeLimit=3000)) == "A-2"
    assert contents(contest.path / "A") == before


@pytest.mark.slow
def test_an_unused_bare_problem_gets_the_samples(contest, listener):
    contest.judge("init", "--bare", "A", "B")
    contest.write("A/solutions/A.cpp", "my solution")
    contest.write("B/cases/1.in", "of another problem\n")
    assert "2 samples" in listener.send(payload())
    problem = load(contest.path / "A")
    assert (problem.name, len(problem.cases)) == ("A. Sum", 2)
    assert [each.path.read_text() for each in problem.solutions] == ["my solution"]
    assert listener.folder_for(payload("B. Sum")) == "B-2"


@pytest.mark.slow
def test_a_note_says_why_a_folder_has_a_number(contest, listener):
    def send(name, group="First"):
        batch = {"id": group, "size": 3}
        return listener.folder_for(payload(name, group=group, url=group, batch=batch))

    contest.judge("init", "--bare", "A", "B", "C")
    contest.write("A/cases/1.in", "1 2\n")
    assert [send(f"{each}. Sum") for each in "ABD"] == ["A-2", "B-2", "D-2"]
    assert [send("C. Sum", "Second"), send("E. Sum", "Third")] == ["C", "E-3"]
    assert send("Cases") == "cases-2"
    notes = re.findall("([^ ]+): the name has a number because (.*)", listener.stop().stderr)
    assert dict(notes) == {
        "A-2": "A is already in use",
        "B-2": "another problem of this contest has that number",
        "D-2": "another problem of this contest has that number",
        "E-3": "each contest in this folder gets its own number",
        "cases-2": "the name cases has a meaning for the judge",
    }


@pytest.mark.slow
def test_an_interactive_problem_gives_no_verdict(contest, listener):
    line = listener.send(payload(interactive=True))
    assert "interactive). Run it with: " in line
    assert "until you write an interactor" in listener.stop().stderr
    assert (contest.path / "A/problem/sample-2.out").read_text() == "11\n"
    assert "no cases" in contest.refusal("-C", "A")


@pytest.mark.slow
def test_file_names(contest, listener):
    def file(name):
        return {"type": "file", "fileName": name}

    streams = ("stdin", "stdout")
    examples = [
        (file("sum.in"), file("sum.out"), ("sum.in", "sum.out")),
        (file("a: [b"), {"type": "stdout"}, ("a: [b", "stdout")),
        (None, file("null"), ("stdin", "null")),
        (file("../x"), file("sum.out"), streams),
        (file("a\ud800"), {"type": "file"}, streams),
        (file("same"), file("same"), streams),
        ({"type": "regex", "pattern": ".*[.]txt"}, file("output.txt"), streams),
    ]
    for number, (source, target, expected) in enumerate(examples):
        folder = listener.folder_for(payload(f"{number}. Sum", input=source, output=target))
        assert load(contest.path / folder).file_io.names == expected
    assert listener.stop().stderr.count("so solutions read stdin and write stdout") == 4


@pytest.mark.slow
def test_missing_and_impossible_values(contest, listener):
    values = [0, -1, 0.5, 10**400, 1e18, float("nan"), float("inf"), None, True, "soon", [1]]
    problems = [{"name": ""}, {"name": "B", "batch": 1, "languages": [], "url": 5, "tests": None}]
    problems += [payload(repr([each]), timeLimit=each, memoryLimit=each) for each in values]
    for problem in problems:
        limits = load(contest.path / listener.folder_for(problem)).limits
        assert (limits.time_s, limits.memory_bytes) == (2, 256 * MB)
    notes = listener.stop().stderr
    assert notes.count("no usable time limit") == notes.count("no usable memory") == len(problems)
    assert notes.count("no samples were sent") == 2


@pytest.mark.slow
def test_samples_are_normalized(contest, listener):
    texts = [("\ufeffa \r\n\ud800", "é"), ("", "\n"), ("1\n", "")]
    listener.send(payload(tests=[{"input": given, "output": answer} for given, answer in texts]))
    assert contents(contest.path / "A/cases") == {
        "sample-1.in": "a \n\ufffd\n".encode(),
        "sample-1.out": "é\n".encode(),
        "sample-2.in": b"1\n",
        "sample-2.out": b"",
    }
    assert "the answer of sample-2 is empty" in listener.stop().stderr


@pytest.mark.slow
def test_a_template_that_disappears_does_not_lose_the_problem(contest):
    template = use_template(contest, "template.py", ADD)
    with listening(contest) as listener:
        template.unlink()
        assert listener.send(payload()).startswith("A/solutions/A.cpp")
        assert "your template was not used" in listener.stop().stderr
    done = contest.judge("listen", "--port", 0)
    assert done.returncode == 2
    assert "config.yaml:1: template:" in done.stderr


@pytest.mark.slow
@needs("g++")
def test_the_default_template_compiles(contest, listener):
    listener.send(payload())
    command = ["g++", "-fsyntax-only", "-Wall", "-Werror", contest.path / "A/solutions/A.cpp"]
    assert subprocess.run(command).returncode == 0


@pytest.mark.slow
def test_a_failed_write_leaves_nothing_and_does_not_stop_the_listener(contest):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (MB, MB))

    with listening(contest, preexec_fn=limit_file_size) as listener:
        assert (
            listener.request(payload(tests=[{"input": "1" * 2 * MB, "output": ""}])).status == 202
        )
        assert listener.folder_for(payload("B. Sum")) == "B"
        assert "`A. Sum` was not saved: cannot create A: File too large" in listener.stop().stderr
    assert os.listdir(contest.path) == ["B"]
