"""Which sources and options can use a precompiled `bits/stdc++.h`, and which header they get."""

from pathlib import Path

import pytest

from judge.languages.building.build_folder import SourceLayout
from judge.languages.building.compilers.call import CompilerCall
from judge.languages.building.inputs import FileContent
from judge.languages.building.precompiled.plan import plan_header
from judge.languages.table import BUILT_IN
from judge.languages.variants import debug_variant, diagnosis_variant
from judge.model.program import Language, Program

INCLUDE = "#include <bits/stdc++.h>\n"
O3 = '#pragma GCC optimize("O3,unroll-loops")'


def plan(text=INCLUDE, command="g++ -o {binary} a.cpp", sources=("a.cpp",)):
    words = tuple(command.split())
    arguments = tuple(word.replace("{", "/").replace("}", "") for word in words)
    files = {name: FileContent(text.encode(), 0, 0) for name in sources}
    layout = SourceLayout(Path("/"), Path("/"), list(sources), {})
    call = CompilerCall(arguments, files, layout, Path("/"), Path("/"), True, None)
    return plan_header(call, Language("cpp", (), (), build=words))


@pytest.mark.parametrize(
    ("text", "line", "pragmas"),
    [
        (INCLUDE.strip(), 1, ()),
        ('\ufeff// é\r\n\r\n  # include"bits/stdc++.h" // all\r\n', 3, ()),
        ("/* /\\_/\\\n * #define A */ /**/ " + INCLUDE, 2, ()),
        ("// a \\\n#define HIDDEN_BY_THE_BACKSLASH\r" + INCLUDE, 3, ()),
        ('#pragma comment(linker, "/STACK:1000")\n' + INCLUDE, 2, ()),
        (
            f'{O3} // fast\n#pragma GCC target "avx2"\n{INCLUDE}',
            3,
            (O3, '#pragma GCC target "avx2"'),
        ),
        (f"//{O3}\n{INCLUDE}{O3}\n", 2, ()),
    ],
)
def test_comments_and_known_pragmas_can_be_above_the_include(text, line, pragmas):
    found = plan(text)
    assert (found.location, found.recipe.pragmas) == (f"a.cpp:{line}", pragmas)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "int main() {}\n",
        "#define _GLIBCXX_DEBUG\n" + INCLUDE,
        "/**/ #define private public /**/\n" + INCLUDE,
        "#include <cstdio>\n" + INCLUDE,
        "#pragma pack(1)\n" + INCLUDE,
        "#pragma GCC optimize(LEVEL)\n" + INCLUDE,
        "int x;\n" + INCLUDE,
        f"#if 0\n{INCLUDE}#endif\n",
        f"/*\n{INCLUDE}*/\n",
        "// " + INCLUDE,
        "// \\ \r\n" + INCLUDE,
        "// ??/\n" + INCLUDE,
        "// a\r#define NDEBUG\n" + INCLUDE,
        "/* *\\\n/\n#define NDEBUG\n/* */\n" + INCLUDE,
        f"{O3} /*\n*/ {INCLUDE}",
        "#include <bits/stdc++.h> junk\n",
        "#include <bits/extc++.h>\n",
    ],
)
def test_anything_else_above_the_include_prevents_the_header(text):
    assert plan(text) is None


@pytest.mark.parametrize(
    "command",
    [
        "clang++ a.cpp",
        "ccache g++ a.cpp",
        "g++ -include mine.h a.cpp",
        "g++ -imacros mine.h a.cpp",
        "g++ grader.cpp a.cpp",
        "g++ -x c a.cpp",
        "g++ -Wp,-DNDEBUG a.cpp",
        "g++ -DNAME={source} a.cpp",
        "g++ -DNOW=__TIME__ a.cpp",
        "g++ -finput-charset=cp1251 a.cpp",
        "g++ -fmodules-ts a.cpp",
        "g++ --sysroot=/other a.cpp",
        "g++ -I- a.cpp",
        "g++ @options a.cpp",
    ],
)
def test_unknown_or_unsafe_arguments_prevent_the_header(command):
    assert plan(command=command) is None


def test_several_sources_and_c_sources_get_no_header():
    assert plan(command="g++ a.cpp b.cpp", sources=("a.cpp", "b.cpp")) is None
    assert plan(command="gcc a.c", sources=("a.c",)) is None


def test_folders_and_libraries_are_not_part_of_the_recipe(monkeypatch):
    monkeypatch.setenv("CPATH", ":/one")
    monkeypatch.delenv("CPLUS_INCLUDE_PATH", raising=False)
    found = plan(command="g++ -O2 -I . -D A -isystem{problem} -o {binary} a.cpp -lm -Wl,-s -Wall")
    assert found.recipe.options == ("-O2", "-D", "A", "-Wall")
    assert found.user_folders == [".", "/problem", ".", "/one"]


def test_each_built_in_kind_of_build_has_its_own_header():
    cpp = next(each for each in BUILT_IN if each.name == "cpp")
    program = Program("a.cpp", Path("a.cpp"), cpp, (Path("a.cpp"),))
    languages = [
        each.language for each in (program, diagnosis_variant(program), debug_variant(program))
    ]
    commands = [" ".join(each.build + each.optional_flags) for each in languages]
    assert len({plan(command=each.replace("{sources}", "a.cpp")).recipe for each in commands}) == 3


def test_headers_are_listed_only_if_the_source_may_have_more():
    assert not plan(INCLUDE + "int main() {}").may_read_more
    assert plan(INCLUDE + '#inc\\ \nlude "a.h"').may_read_more
