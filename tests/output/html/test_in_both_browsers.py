"""Use the page as a reader would, in Chromium and in Firefox."""

import re
import shutil
from contextlib import closing, suppress

import pytest
from browsers import ChromiumTab, FirefoxTab, started_chromium, started_firefox
from fake_results import interactive_page, large_page
from support import ADD, MB, ROOT, Folder, needs, wait_until

from judge.output.html.notice_page import render_started

pytestmark = pytest.mark.slow

LONG_CASE = "secret/random_large_values_with_many_duplicates_0"
LONG_SOLUTION = "segmenttreewithlazypropagationandfastinput_v"
STDERR = "[aria-label='End of stderr']"


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def new_tab(request, tmp_path_factory):
    if request.param == "chromium":
        with started_chromium() as browser:
            yield lambda: ChromiumTab(browser)
    else:
        with started_firefox(tmp_path_factory.mktemp("firefox")) as client:
            yield lambda: FirefoxTab(client)


@pytest.fixture
def tab(new_tab):
    with closing(new_tab()) as opened:
        yield opened


def judge_to_page(folder, *arguments):
    folder.judge("run", "--html", "page.html", *arguments)
    return folder.path / "page.html"


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A page with many expected failures, and one unexpected failure on its last case."""
    folder = Folder(tmp_path_factory.mktemp("a-long-name-" * 8) / "problem")
    folder.configure("time_limit: 20s")
    for number, name in enumerate(["big", "sample", f"{LONG_CASE}1", f"{LONG_CASE}2"]):
        folder.case(name, f"{number} 1\n", f"{number + 1}\n")
    for version in "12":
        folder.solution(ADD, LONG_SOLUTION + version)
    folder.solution("a = int(input()[0])\nprint(a + 1 if a < 3 else 1 // 0)", "zero")
    folder.solution("print(1)", "wrong_answer/bigint")
    folder.solution("print(0)", "wrong_answer/greedy")
    folder.solution("assert input() == '0 1'; print(0)", "run_time_error/brute")
    return judge_to_page(folder)


def test_fun_house_shows_its_grid_picture_and_plots(tab, tmp_path):
    path = tmp_path / "page.html"
    cases = "--case", "sample", "--case", "drawn/beam-crosses-itself"
    Folder(tmp_path / "elsewhere").judge("-C", ROOT, "run", *cases, "--html", path)
    tab.open(path)
    assert tab.count("#grid td") == 18 and tab.count("#panel .diff") == 1
    wait_until(lambda: tab.each("#panel img", "it.naturalWidth")[0] > 0)
    assert min(tab.each("#growth .scatter use", "it.getBoundingClientRect().width")) > 0
    assert tab.cut_off(".scroller") == []


def test_rerun_command_is_copied_by_keyboard(tab, mixed):
    tab.open(mixed)
    assert tab.is_on_screen("#copy")
    tab.press("Enter", "Tab", "Enter")
    wait_until(lambda: tab.text("#copy") == "Copied")
    assert tab.clipboard().endswith(f"judge run solutions/zero.py --case {LONG_CASE}2")


def test_rerun_command_is_copied_without_the_clipboard_interface(tab, mixed):
    tab.open(mixed)
    tab.press("n")
    tab.evaluate("!Object.defineProperty(navigator, 'clipboard', {configurable: true})")
    tab.click("#copy")
    wait_until(lambda: tab.text("#copy") == "Copied")
    tab.reload()
    assert tab.clipboard().endswith("judge run solutions/run_time_error/brute.py --case big")


def test_traceback_has_short_paths_and_wraps(tab, mixed):
    tab.open(mixed, width=420)
    assert 'File "solutions/zero.py", line 2' in tab.text(STDERR)
    assert tab.cut_off("#panel pre") == []


@needs("gcc")
def test_compiler_error_has_short_paths_and_wraps(tab, problem):
    header = problem.write("include/wrong.h", f"int {'x' * 150} = missing;\n")
    problem.write("solutions/main.c", f'#include "{header}"\nint main() {{}}\n')
    tab.open(judge_to_page(problem))
    assert " include/wrong.h:1:" in tab.text("[aria-label='The compiler says']")
    assert str(problem.path) not in tab.text("#panel") and tab.cut_off("#panel pre") == []


def test_link_opens_the_run_that_it_names(tab, mixed):
    tab.open(mixed)
    for index, text in enumerate(tab.texts("#solutions a")):
        tab.click("#solutions a", index)
        verdict, case = re.match(r"(\w+) on ([\w/]+)", text).groups()
        assert re.fullmatch(rf"{verdict} \w+ on {case}", tab.selected)
        assert tab.is_on_screen("#panel h2")
    assert index == 3


def test_link_opens_the_run_that_meets_or_breaks_a_packages_rule(tab, tmp_path):
    package = Folder(tmp_path / "package")
    package.write("problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 20}\n")
    for name in "12":
        package.write(f"data/secret/{name}.in", f"{name}\n")
        package.write(f"data/secret/{name}.ans", "3\n")
    for name in ("wrong_answer/breaks.py", "other/meets.py"):
        package.write(f"submissions/{name}", "assert input() == '1'; print(0)")
    package.write("submissions/submissions.yaml", "other/meets.py: {required: [RTE]}\n")
    tab.open(judge_to_page(package))
    opened = set()
    for index in range(2):
        tab.click("#solutions a", index)
        opened.add(tab.selected)
    assert opened == {"RTE breaks on secret/2", "RTE meets on secret/2"}


def test_unexpected_failures_come_first_and_the_others_can_be_hidden(tab, mixed):
    unexpected = f"RTE zero on {LONG_CASE}2"
    tab.open(mixed)
    assert tab.selected == unexpected
    tab.click("#grid td.passed")
    tab.press("n")
    assert tab.selected == unexpected
    tab.press("n")
    assert tab.selected == "WA brute on big" and "allowed" in tab.text("#details header")
    tab.click("#only-failures")
    assert tab.texts("#grid td")[:4] == ["RTE", "(RTE)", "(WA)", "(WA)"]
    tab.click("#only-unexpected")
    assert tab.texts("#grid td") == ["RTE"] and tab.selected == unexpected


@pytest.mark.parametrize(
    ("key", "selected"),
    [("n", "WA brute on big"), ("p", "WA greedy on .*02"), ("ArrowUp", "AC zero on .*01")],
)
def test_keys_work_without_a_click(tab, mixed, key, selected):
    tab.open(mixed).press(key)
    assert re.fullmatch(selected, tab.selected)


def test_details_scroll_into_view_in_a_narrow_window(tab, mixed):
    tab.open(mixed, width=420)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 420
    assert not tab.is_on_screen("#copy")
    seen = set()
    for button in ("#next-failure", "#panel-next-failure"):
        tab.click(button)
        assert tab.is_on_screen("#panel h2") and tab.is_on_screen("#copy")
        seen.add(tab.selected)
    tab.click("#back-to-grid")
    assert tab.is_on_screen("[aria-selected]") and tab.is_on_screen("#next-failure")
    tab.press("n")
    assert tab.is_on_screen("#copy") and len(seen | {tab.selected}) == 3


def test_filter_shows_every_run_whose_case_or_solution_matches(tab, mixed):
    tab.open(mixed).click("#filter")
    tab.press(*"big")
    # Six solutions on `big`, and `bigint` on three more cases.
    assert tab.count("#grid td:not(.unmatched)") == 9
    tab.press("Enter")
    visited = set()
    for _ in range(6):
        tab.press("n")
        visited.add(tab.selected)
    assert len(visited) == 5 and all("big" in each for each in visited)
    tab.click("#filter")
    tab.press("End", *" sample")
    assert tab.count("#grid td") == 1 and tab.selected == "WA bigint on sample"


def test_columns_and_long_names_are_not_cut(tab, mixed):
    tab.open(mixed)
    assert tab.cut_off(".scroller, th, th div, td, .strips span") == []
    assert {f"{LONG_SOLUTION}1", f"{LONG_CASE}1"} < set(tab.texts("#grid th"))


def test_comparison_with_long_names_is_not_cut(tab, problem):
    for version in "12":
        problem.solution(ADD, LONG_SOLUTION + version)
    problem.case(LONG_CASE, "10 20\n", "30\n")
    problem.judge("compare", "--budget", "0.1s", "--html", "page.html")
    tab.open(problem.path / "page.html")
    assert "median without start-up" in tab.texts(".figures th")
    assert tab.cut_off(".scroller, th, td, .strips span") == []


def test_long_input_gives_its_path(tab, problem):
    problem.case("1", "1 2\r\n" * 5000, "4\n")
    problem.solution(ADD)
    tab.open(judge_to_page(problem))
    assert "first 3,000 of 20,000 bytes cases/1.in" in tab.text("#panel")
    assert tab.each("#panel .path", "it.textContent") == ["cases/1.in", "cases/1.out"]


def test_reload_keeps_the_theme_the_filter_and_the_selection(tab, problem):
    problem.case("2", "2 2\n", "4\n")
    problem.solution("print(0)", "mine")
    problem.solution("print(0)", "other")
    page = judge_to_page(problem)
    tab.open(page)
    for control in ("#theme", "#only-failures", "#filter"):
        tab.click(control)
    tab.press(*"mine", "Enter", "n")
    assert tab.selected == "WA mine on 2"

    # A reload during judging shows a notice, which loads the results when they are ready.
    problem.case("0", "0 0\n", "1\n")
    results = shutil.move(judge_to_page(problem), problem.path / "results.html")
    page.write_text(render_started("run"))
    tab.reload()
    assert tab.evaluate("document.documentElement.dataset.theme") == "dark"
    results.replace(page)

    def has_results():
        # A script fails if the page is reloading just then.
        with suppress(Exception):
            return tab.count("[aria-selected]")

    wait_until(has_results)
    assert tab.selected == "WA mine on 2" and tab.count("#grid td") == 3
    assert tab.each("#filter, #only-failures", "it.checked || it.value") == ["mine", True]
    assert tab.evaluate("document.documentElement.dataset.theme") == "dark"


def test_error_page_shows_the_error(tab, problem):
    problem.configure("<time_limt>: 1s")
    tab.open(judge_to_page(problem), width=420)
    assert "<time_limt>" in tab.text("#notice") and tab.is_on_screen("time")
    assert tab.text("#theme") == "Dark theme"


def test_interaction_is_shown_whole_and_a_later_crash_is_labelled(tab, problem):
    problem.configure("time_limit: 20s", "interactor: {program: ask.py, protocol: kattis}")
    # A rejected solution is killed, so the interactor waits until the stack trace is printed.
    crashed = str(problem.path / "crashed")
    problem.write(
        "ask.py",
        "import os\nfor n in range(40): print(f'<{n}>', flush=True); input()\nos.close(1)\n"
        f"while not os.path.exists({crashed!r}) and os.times().user < 10: pass\nos._exit(43)",
    )
    problem.solution(
        f"import atexit; atexit.register(open, {crashed!r}, 'w')\n"
        "for _ in range(50): print('got', input(), flush=True)"
    )
    tab.open(judge_to_page(problem))
    assert tab.selected == "WA main on 1"
    assert tab.texts(".transcript tr") == [
        line for n in range(40) for line in (f"interactor <{n}>", f"solution got <{n}>")
    ]
    assert tab.texts("#panel summary")[:2] == [
        "The transcript complete, 80 lines",
        "A later crash after the rejection; not its cause",
    ]
    tab.click("#panel summary", 1)
    assert "EOFError" in tab.text(STDERR)


def test_accepted_run_shows_its_transcript_and_stderr(tab, problem):
    problem.configure("time_limit: 20s", "interactor: {program: ask.py, protocol: kattis}")
    problem.write("ask.py", "for n in range(60): print(f'<{n}>', flush=True); input()\nexit(42)")
    problem.solution(
        "import sys; print('<b>debug', file=sys.stderr)\n"
        "for _ in range(60): print('got', input(), flush=True)"
    )
    tab.open(judge_to_page(problem))
    assert tab.selected == "AC main on 1"
    assert tab.texts("#panel summary")[0] == "The transcript complete, 120 lines"
    assert tab.texts(".transcript tr")[-1] == "solution got <59>"
    assert tab.text(STDERR) == "<b>debug"


def test_many_long_transcripts_keep_the_page_small(tab, tmp_path):
    path = interactive_page(tmp_path, case_count=100, line_count=1000)
    assert path.stat().st_size < 2 * MB
    tab.open(path)
    assert tab.count(".transcript tr") == 1000 and "complete" in tab.text("#panel summary")
    assert tab.is_on_screen(".transcript tr:last-child")
    assert re.search(r"the earlier lines of \d+ transcripts", tab.text("#omissions"))
    tab.press("p")
    assert tab.count(".transcript tr") == 20 and "shortened" in tab.text("#panel summary")


def test_large_grid_turns_pages(tab, tmp_path):
    tab.open(large_page(tmp_path, 120, 30)).press("p")
    assert tab.selected.startswith("WA student-119 ") and tab.is_on_screen("[aria-selected]")
    assert tab.text("#range").endswith("120 of 120")
