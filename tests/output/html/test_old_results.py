"""The page never shows the results of an earlier command, no matter how a command ends."""

import re
import resource
import signal
from datetime import UTC, datetime

import pytest
from support import ADD, finish, wait_until

HTML = ("--html", "page.html")
COMMANDS = [("run",), ("run", "--watch"), ("compare",)]


@pytest.fixture
def page(problem):
    """The page of a passing run."""
    problem.solution(ADD)
    assert problem.judge("run", *HTML).returncode == 0
    path = problem.path / "page.html"
    assert conclusion(path).startswith("OK")
    return path


def conclusion(path):
    return re.search(r'class="conclusion \w+">(.*?)<', path.read_text())[1]


def made_at(path):
    return datetime.fromisoformat(re.search(r'<time datetime="(.*?)"', path.read_text())[1])


@pytest.mark.slow
@pytest.mark.parametrize("command", ["run", "compare"])
def test_mistake_in_the_configuration_is_shown_with_the_time(problem, page, command):
    assert made_at(page) <= datetime.now(UTC)
    problem.configure("<time_limt>: 1s")
    before = datetime.now(UTC).replace(microsecond=0)
    assert problem.judge(command, *HTML).returncode == 2
    assert conclusion(page).startswith("ERROR")
    assert "&lt;time_limt&gt;" in page.read_text()
    assert before <= made_at(page) <= datetime.now(UTC)


@pytest.mark.slow
def test_checker_that_does_not_compile_is_shown_with_the_compilers_output(problem, page):
    problem.configure(
        "checker: {program: check.own, protocol: kattis}",
        "languages: {own: {extensions: [.own], build: 'sh {source} {binary}', run: '{binary}'}}",
    )
    problem.write("check.own", "echo 'error: first'; echo '<second>'; exit 1\n")
    assert problem.judge("run", *HTML).returncode == 2
    assert "error: first\n&lt;second&gt;" in page.read_text()


@pytest.mark.slow
@pytest.mark.parametrize("command", ["run", "compare"])
def test_mistake_in_the_options_is_shown(problem, page, command):
    assert problem.judge(command, "--time-limit", "soon", *HTML).returncode == 2
    assert conclusion(page).startswith("ERROR") and "soon" in page.read_text()


@pytest.mark.slow
def test_watch_shows_a_mistake_and_then_the_results_again(problem, page):
    process = problem.start("run", "--watch", *HTML)
    try:
        assert "watching for changes" in process.stderr.readline()
        problem.configure("time_limt: 1s")
        wait_until(lambda: "time_limt" in page.read_text())
        problem.configure("time_limit: 20s")
        wait_until(lambda: conclusion(page).startswith("OK"))
    finally:
        process.terminate()
    assert finish(process).returncode == 130
    assert conclusion(page).startswith("OK")


@pytest.mark.slow
def test_watch_that_cannot_start_says_why(problem, page, tmp_path):
    assert problem.judge("-C", "missing", "run", "--watch", "--html", page).returncode == 2
    assert "no such folder" in page.read_text()


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
@pytest.mark.parametrize(
    ("number", "words"), [(signal.SIGINT, "INTERRUPTED"), (signal.SIGKILL, "has not finished")]
)
def test_signal_during_a_build(problem, page, tmp_path, command, number, words):
    started = tmp_path / "started"
    problem.configure(
        "languages: {own: {extensions: [.own], build: 'sh {source} {binary}', run: '{binary}'}}"
    )
    problem.write("solutions/slow.own", f"touch '{started}'; sleep 20\n")
    process = problem.start(*command, *HTML)
    try:
        wait_until(started.exists)
    finally:
        process.send_signal(number)
    finish(process)
    assert words in conclusion(page)


@pytest.mark.slow
def test_old_page_is_removed_if_no_new_one_fits_on_the_disk(problem, page):
    def allow_only_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    # Python would cache a truncated copy of a module that it compiles under this limit.
    environment = problem.environment | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = problem.judge("run", *HTML, preexec_fn=allow_only_small_files, env=environment)
    assert done.returncode == 2 and "cannot write there" in done.stderr
    assert not page.exists()


def test_refused_command_leaves_the_users_own_page_alone(problem):
    statement = problem.write("page.html", "<!doctype html><p>The statement")
    assert "no solutions" in problem.refusal(*HTML)
    assert problem.judge("compare", "--mistyped", *HTML).returncode == 2
    assert statement.read_text() == "<!doctype html><p>The statement"


def test_refused_command_writes_no_page_into_an_empty_answer_or_a_new_source(problem):
    answer = problem.write("cases/2.out", "")
    for target in ("cases/2.out", "solutions/new.cpp"):
        assert problem.judge("run", "--html", target, "--typo").returncode == 2
    assert answer.read_bytes() == b"" and not (problem.path / "solutions/new.cpp").exists()
