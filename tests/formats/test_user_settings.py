"""The user settings in config.yaml, and the keys `flags` and `interpreter` of a language."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import ADD, needs, skip_without_sandbox

from judge.formats.config import Config
from judge.formats.user_settings import UserSettings
from judge.languages.table import BUILT_IN, language_of
from judge.model.errors import JudgeError

PRINT_VALUE = '#include <cstdio>\n#include "value.h"\nint main() { printf("%d\\n", VALUE); }\n'


class Home:
    """A home folder for the judge, both in this process and in the commands that a test starts."""

    def __init__(self, path):
        self.path = path
        self.settings = path / ".config/judge/config.yaml"

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def configure(self, *lines):
        self.write(self.settings, "\n".join(lines) + "\n")


@pytest.fixture
def home(problem, tmp_path, monkeypatch):
    home = Home(tmp_path / "my home")
    monkeypatch.setenv("HOME", str(home.path))
    monkeypatch.delenv("XDG_CONFIG_HOME")
    problem.environment["HOME"] = str(home.path)
    del problem.environment["XDG_CONFIG_HOME"]
    return home


def language(problem, file):
    return language_of(Path(file), Config(problem.path).languages)


def error_of(problem):
    with pytest.raises(JudgeError) as caught:
        Config(problem.path)
    return str(caught.value)


def test_flags_add_to_the_built_in_command(problem, home):
    home.configure("languages: {cpp: {flags: -DLOCAL -I ~/acl -I~/b -L$HOME/c -DX=~ -lgmp}}")
    built_in, cpp = language_of(Path("a.cpp"), BUILT_IN), language(problem, "a.cpp")
    folders = ("-I", f"{home.path}/acl", f"-I{home.path}/b", f"-L{home.path}/c")
    assert cpp.build == (*built_in.build, "-DLOCAL", *folders, "-DX=~", "-lgmp")
    assert (cpp.optional_flags, cpp.newer_standard) == (built_in.optional_flags, "-std=gnu++2b")


def test_a_list_item_may_hold_an_option_and_its_value(problem, home):
    home.configure("languages: {cpp: {flags: [-I ~/my lib, -O0 -g]}}")
    assert language(problem, "a.cpp").build[-4:] == ("-I", f"{home.path}/my lib", "-O0", "-g")


@pytest.mark.parametrize(
    ("name", "file", "flags"), [("cpp", "a.cpp", "-std=c++17"), ("rust", "a.rs", "--edition 2018")]
)
def test_a_chosen_standard_is_the_only_one(problem, name, file, flags):
    problem.configure(f"languages: {{{name}: {{flags: {flags}}}}}")
    chosen = language(problem, file)
    assert [w for w in chosen.build if w.startswith(("-std", "--edition"))] == flags.split()[:1]
    assert not chosen.newer_standard


@pytest.mark.parametrize(
    "own", ["build: 'g++ -o {binary} {sources}'", "flags: -DOWN", "flags: ''", "extensions: .cpp"]
)
def test_a_language_in_judge_yaml_ignores_the_users_settings_for_it(problem, home, own):
    problem.configure(f"languages: {{cpp: {{{own}}}}}")
    without_user = language(problem, "a.cpp")
    home.configure("languages: {CPP: {flags: -DLOCAL}, c: {flags: -DLOCAL}}")
    assert language(problem, "a.cpp") == without_user
    assert "-DLOCAL" in language(problem, "a.c").build


def test_judge_yaml_decides_an_extension_before_the_user_does(problem, home):
    home.configure("languages: {c: {flags: -DLOCAL}, pypy: {extensions: .py}}")
    assert [language(problem, name).name for name in ("a.py", "a.C")] == ["pypy", "cpp"]
    problem.configure("languages: {python: {interpreter: python3}}")
    assert language(problem, "a.py").run == ("python3", "{source}")


def test_pypy_as_the_interpreter_keeps_to_the_memory_limit(problem, home):
    home.configure("languages: {python: {interpreter: pypy3}}")
    assert language(problem, "a.py").environment == language(problem, "a.pypy").environment


def test_a_relative_program_starts_from_the_folder_of_the_settings(problem, home):
    home.configure("languages: {python: {interpreter: my env/bin/python}}")
    assert language(problem, "a.py").run[0] == f"{home.settings.parent}/my env/bin/python"


def test_helper_programs_ignore_the_user_settings(problem, home):
    # With -O, Python skips `assert`, so this checker would accept everything.
    home.configure(f"languages: {{python: {{interpreter: ['{sys.executable}', -O]}}}}")
    problem.configure("time_limit: 20s", "checker: {program: check.py, protocol: kattis}")
    problem.write("check.py", "import sys; sys.exit(43 if __debug__ else 42)")
    assert problem.result("assert False; print(3)")["verdict"] == "WA"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("time_limit: 2s", ":2: `time_limit` is a setting of one problem; move it to the"),
        ("flags: -O0", ":2: `flags` belongs to a language; write `languages: {cpp: {flags:"),
        ("cpp: {flags: -O0}", ":2: `cpp` belongs under `languages`"),
        ("templates: a.cpp", ":2: unknown key `templates`; did you mean `template`?"),
        ("languages:\n  cpp:\n    flag: -O0", ":4: unknown key `flag`; did you mean `flags`?"),
        ("languages: {cpp: {flags: -fsanitize=address,undefined}}", "so put quotes around"),
        ("languages: {python: pypy3}", "write `python: {interpreter: pypy3}`"),
        ("languages: {c++: {flags: -O0}}", "or did you mean `cpp`?"),
        ("languages: {python3: {interpreter: pypy3}}", "or did you mean `python`?"),
        ("languages: {python: {flags: -O}}", ":2: flags: python is not compiled"),
        ("languages: {cpp: {interpreter: g++}}", ":2: interpreter: cpp is compiled"),
        ("languages: {python: {interpreter: ''}}", ":2: interpreter: is empty"),
        ("languages: {python: {interpreter: ~/}}", "is a folder; name the program"),
        ("languages: {python: {interpreter: 'a {source}'}}", "name only the program"),
        ("languages: {python: {interpreter: a, run: 'a {source}'}}", "remove one of them"),
        ("languages:\n\tcpp: {}", ":3: a tab is not allowed"),
    ],
)
def test_an_error_names_the_file_the_line_and_the_fix(problem, home, text, expected):
    home.configure("# My settings", text)
    assert (message := error_of(problem)).startswith(f"{home.settings}:") and expected in message


@pytest.mark.parametrize(
    "name", ["config.yml", "judge.yaml", "settings.yaml", "config.yaml.txt", "../judge.yaml"]
)
def test_a_wrong_file_name_is_reported(problem, home, name):
    wrong = os.path.normpath(home.write(f".config/judge/{name}", ""))
    assert error_of(problem) == f"{wrong}: is not read; rename it to {home.settings}"


def test_xdg_config_home_counts_only_if_it_is_absolute(problem, home, monkeypatch):
    home.configure("languages: {cpp: {flags: -DHOME}}")
    home.write("other/judge/config.yaml", "languages: {cpp: {flags: -DOTHER}}")
    monkeypatch.chdir(home.path)
    for folder, flag in ((home.path / "other", "-DOTHER"), ("other", "-DHOME"), ("", "-DHOME")):
        monkeypatch.setenv("XDG_CONFIG_HOME", str(folder))
        assert language(problem, "a.cpp").build[-1] == flag


@pytest.mark.parametrize("path", ["/no/such/folder", os.devnull, "relative", "/" + "x" * 300])
def test_no_home_folder_means_no_settings(problem, home, monkeypatch, path):
    monkeypatch.setenv("HOME", path)
    assert Config(problem.path).languages == BUILT_IN


@pytest.mark.parametrize("written", ["~/.config/judge/my start.cpp", "my start.cpp"])
def test_template(home, written):
    assert UserSettings().template() is None
    home.configure(f"template: {written}")
    settings = UserSettings()
    with pytest.raises(JudgeError, match=r"config\.yaml:1: template: .*start\.cpp: no such file"):
        settings.template()
    path = home.write(".config/judge/my start.cpp", "")
    assert settings.template() == path


@pytest.mark.slow
def test_advice_names_the_file_that_has_the_setting(problem, home):
    home.configure("languages: {python: {interpreter: no-such-python}}")
    advice = f"change `languages: python: interpreter` in {home.settings}"
    assert problem.result(ADD)["message"].endswith(advice)
    home.configure("languages: {python: {interpreter: ~/gone/python}}")
    assert problem.result()["message"].endswith(advice)
    home.configure(f"languages: {{python: {{interpreter: '{sys.executable}'}}}}")
    assert f"interpreter in {home.settings}" in problem.result("import elsewhere")["message"]


@pytest.mark.slow
@needs("g++")
@pytest.mark.parametrize("sandbox", [[], ["--sandbox"]])
def test_cpp_with_the_users_header_and_library(problem, home, sandbox):
    if sandbox:
        skip_without_sandbox()
    home.write("lib/value.h", 'extern "C" int three();\n#define VALUE three()\n')
    home.write("lib/three.c", "int three(void) { return 3; }")
    script = "gcc -c three.c && ar rc libthree.a three.o"
    subprocess.run(script, shell=True, cwd=home.path / "lib", check=True)
    problem.write("solutions/a.cpp", PRINT_VALUE)
    for library in ("-L ~/lib -lthree", "~/lib/libthree.a"):
        home.configure(f"languages: {{cpp: {{flags: -std=c++17 -I ~/lib {library}}}}}")
        assert problem.result(None, *sandbox)["verdict"] == "AC"


@pytest.mark.slow
@needs("g++")
def test_cpp_errors_under_flags(problem, home):
    problem.write("solutions/a.cpp", "consteval int f() { return 0; }\nint main() { return f(); }")
    home.configure("languages: {cpp: {flags: -std=c++17}}")
    assert problem.result()["verdict"] == "CE"
    home.configure("languages: {cpp: {flags: -std=c++71}}")
    result = problem.result()
    assert result["verdict"] == "JE"
    assert result["message"].endswith(f"check `languages: cpp: flags` in {home.settings}")


@pytest.mark.slow
@needs("g++")
def test_a_flag_cannot_overwrite_a_file_next_to_the_source(problem, home):
    home.configure("languages: {cpp: {flags: -MD -MF a.txt}}")
    problem.write("solutions/a.cpp", "int main() {}")
    notes = problem.write("solutions/a.txt", "my notes")
    assert problem.result(None, "solutions/a.cpp")["verdict"] == "WA"
    assert notes.read_text() == "my notes"


@pytest.mark.slow
@needs("go")
def test_go_gets_its_flags_before_the_sources(problem):
    problem.configure("time_limit: 20s", "languages: {go: {flags: -ldflags '-X main.sum=3'}}")
    source = 'package main\nimport "os"\nvar sum string\nfunc main() { os.Stdout.WriteString(sum) }'
    problem.write("solutions/a.go", source.replace("(sum)", '(sum + "\\n")'))
    assert problem.result()["verdict"] == "AC"


@pytest.mark.slow
@pytest.mark.parametrize("option", ["--first-failure", "--fast", "--sandbox"])
def test_the_python_of_a_virtual_environment(problem, home, option):
    if option == "--sandbox":
        skip_without_sandbox()
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home.path / "env"], check=True)
    (packages,) = home.path.glob("env/lib/*/site-packages")
    home.write(packages / "my_library.py", "THREE = 3")
    home.configure("languages: {python: {interpreter: ~/env/bin/python}}")
    assert problem.result("import my_library; print(my_library.THREE)", option)["verdict"] == "AC"
