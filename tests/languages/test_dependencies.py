"""A cached build is reused if, and only if, everything that its compiler used is unchanged."""

import shutil
import subprocess

import pytest
from sums import c_printing, java_main, put_on_path, write_solutions
from support import needs, skip_without_sandbox

pytestmark = pytest.mark.slow

C_COMPILERS = [pytest.param(name, marks=needs(name)) for name in ("gcc", "clang")]
OUTPUT = "-o {binary} {sources}"


class Builds:
    """Judges the only solution through a compiler wrapper that logs each real build."""

    def __init__(self, problem, compiler):
        self.problem = problem
        self.options = ()
        self._log = problem.path.parent / "log"
        self._log.touch()
        self.hook = problem.path.parent / "hook"
        self.hook.touch()
        # Only real builds are logged. The judge's queries go straight to the compiler.
        real = shutil.which(compiler)
        queries = '*" -###"|*" -M "*|*version|"list "*'
        script = f'case "$*" in {queries}) exec {real} "$@";; esac; echo >> {self._log}'
        put_on_path(problem, compiler, f'{script}; {real} "$@" || exit; . {self.hook}')

    def configure(self, language, build):
        self.problem.configure(
            "time_limit: 20s", f"languages: {{{language}: {{build: '{build}'}}}}"
        )

    def verdict(self):
        return self.problem.result(None, *self.options)["verdict"]

    def cached_verdict(self):
        """Return the verdict, after checking that a second call reuses the build."""
        first, count = self.verdict(), self._log.read_text()
        assert count
        assert (self.verdict(), self._log.read_text()) == (first, count)
        return first


def run(problem, *command):
    subprocess.run(command, cwd=problem.path, check=True)


def c_builds(problem, compiler="gcc", options=""):
    builds = Builds(problem, compiler)
    builds.configure("c", f"{compiler} {options} {OUTPUT}")
    return builds


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_forced_include(problem, compiler):
    builds = c_builds(problem, compiler, "-MMD -I{problem}/first -I{problem}/include -include k.h")
    problem.write("solutions/main.c", c_printing("K"))
    problem.write("include/k.h", "#define K 3")
    assert builds.cached_verdict() == "AC"
    problem.write("include/k.h", "#define K 4")
    assert builds.verdict() == "WA"
    problem.write("first/k.h", "#define K 3")
    assert builds.verdict() == "AC"


@needs("gcc")
@pytest.mark.parametrize("precompiled", ["solutions/k.h.gch", "solutions/k.h.gch/for-c"])
def test_precompiled_header_added_replaced_and_deleted(problem, precompiled):
    def precompile(number):
        problem.write("other/k.h", f"#define K {number}\n")
        run(problem, "gcc", "other/k.h", "-o", problem.write(precompiled, ""))

    builds = c_builds(problem)
    problem.write("solutions/main.c", c_printing("K", '"k.h"'))
    problem.write("solutions/k.h", "#define K 4")
    assert builds.verdict() == "WA"
    precompile(3)
    assert builds.cached_verdict() == "AC"
    precompile(5)
    assert builds.verdict() == "WA"
    precompile(3)
    # The hook deletes the file after the compiler has read it, but before the judge asks the
    # compiler which files it read.
    builds.hook.write_text(f"rm {problem.path / precompiled}")
    assert builds.verdict() == "AC"
    builds.hook.write_text("")
    assert builds.verdict() == "WA"


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_has_include(problem, compiler):
    builds = c_builds(problem, compiler)
    source = '#if __has_include("local/debug.h")\n#define K 4\n#else\n#define K 3\n#endif\n'
    problem.write("solutions/main.c", source + c_printing("K"))
    assert builds.cached_verdict() == "AC"
    header = problem.write("solutions/local/debug.h", "")
    assert builds.verdict() == "WA"
    header.unlink()
    assert builds.verdict() == "AC"


