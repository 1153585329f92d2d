"""The page in headless Chromium. These tests are in one file so that they share one browser."""

import base64
import re

import pytest
from browsers import started_chromium
from fake_results import large_page
from support import ADD, MB, PATIENCE_S, ROOT, Folder

from judge.output.html import explorer

pytestmark = pytest.mark.slow
# `make test` does not install Playwright.
expect = pytest.importorskip("playwright.sync_api").expect

PACKAGE = "problem_format_version: 2025-09\nname: Sum\nlimits: {time_limit: 20}\n"
REJECTING = "import sys; open(sys.argv[3] + 'judgemessage.txt', 'w').write('too <large>'); exit(43)"
expect.set_options(timeout=PATIENCE_S * 1000)


@pytest.fixture(scope="module")
def browser():
    with started_chromium() as chromium:
        yield chromium


@pytest.fixture
def visit(browser):
    """Yield a function that opens a page. The test fails if the page logs or loads anything."""
    page = browser.new_page(viewport={"width": 1300, "height": 800})
    page.set_default_timeout(PATIENCE_S * 1000)
    opened, events = [], []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("request", lambda request: events.append(request.url))

    def open_file(path):
        opened.append(path.as_uri())
        page.goto(opened[-1])
        page.wait_for_selector("[aria-selected]")
        return page

    yield open_file
    page.close()
    assert [each for each in events if not each.startswith("data:")] == opened


def title(page):
    return " ".join(page.inner_text("#panel h2").split())


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return title(page)


def inner_svg(page):
    def decoded(text):
        return base64.b64decode(re.search(r'base64,([^"]*)', text)[1]).decode()

    return decoded(decoded(page.get_attribute("#panel img", "src")))


def test_fun_house_by_mouse_and_keyboard_in_both_themes(visit, tmp_path):
    path = tmp_path / "page.html"
    cases = "--case", "sample", "--case", "drawn/no-rooms"
    done = Folder(tmp_path / "elsewhere").judge(
        "-C", ROOT, "run", "iterative", "mirrors_swapped", *cases, "--html", path
    )
    assert done.returncode == 0 and "OK: " in done.stdout
    page = visit(path)
    assert title(page) == "WA mirrors_swapped on sample"
    assert page.inner_text(".differs td >> nth=0") == "xxxxxx&xxxx↵"
    assert page.inner_text("[aria-label=Input]").startswith("11 6\nxxxxxxxxxxx\n")
    assert "The solution's exit: row 6, column 4" in page.get_attribute("#panel img", "alt")
    assert 'class="chosen"' in inner_svg(page)
    # This raises an error if the browser cannot show the picture.
    page.eval_on_selector("#panel img", "image => image.decode()")
    assert [text[0] for text in page.locator("#grid td").all_inner_texts()] == [*"✓✓✓("]
    assert page.locator("#distributions circle").count() == 4
    assert page.locator("#growth .scatter use").count() == 4

    page.click("#grid td >> nth=2")
    assert title(page) == "AC iterative on sample" and "first 3 of 5" in inner_svg(page)
    page.focus("#next-failure")
    assert press(page, "Tab", "ArrowUp", "ArrowUp") == "AC iterative on drawn/no-rooms"
    assert press(page, "n", "Enter") == "WA mirrors_swapped on sample"
    expect(page.locator("#panel")).to_be_focused()
    assert press(page, "Escape", "ArrowLeft") == "AC iterative on sample"
    page.check("#only-failures")
    assert page.locator("#grid td").all_inner_texts() == ["(WA)"]
    page.fill("#filter", "nothing")
    assert page.inner_text("#range") == "No run matches."
    expect(page.locator("#next-failure")).to_be_disabled()
    page.click("#solutions a")
    assert page.locator("#grid td").count() == 4 and title(page).startswith("WA")

    def brightness():
        colour = page.eval_on_selector("#panel", "card => getComputedStyle(card).backgroundColor")
        return int(re.search(r"\d+", colour)[0])

    assert brightness() > 200
    page.emulate_media(color_scheme="dark")
    assert brightness() < 50
    page.click("#theme")
    assert brightness() > 200
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_users_text_and_pictures_cannot_run_or_load_anything(visit, problem):
    markup = "<img src=x onerror=console.log(1)>"
    closing = "</script><script>console.log(2)</script><!--"
    (beacon := problem.path / "beacon.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" onload="console.log(3)">'
        '<title>"&gt;&lt;b id="made"&gt;</title><script>console.log(4)</script>'
        f'<image href="{beacon.as_uri()}"/></svg>'
    )
    problem.configure("time_limit: 20s", f"name: '</title>{markup}'", "visualizer: draw.py")
    problem.write("draw.py", f"print({svg!r})")
    problem.case(markup, closing + "\n", closing + "\n")
    output = closing.encode() + b"\xff\x1b\n"
    source = f"import os; os.write(1, {output!r}); os.write(2, {output!r})"
    problem.solution(source, "'\"" + markup)
    assert problem.judge("run", "--html", "page.html").returncode == 1

    page = visit(problem.path / "page.html")
    page.click("#grid td >> nth=-1")
    assert page.inner_text("h1") == f"</title>{markup}"
    assert title(page) == f"WA '\"{markup} on {markup}"
    assert page.inner_text("[aria-label=Input]").strip() == closing
    assert page.inner_text("[aria-label='End of stderr']") == closing + r"\xff\x1b"
    assert page.inner_text(".differs mark >> nth=1") == r"\xff"
    assert [page.locator(each).count() for each in ("img", "script", "#made")] == [1, 2, 0]
    assert inner_svg(page) == svg
    # Do what "Open image in new tab" does.
    page.goto(page.get_attribute("#panel img", "src"))
    assert page.locator("script").count() == 0


