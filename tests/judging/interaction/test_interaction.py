"""An interactive verdict depends on what the programs printed, never on which one was faster."""

import os
import signal

import pytest
from dialogues import GUESSING, RACES, RIGHT, set_up
from support import finish, is_alive, linux_only, needs, skip_without_sandbox, wait_until

# The thorough test is `make test-all ARGS='tests/judging/interaction -k race' RACE_REPEATS=100`.
REPEATS = int(os.environ.get("RACE_REPEATS", "2"))
both_protocols = pytest.mark.parametrize("protocol", ["kattis", "testlib"])


def verdicts(problem, *arguments):
    return [row["verdict"] for row in problem.report(*arguments)["results"]]


@pytest.mark.slow
@both_protocols
@pytest.mark.parametrize("name", RACES)
def test_race_has_one_verdict(problem, protocol, name):
    interactor, solution, verdict = RACES[name]
    set_up(problem, interactor, protocol)
    problem.solution(solution)
    for number in range(2, REPEATS + 1):
        problem.case(str(number), "3\n", "")
    limit = "0.2" if verdict == "TLE" else "20"
    assert verdicts(problem, "--time-limit", limit) == [verdict] * REPEATS


@both_protocols
def test_right_solution_passes_and_a_wrong_one_gets_the_transcript(problem, protocol):
    set_up(problem, GUESSING, protocol)
    problem.solution(RIGHT, "right")
    problem.solution("input()\nfor _ in range(5): print('4', flush=True); input()", "stubborn")
    done = problem.judge()
    assert done.returncode == 1
    assert "1 of 2 solutions passed" in done.stdout
    lines = [line.strip(" |") for line in done.stdout.splitlines()]
    start = lines.index("interactor> go")
    assert lines[start + 1 : start + 3] == ["solution> 4", "interactor> no"]
    assert "too many guesses" in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("then", "verdict"),
    [
        ("1 / 0", "RTE"),
        ("b'x' * (200 << 20)", "MLE"),
        ("import os\n    for _ in range(999): os.write(1, bytes(9999))", "OLE"),
        ("import time; time.sleep(20)", "TLE"),
    ],
)
def test_failure_after_acceptance_still_counts(problem, then, verdict):
    set_up(problem, GUESSING, "kattis", "output_limit: 1MB")
    problem.solution(f"{RIGHT}\n    {then}")
    assert verdicts(problem, "--time-limit", "0.3" if verdict == "TLE" else "20") == [verdict]


@pytest.mark.slow
def test_slow_wrong_guess_is_tle(problem):
    set_up(problem, GUESSING)
    problem.solution("input(); burn(0.36); print(-5, flush=True); input(); input()")
    assert verdicts(problem, "--time-limit", "0.3") == ["TLE"]


@pytest.mark.slow
@linux_only
def test_rejected_solution_that_then_ends_late_is_wa(problem):
    set_up(problem, "import time; input(); print(-1, flush=True); time.sleep(0.8); reject('no')")
    problem.solution("print(1, flush=True); input(); burn(0.3)")
    assert verdicts(problem, "--time-limit", "0.3") == ["WA"]


@pytest.mark.slow
@linux_only
def test_interactors_sleep_does_not_count_as_a_wait_for_the_solution(problem):
    sleeps = "import select, time; input(); time.sleep(0.3); select.select([], [], [], 0.05)"
    set_up(problem, f"{sleeps}; reject('no')")
    assert problem.result("print(1, flush=True); 1 / 0")["verdict"] == "WA"


@pytest.mark.slow
def test_sleeps_between_messages_count_as_time(problem):
    set_up(problem, "for line in sys.stdin: print(line, end='', flush=True)\naccept()")
    problem.solution("import time\nfor _ in range(300): time.sleep(.005); print(flush=1); input()")
    assert verdicts(problem, "--time-limit", "0.3") == ["TLE"]


@pytest.mark.slow
@linux_only
def test_interactors_work_and_sleep_do_not_count_as_time(problem):
    slow = """
    import threading, time
    time.sleep(0.6)
    threading.Event().wait(0.6)
    while time.process_time() < 0.6: pass"""
    set_up(problem, slow + GUESSING)
    problem.solution(RIGHT)
    assert verdicts(problem, "--time-limit", "0.4") == ["AC"]


@pytest.mark.slow
def test_megabytes_pass_whole_in_both_directions(problem):
    set_up(
        problem, "text = 'ab' * 10**6\nprint(text, flush=True)\n[reject, accept][input() == text]()"
    )
    problem.solution("print(input())")
    assert verdicts(problem) == ["AC"]


@pytest.mark.slow
def test_interactor_that_is_late_to_read_still_gets_all_the_output(problem):
    late = "import select; select.select([], [], [], 0.4)\n"
    set_up(problem, late + "reject('a 2') if '2' in sys.stdin.read() else accept()")
    assert problem.result("print('1' * 100_000 + '2')")["verdict"] == "WA"


@pytest.mark.slow
def test_interactor_may_wait_for_the_end_of_the_output(problem):
    set_up(problem, "accept() if sys.stdin.read() == '3\\n' else reject('more')")
    problem.solution("print(3)", "a")
    problem.solution("print(3); print(4)", "b")
    problem.solution("import os; os.write(1, b'3\\n'); os.close(1); os.read(0, 1)", "c")
    assert verdicts(problem) == ["AC", "WA", "AC"]


@pytest.mark.slow
@both_protocols
@pytest.mark.parametrize("interactor", ["1 / 0", "sys.exit(3)", "input(); input()"])
def test_broken_interactor_is_je(problem, protocol, interactor):
    set_up(problem, interactor, protocol)
    problem.solution("print(1)")
    report = problem.report()
    assert (report["status"], report["results"][0]["verdict"]) == (2, "JE")
    assert "talk.py" in report["results"][0]["message"]