@needs("gcc")
def test_has_include_of_a_macro_is_built_each_time(problem):
    builds = c_builds(problem)
    source = '#define NAME "a.h"\n#if __has_include(NAME)\n#error found\n#endif\n'
    problem.write("solutions/main.c", source + c_printing("3"))
    assert builds.verdict() == "AC"
    problem.write("solutions/a.h", "")
    assert builds.verdict() == "CE"


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_system_header_in_a_folder_with_special_characters(problem, compiler):
    builds = c_builds(problem, compiler)
    header = problem.write("../a b#$/sys/k.h", "#define K 3")
    problem.environment["C_INCLUDE_PATH"] = str(header.parent.parent)
    problem.write("solutions/main.c", "#define NAME <sys/k.h>\n" + c_printing("K", "NAME"))
    assert builds.cached_verdict() == "AC"
    header.write_text("#define K 4")
    assert builds.verdict() == "WA"
    # The solution includes features.h only indirectly, through stdio.h.
    problem.write("../a b#$/features.h", "#error shadowed")
    assert builds.verdict() == "CE"


@needs("gcc")
def test_header_that_shadows_one_that_was_already_included(problem):
    builds = c_builds(problem, options="-I{problem}/include")
    problem.write("solutions/main.c", c_printing("K", '"k.h"', '"../lib/a.h"'))
    problem.write("include/k.h", "#pragma once\n#define K 3")
    problem.write("lib/a.h", '#include "k.h"')
    assert builds.cached_verdict() == "AC"
    problem.write("lib/k.h", "#undef K\n#define K 4")
    assert builds.verdict() == "WA"


@needs("gcc")
def test_unrelated_files_cause_no_build(problem):
    builds = c_builds(problem)
    problem.write("solutions/main.c", c_printing("K", '"k.h"'))
    header = problem.write("solutions/k.h", "#define K 3")
    assert builds.verdict() == "AC"
    header.touch()
    problem.write("solutions/other.h", "")
    builds.hook.write_text("exit 1")
    assert builds.verdict() == "AC"


@needs("gcc")
def test_headers_of_every_source_in_the_command(problem):
    builds = c_builds(problem, options="{problem}/grader.c")
    problem.write("grader.c", '#include "lib/a.h"\nint a = A;')
    sources = {
        "app/main.c": "extern int a, b;\n" + c_printing("a + b"),
        "app/b.c": '#include "../../lib/b.h"\nint b = B;',
        "app/z.c": "",
    }
    write_solutions(problem, sources)
    problem.write("lib/a.h", "#define A 1")
    problem.write("lib/b.h", "#define B 2")
    assert builds.cached_verdict() == "AC"
    problem.write("lib/a.h", "#define A 2")
    assert builds.verdict() == "WA"
    problem.write("lib/b.h", "#define B 1")
    assert builds.verdict() == "AC"


@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_library_changed_or_shadowed(problem, compiler):
    def archive(name, number):
        problem.write("k.c", f"int k = {number};")
        run(problem, "gcc", "-c", "k.c")
        problem.write(name, "").unlink()
        run(problem, "ar", "rc", name, "k.o")

    builds = Builds(problem, compiler)
    builds.configure("c", f"{compiler} {OUTPUT} -L{{problem}}/first -L {{problem}}/lib -lk")
    problem.write("solutions/main.c", "extern int k;\n" + c_printing("k"))
    archive("lib/libk.a", 3)
    assert builds.cached_verdict() == "AC"
    archive("lib/libk.a", 4)
    assert builds.verdict() == "WA"
    archive("first/libk.a", 3)
    assert builds.verdict() == "AC"


@needs("gcc")
def test_file_that_inline_assembly_reads(problem):
    data = problem.path / "data"
    assembly = f'asm(".data\\nk: .incbin \\"{data}\\"\\n.text"); extern char k asm("k");\n'
    problem.write("solutions/main.c", assembly + c_printing("k"))
    for content, expected in ((b"\3", "AC"), (b"\4", "WA")):
        data.write_bytes(content)
        assert problem.result()["verdict"] == expected


@needs("gcc")
def test_same_source_in_another_folder_uses_that_folders_header(problem):
    for folder, number in (("accepted", 3), ("wrong_answer", 4)):
        problem.write(f"solutions/{folder}/a.c", c_printing("K", '"k.h"'))
        problem.write(f"solutions/{folder}/k.h", f"#define K {number}")
    rows = problem.report("-j", "1")["results"]
    assert sorted(row["verdict"] for row in rows) == ["AC", "WA"]


