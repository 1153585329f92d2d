"""Check that the reference lists the options and judge.yaml keys that the program has."""

import re

import pytest
from support import ROOT

REFERENCE = ROOT / "docs" / "reference"
# Matches `-j` and `--time-limit`, but not the hyphen in a word or a lone `--`.
OPTION = re.compile(r"(?<![\w-])--?[a-zA-Z][a-z-]*")
COMMANDS = (
    *("run", "try", "init", "listen", "add", "check", "compare", "stress", "mutate", "completion"),
    *("slowest", "generate", "export", "grade"),
)


def section(page, heading):
    """Return the text under a second-level heading of a reference page."""
    text = (REFERENCE / f"{page}.md").read_text(encoding="utf-8")
    assert f"\n## {heading}\n" in text
    return text.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def table_rows(text):
    """Return the cells of each table row that starts with code."""
    return [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("| `")]


def help_lines(problem, heading, *command):
    """Return the start of each entry under a heading of `--help`, without its description."""
    text = problem.judge(*command, "--help").stdout
    block = text.partition(f"\n{heading}:\n")[2].partition("\n\n")[0]
    return re.findall(r"(?m)^  (\S.*?)(?:  |$)", block)


def shared_options(command):
    """Return the options that the table in commands.md gives to a command."""
    options = set()
    for names, _, commands in table_rows(section("commands", "Shared options")):
        is_named = f"`{command}`" in commands
        if not is_named if commands.startswith("all") else is_named:
            options.update(OPTION.findall(names))
    return options


def test_every_command_is_listed(problem):
    assert set(help_lines(problem, "commands")) == set(COMMANDS)
    page = (REFERENCE / "commands.md").read_text(encoding="utf-8")
    assert set(re.findall(r"(?m)^\| \[`judge (\w+)", page)) == set(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_options_of_a_command_are_those_in_its_help(problem, command):
    documented = shared_options(command)
    for names, _ in table_rows(section(command, "Options")):
        documented.update(OPTION.findall(names))
    assert documented == set(OPTION.findall(" ".join(help_lines(problem, "options", command))))


@pytest.mark.parametrize(
    ("setting", "page", "heading"),
    [
        ("zzz: 1", "judge-yaml", "Keys"),
        ("checker: {zzz: 1}", "judge-yaml", "Keys of `checker` and `interactor`"),
        ("languages: {cpp: {zzz: 1}}", "languages", "Changing or adding a language"),
    ],
)
def test_the_keys_of_judge_yaml_are_those_that_the_program_accepts(problem, setting, page, heading):
    problem.configure(setting)
    # The error for an unknown key ends with a list of all the known keys.
    accepted = re.search(r"\w+(, \w+)+$", problem.refusal())[0].split(", ")
    documented = [row[0].strip("`") for row in table_rows(section(page, heading))]
    # languages.md has the table of placeholders under the same heading.
    assert sorted(key for key in documented if "{" not in key) == sorted(accepted)
