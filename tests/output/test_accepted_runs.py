"""`-v` shows the stderr and the transcript of accepted runs. Other reports stay as they are."""

import signal

import pytest
from support import ADD

DEBUG = f"import sys; print('seen\\x1b[2J', file=sys.stderr); {ADD}"


@pytest.fixture
def interactive(problem):
    problem.configure("time_limit: 20s", "interactor: {program: ask.py, protocol: kattis}")
    problem.write("ask.py", "for n in range(70): print(n, flush=True); input()\nexit(42)")
    problem.solution("for _ in range(70): print('got', input(), flush=True)")
    return problem


def test_stderr_of_an_accepted_run_needs_verbose(problem):
    problem.solution(DEBUG)
    assert "AC main on 1\n  end of stderr:\n  | seen\\x1b[2J\n" in problem.judge("-v").stdout
    assert "seen" not in problem.judge().stdout


@pytest.mark.slow
def test_stderr_is_shown_for_more_forked_runs_than_stay_in_memory(problem):
    for number in range(2, 301):
        problem.case(str(number), f"{number} 0\n", f"{number}\n")
    problem.solution(
        "import sys; n = sum(map(int, input().split())); print(n); sys.stderr.write(f'<{n}>')"
    )
    shown = problem.judge("-v", "--fast", "--format", "markdown").stdout
    assert all(f"on {n}\n  end of stderr:\n  | <{n}>\n```" in shown for n in range(2, 301))


@pytest.mark.slow
def test_transcript_of_an_accepted_run_needs_verbose_and_is_not_in_json(interactive):
    assert "  | interactor> 69\n  |   solution> got 69\n" in interactive.judge("-v").stdout
    assert "got 69" not in interactive.judge("--html", "page.html").stdout
    assert interactive.result(None, "-v", "--html", "page.html")["detail"] == []


@pytest.mark.slow
def test_watch_shows_the_transcript_of_a_run_that_it_reuses(interactive):
    process = interactive.start("--watch", "-v")
    try:
        assert any("got 69" in line for line in process.stdout)
        interactive.case("2", "2\n", "")
        assert any("AC main on 1" in line for line in process.stdout)
        assert "transcript" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    finally:
        process.kill()
