"""The file that --html names, and the side effects of making the page."""

import json
import os
import signal
import sys

import pytest
from support import ADD, finish, wait_until

from judge.model.errors import JudgeError
from judge.output.html.page_file import PageFile


def test_unwritable_file_is_refused_before_any_run(problem, tmp_path):
    ran = tmp_path / "ran"
    problem.solution(f"open({str(ran)!r}, 'w'); {ADD}")
    assert "its folder does not exist" in problem.refusal("--html", "missing/page.html")
    done = problem.judge("compare", "--html", "cases", "--format", "json")
    assert done.returncode == 2 and "that is a folder" in json.loads(done.stdout)["error"]
    assert not ran.exists()


def test_only_a_page_is_replaced(tmp_path):
    (tmp_path / "mine.py").write_text(ADD)
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    for name, reason in [
        ("mine.py", "not a page"),
        ("mine.py/page.html", "cannot write there"),
        ("pipe", "not a regular file"),
        ("loop", "not a regular file"),
        ("n" * 300, "cannot write there"),
    ]:
        with pytest.raises(JudgeError, match=reason):
            PageFile(tmp_path / name)
    assert sorted(os.listdir(tmp_path)) == ["loop", "mine.py", "pipe"]
    assert (tmp_path / "mine.py").read_text() == ADD


def test_page_is_replaced_in_one_step_through_a_link(tmp_path):
    (page := tmp_path / "page.html").write_text("old")
    page.chmod(0o640)
    (link := tmp_path / "link.html").symlink_to(page)
    with page.open() as reader:
        PageFile(link).replace("new")
        assert reader.read() == "old"
    assert link.is_symlink() and page.read_text() == "new"
    assert page.stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir(tmp_path)) == ["link.html", "page.html"]


def test_nothing_for_a_page_is_imported_without_the_option(problem):
    problem.solution(ADD)
    imports = problem.judge(command=[sys.executable, "-X", "importtime", "-m", "judge"]).stderr
    assert "judge.judging.session" in imports
    assert "jinja2" not in imports and "pictures" not in imports


def test_interrupt_while_drawing_keeps_the_verdicts(problem, tmp_path):
    started = tmp_path / "started"
    problem.configure("time_limit: 20s", "visualizer: draw.py")
    problem.write("draw.py", f"import time; open({str(started)!r}, 'w'); time.sleep(20)")
    problem.solution(ADD)
    arguments = "-C", problem.path, "run", "--html", "page.html", "--format", "json"
    process = problem.start(*arguments, cwd=tmp_path)
    wait_until(started.exists)
    process.send_signal(signal.SIGINT)
    done = finish(process)
    assert done.returncode == 130
    assert json.loads(done.stdout)["results"][0]["verdict"] == "AC"
    assert "INTERRUPTED" in (problem.path / "page.html").read_text()
    assert os.listdir(problem.temporary) == []