def test_policy_stops_what_escaping_might_miss(browser, tmp_path):
    path = large_page(tmp_path, 1, 1)
    (tmp_path / "beacon.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9"/>')
    injected = '<script>window.ran = 1</script><img src="beacon.svg" onerror="window.ran = 2">'
    path.write_text(path.read_text().replace("<main>", f"<main>{injected}"))
    with browser.new_page() as page:
        page.goto(path.as_uri())
        page.wait_for_selector("[aria-selected]")
        assert page.evaluate("[window.ran, document.images[0].naturalWidth]") == [None, 0]
        assert title(page) == "AC student-0 on case-0"


@pytest.mark.parametrize(("solutions", "cases"), [(3, 1000), (200, 100)])
def test_large_page_stays_small_and_explains_its_failures(visit, tmp_path, solutions, cases):
    path = large_page(tmp_path, solutions, cases)
    assert path.stat().st_size < MB
    page = visit(path)
    assert page.locator("#grid td").count() <= 3000
    assert page.locator("#omissions").count() == 0
    page.focus("[aria-selected]")
    assert press(page, "Control+End").endswith(f"student-{solutions - 1} on case-{cases - 1}")
    assert page.inner_text("#range").endswith(f"of {max(solutions, cases):,}")
    expect(page.locator("#grid td").last).to_be_in_viewport()
    assert page.inner_text("[aria-label=Input]").startswith(f"{cases - 1} <&>")
    page.click("#solutions a >> nth=-1")
    assert title(page).startswith(f"WA student-{solutions - 1} ")
    assert page.locator("#panel .diff").count() == 1


def test_full_page_keeps_first_failures_and_says_what_it_leaves_out(visit, tmp_path, monkeypatch):
    monkeypatch.setitem(explorer._MAX_BYTES, "run", 1500)
    page = visit(large_page(tmp_path, 3, 28))
    assert re.search(r"the details of \d runs", page.inner_text("#omissions"))
    for link in page.locator("#solutions a").all():
        link.click()
        assert page.locator("#panel .diff").count() == 1
    page.click("#grid td.failed >> nth=-1")
    assert "details were left out" in page.inner_text("#panel")


def test_package_shows_its_checkers_message_and_what_its_rules_permit(visit, tmp_path):
    package = Folder(tmp_path / "package")
    package.write("problem.yaml", PACKAGE)
    package.write("data/secret/1.in", "1 2\n")
    package.write("data/secret/1.ans", "3\n")
    package.write("output_validator/check.py", REJECTING)
    package.write("submissions/accepted/broken.py", "print(")
    package.write("submissions/rejected/four.py", "print(4)")
    package.write("submissions/time_limit_exceeded/five.py", "print(5)")
    assert package.judge("run", "--html", tmp_path / "page.html").returncode == 1
    page = visit(tmp_path / "page.html")
    assert page.locator("#grid td").all_inner_texts() == ["CE", "(WA)", "WA"]
    assert "SyntaxError" in page.inner_text("[aria-label='End of stderr']")
    page.click("#grid td.expected")
    assert "too <large>" in page.inner_text("#panel")
    shown = [page.inner_text(f"[aria-label={each}]:visible") for each in ("Output", "Answer")]
    assert shown == ["4\n", "3\n"]


def test_crash_shows_its_line(visit, problem):
    problem.solution("\nraise ValueError('<b>')")
    assert problem.judge("run", "--html", "page.html").returncode == 1
    diagnosis = visit(problem.path / "page.html").inner_text("[aria-label='Diagnosis']")
    assert diagnosis == "solutions/main.py:2: ValueError: <b>"


def test_failed_interaction_shows_its_transcript(visit, problem):
    problem.configure("time_limit: 20s", "interactor: {program: ask.py, protocol: kattis}")
    problem.write("ask.py", "print('<ping>', flush=True); input(); exit(43)")
    problem.solution("input(); print('<pong>')")
    assert problem.judge("run", "--html", "page.html").returncode == 1
    transcript = visit(problem.path / "page.html").inner_text("[aria-label='The transcript']")
    assert re.findall("<p.ng>", transcript) == ["<ping>", "<pong>"]


def test_comparison_shows_ranking_plots_and_the_failing_variant(visit, problem):
    problem.case("2", "1" * 400 + " 0\n", "1" * 400 + "\n")
    problem.solution(ADD, "plain")
    problem.solution(f"burn(0.03); {ADD}", "slow")
    problem.solution("print(3)", "<wrong>")
    done = problem.judge("compare", "--budget", "0.5s", "--html", "page.html")
    assert done.returncode == 1
    page = visit(problem.path / "page.html")
    assert page.inner_text(".conclusion") in " ".join(done.stdout.split())
    assert "<wrong> is failing" in page.inner_text(".remarks")
    ranking = page.locator(".figures").first
    assert ranking.locator("tbody th").all_inner_texts() == ["plain", "slow"]
    best, slower = (each.bounding_box()["x"] for each in page.locator(".estimate").all())
    assert best < slower
    assert page.locator("#distributions .median").count() == 2
    assert page.locator("#growth .scatter use").count() == 4
    assert title(page) == "WA <wrong> on 2"
