"""Follow docs/tutorial.md as a reader would, and check that the page is right.

A `console` block holds commands, which start with `$ `, and their output. A command must exit
with status 0, unless `echo $?` follows it. In an output, `...` stands for any text.

Any other block is a file, whose name ends the paragraph before it: "Save it as `NAME`:".
A `diff` block changes that file.
"""

import os
import re
import shlex
import subprocess
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt
from support import JUDGE, PATIENCE_S, ROOT, needs

pytestmark = pytest.mark.slow

# Times, ratios of times and their intervals differ from run to run.
MEASUREMENT = re.compile(
    r"\b[\d.,]+(ms\b|\N{MULTIPLICATION SIGN})|(?<=interval )[\d.,]+ to [\d.,]+"
)


def code_blocks(page):
    """Yield the language and the text of each code block, and the paragraph before it."""
    paragraph = ""
    for token in MarkdownIt().parse(page):
        if token.type == "inline":
            paragraph = token.content
        elif token.type == "fence":
            yield token.info, token.content, paragraph


def commands(block):
    """Yield each command of a console block, with the output and the exit status shown for it."""
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
    assert steps, f"no command in this block:\n{block}"
    for (command, output), (next_command, next_output) in pairwise([*steps, ("", "")]):
        if command != "echo $?":
            yield command, output, int(next_output) if next_command == "echo $?" else 0


def apply_diff(path, diff):
    lines = diff.splitlines(keepends=True)
    old = "".join(line[1:] for line in lines if line[0] != "+")
    new = "".join(line[1:] for line in lines if line[0] != "-")
    text = path.read_text()
    assert text.count(old) == 1, f"this diff does not fit {path.name}:\n{diff}"
    path.write_text(text.replace(old, new))


def normalize(output):
    """Hide the measurements, and the column widths and line breaks that depend on them."""
    output = re.sub(r"--+(?=\s)", "--", output)
    return MEASUREMENT.sub("#", " ".join(output.split()))


def matches(shown, printed):
    pattern = ".*".join(re.escape(part.strip()) for part in normalize(shown).split("..."))
    return re.fullmatch(pattern, normalize(printed)) is not None


def run_in_shell(command, folder):
    return subprocess.run(
        ["sh", "-c", f'judge() {{ {shlex.join(JUDGE)} "$@"; }}; {command}'],
        cwd=folder,
        env={**os.environ, "COLUMNS": "80"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
    )


@needs("g++")
def test_the_tutorial_works_as_written(tmp_path):
    folder = tmp_path
    page = (ROOT / "docs" / "tutorial.md").read_text()
    for language, block, paragraph in code_blocks(page):
        if language == "console":
            for command, shown, status in commands(block):
                if command.startswith("cd "):
                    folder /= command.removeprefix("cd ")
                    continue
                done = run_in_shell(command, folder)
                transcript = f"$ {command}\n{done.stderr}{done.stdout}"
                assert done.returncode == status, transcript
                assert matches(shown, done.stdout), f"{transcript}\nThe page shows:\n{shown}"
            continue
        name = re.search(r"`([^`]+)`:$", paragraph)
        assert name, f"the paragraph before this block names no file:\n{block}"
        if language == "diff":
            apply_diff(folder / name[1], block)
        else:
            (folder / name[1]).write_text(block)

    cases = {path.stem for path in folder.glob("cases/*.out")}
    assert cases == {"sample", "repeated", "found", "large"}


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("sample    AC 12ms\nmore text\nOK: 1 passed\n", True),
        ("sample  WA 1ms\nOK: 1 passed\n", False),
        ("sample  AC 1ms\nOK: 2 passed\n", False),
        ("sample  AC 1ms\nOK: 1 passed\nmore text\n", False),
    ],
)
def test_only_measurements_and_omitted_text_may_differ(printed, expected):
    assert matches("sample  AC 1ms\n...\nOK: 1 passed\n", printed) == expected