@needs("gcc")
def test_header_in_the_sandbox(problem):
    skip_without_sandbox()
    build = f"gcc -I{{problem}}/include -include k.h {OUTPUT}"
    problem.configure("time_limit: 20s", f"languages: {{c: {{build: '{build}'}}}}")
    problem.environment["XDG_CACHE_HOME"] = str(cache := problem.path.parent / "cache")
    problem.write("solutions/main.c", c_printing("K"))
    for number, expected in ((3, "AC"), (4, "WA")):
        problem.write("include/k.h", f"#define K {number}")
        assert problem.result(None, "--sandbox")["verdict"] == expected
        assert len(list(cache.glob("judge/builds/*"))) == 1


@needs("rustc")
def test_rust_files_and_variables(problem):
    builds = Builds(problem, "rustc")
    builds.configure("rust", "rustc -o {binary} {source}")
    source = """
        macro_rules! data { () => { "../a b.txt" } }
        fn main() { println!("{}{}", option_env!("SIGN").unwrap_or(""), include_str!(data!())) }"""
    problem.write("solutions/main.rs", source)
    problem.write("a b.txt", "3")
    assert builds.cached_verdict() == "AC"
    problem.write("a b.txt", "4")
    assert builds.verdict() == "WA"
    problem.write("a b.txt", "3")
    assert builds.verdict() == "AC"
    problem.environment["SIGN"] = "-"
    assert builds.verdict() == "WA"


@needs("go")
@pytest.mark.parametrize("is_relative", [True, False], ids=["relative", "absolute"])
def test_go_module_that_replace_names(problem, is_relative):
    builds = Builds(problem, "go")
    place = "../../lib" if is_relative else problem.path / "lib"
    sources = {
        "g/go.mod": f"module g\ngo 1.18\nrequire lib v0.0.0\nreplace lib => {place}\n",
        "g/main.go": 'package main\nimport ("os"; "lib")\nfunc main() { os.Stdout.Write(lib.K) }',
    }
    write_solutions(problem, sources)
    problem.write("lib/go.mod", "module lib\ngo 1.18\n")
    problem.write("lib/l.go", 'package lib\nvar K = []byte("3\\n")')
    assert builds.cached_verdict() == "AC"
    problem.write("lib/l.go", 'package lib\nvar K = []byte("4\\n")')
    assert builds.verdict() == "WA"
    problem.write("lib/new.go", "package lib\nfunc init() { K[0]-- }")
    assert builds.verdict() == "AC"


@needs("javac")
def test_java_class_path_from_the_environment(problem):
    builds = Builds(problem, "javac")
    builds.configure("java", "javac -J-XX:TieredStopAtLevel=1 -d {build} {sources}")
    problem.environment["CLASSPATH"] = str(problem.path / "lib")
    problem.write(
        "solutions/Main.java", f"class Main {{ {java_main('System.out.println(K.K);')} }}"
    )
    problem.write("lib/K.java", "class K { static final int K = 3; }")
    assert builds.cached_verdict() == "AC"
    problem.write("lib/K.java", "class K { static final int K = 4; }")
    assert builds.verdict() == "WA"


def test_unknown_compiler_builds_each_time(problem):
    put_on_path(problem, "joiner", f'cat {problem.path}/prelude "$1" > "$2"')
    language = "{extensions: .part, build: 'joiner {source} {binary}', run: 'sh {binary}'}"
    problem.configure("time_limit: 20s", f"languages: {{joined: {language}}}")
    problem.write("solutions/main.part", "echo $n")
    for number, expected in ((3, "AC"), (4, "WA")):
        problem.write("prelude", f"n={number}\n")
        assert problem.result()["verdict"] == expected


@needs("gcc")
@pytest.mark.parametrize("build", ["gcc", "sh {problem}/../tools/gcc"], ids=["compiler", "script"])
def test_build_is_given_only_copies_of_a_source_that_reaches_outside(problem, build):
    builds = Builds(problem, "gcc")
    builds.configure("c", f"{build} {OUTPUT}")
    builds.hook.write_text('for word; do case $word in *.c) : > "$word";; esac; done')
    text = c_printing("K", '"../../lib/k.h"')
    source = problem.write("solutions/main.c", text)
    problem.write("../lib/k.h", "#define K 3")
    for number in range(600):
        problem.write(f"../neighbour-{number}", "")
    assert (builds.verdict(), source.read_text()) == ("AC", text)
    source.write_text(text + "int a = b;")
    message = problem.result()["message"]
    assert message.removeprefix("solutions/").startswith("main.c:4:")