@pytest.mark.slow
def test_crash_is_rte_even_if_the_interactor_then_crashes_on_eof(problem):
    set_up(problem, "input()")
    assert problem.result("1 / 0")["verdict"] == "RTE"


@pytest.mark.slow
def test_checker_reads_what_a_testlib_interactor_wrote(problem):
    set_up(problem, "open(sys.argv[2], 'w').write(input())", "testlib", "checker: tokens")
    problem.case("1", "3\n", "7\n")
    problem.solution("print(7)", "a")
    problem.solution("print(8)", "b")
    assert verdicts(problem) == ["AC", "WA"]


@pytest.mark.slow
def test_solution_that_cannot_start_leaves_the_runner_usable(problem):
    set_up(problem, GUESSING, "kattis", "languages: {x: {extensions: .x, run: ['{source}']}}")
    problem.write("solutions/a.x", "not a program")
    problem.solution(RIGHT, "b")
    assert verdicts(problem, "-j1") == ["JE", "AC"]


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["--sandbox", "--fast", pytest.param("ps", marks=needs("ps"))])
def test_every_mode_of_running_agrees(problem, mode):
    if mode == "--sandbox":
        skip_without_sandbox()
    if mode == "ps":
        problem.environment["JUDGE_PORTABLE"] = "1"
    set_up(problem, GUESSING)
    problem.solution(RIGHT, "a")
    problem.solution(RACES["rejected, then crashes on EOF"][1], "b")
    problem.solution(RACES["crashes after a guess"][1], "c")
    assert verdicts(problem, *[mode] * (mode != "ps")) == ["AC", "WA", "RTE"]


@pytest.mark.slow
@linux_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_neither_side_survives_the_judge(problem, number):
    logs = [problem.path / name for name in ("one", "other")]
    waits = "import os, time; print(os.getpid(), file=open({!r}, 'w'), flush=True); time.sleep(60)"
    set_up(problem, waits.format(str(logs[0])))
    problem.solution(waits.format(str(logs[1])))
    judge = problem.start("--time-limit", "100")
    wait_until(lambda: all(log.exists() and log.read_text().endswith("\n") for log in logs))
    judge.send_signal(number)
    wait_until(lambda: not any(is_alive(int(log.read_text())) for log in logs))
    assert finish(judge).returncode in (130, -9)


@pytest.mark.slow
def test_solution_may_ask_a_megabyte_of_questions_before_it_reads(problem):
    set_up(problem, "for _ in range(10_000): print(input(), flush=True)\naccept()")
    problem.solution("print(('x' * 199 + '\\n') * 10_000, end='', flush=True); open(0).read()")
    assert verdicts(problem) == ["AC"]


def test_transcript_leaves_out_what_came_after_the_interactor_quit(problem):
    # It ends slowly, so that the solution has time to fill the pipe.
    quits = "import os, time; input(); print('no', flush=True); os.close(1); time.sleep(0.2)"
    set_up(problem, f"{quits}; reject('wrong')")
    problem.solution("print(1, flush=True); open(0).read()\nfor _ in range(10**7): print(2)")
    result = problem.result()
    assert (result["verdict"], result["detail"]) == ("WA", ["  solution> 1", "interactor> no"])


def test_transcript_keeps_what_an_interactor_read_after_it_closed_its_output(problem):
    set_up(problem, "import os; os.close(1); input(); reject('wrong')")
    assert problem.result("open(0).read(); print(1)")["detail"] == ["  solution> 1"]


def test_many_lines_with_no_reply_do_not_hide_earlier_lines(problem):
    set_up(problem, "print('go', flush=True); sys.stdin.read(); reject('wrong')")
    detail = problem.result("input(); print('1\\n' * 100_000)")["detail"]
    assert detail[:2] == ["interactor> go", "  solution> 1"] and "no reply" in detail[-1]


@linux_only
@pytest.mark.parametrize(
    "name", ["rejected, then spins on EOF", "rejected, then uses too much memory"]
)
def test_rejected_solution_has_its_true_time_and_memory(problem, name):
    set_up(problem, GUESSING)
    result = problem.result(RACES[name][1])
    assert result["verdict"] == "WA"
    assert result["time_s"] > 0.001 and result["memory_bytes"] > 4 * 2**20


@pytest.mark.slow
def test_crash_after_a_rejection_is_labelled(problem):
    set_up(problem, "import time; input(); print(-1, flush=True); sys.stdin.read(); reject('no')")
    problem.solution("print(1, flush=True); input(); 1 / 0")
    assert "only after it was rejected" not in problem.judge().stdout
    marker = problem.path.parent / "crashed"
    waits = f"while not os.path.exists({str(marker)!r}): time.sleep(0.01)"
    set_up(problem, f"import os, time; input(); print(-1, flush=True)\n{waits}\nreject('no')")
    problem.solution(
        f"import atexit; atexit.register(open, {str(marker)!r}, 'w')\n"
        "print(1, flush=True); input(); 1 / 0"
    )
    assert "stderr (the solution crashed only after it was rejected)" in problem.judge().stdout


@pytest.mark.slow
def test_output_file_of_a_testlib_interactor_is_checked_without_a_checker(problem):
    set_up(problem, "open(sys.argv[2], 'w').write(input().strip('-'))", "testlib")
    problem.case("1", "3\n", "7\n")
    problem.case("no-answer", "3\n", "\n")
    for name, printed in {"a": " 7", "b": "8", "c": "-", "d": ""}.items():
        problem.solution(f"print({printed!r})", name)
    assert verdicts(problem) == ["AC", "AC", "WA", "AC", "AC", "AC", "WA", "AC"]
