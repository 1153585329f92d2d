"""The mutants that are made from a piece of C or C++ code, and the edits that describe them."""

import subprocess

import pytest
from support import needs

from judge.commands.mutate.cpp.combined import CombinedSource, rejected_mutants
from judge.commands.mutate.cpp.preprocessed import PREPROCESS_OPTIONS, Preprocessed, SourceFile

pytestmark = needs("g++")


def combine(code, compiler="g++", language="c++"):
    content = code if isinstance(code, bytes) else code.encode()
    command = [compiler, "-x", language, *PREPROCESS_OPTIONS, "-"]
    output = subprocess.run(command, input=content, capture_output=True, check=True).stdout
    file, numbers = SourceFile("a.cpp", content), {}
    preprocessed = Preprocessed(
        output.decode(errors="surrogateescape"), lambda path: file if path == b"<stdin>" else None
    )
    return CombinedSource(preprocessed, numbers, is_cpp=language == "c++"), numbers


def edited_texts(numbers):
    return {
        number: file.text[: edit.start] + edit.new + file.text[edit.end :]
        for (file, edit), number in numbers.items()
    }


def mutants_of(statements, above="", **options):
    """Return the mutants of some statements in a function, as the text that replaces them."""
    start = f"{above}\nvoid f(int a, int b, long long s, bool p) {{ "
    texts = edited_texts(combine(f"{start}{statements} }}", **options)[1]).values()
    return [text.removeprefix(start).removesuffix(" }") for text in texts]


@pytest.mark.parametrize(
    ("original", "expected"),
    [
        ("g(a + b);", ["g(a - b);", "g(a);", "g(b + b);", ";"]),
        ("g((a + b) % m);", ["g((a + b));", "g((a + b) / m);"]),
        ("a += 2;", ["a -= 2;", "a = 2;", "b += 2;", "a += 1;", "a += 3;"]),
        ("if (p && a<b) ;", ["if (p || a<b) ;", "if (p) ;", "if (p && a<=b) ;", "if (false) ;"]),
        ("g(-a, !p, abs(b));", ["g(a, !p, abs(b));", "g(-a, p, abs(b));", "g(-a, !p, (b));"]),
        ("g(a-0, 1'000u);", ["g(a- -1, 1'000u);", "g(a-0, 100u);", "g(a-0, 999u);"]),
        (
            "g(1e9, 'b', \"no\");",
            ["g(1e8, 'b', \"no\");", "g(1e9, 'a', \"no\");", "g(1e9, 'b', \"\");"],
        ),
        ("g(min(x.first, 1));", ["g(max(x.first, 1));", "g(min(x.second, 1));"]),
        ("for (;;) break;", ["for (;;) continue;", "for (;;) ;"]),
        ("g(s * a % m);", ["g((int)(s * a) % m);"]),
        ("g(max(s, s + a));", ["g(max(s, (long long)(int)(s + a)));"]),
        ("s += a * b;", ["s = (int)(s + (a * b));"]),
        ("g([&] { return a < 1; });", ["g([&] { return a <= 1; });"]),
        ("const int half = a / 2;", ["const int half = a / 3;"]),
        # The parser reads these as a template and as a function, unless it is told otherwise.
        ("if (a < b || s > (a)) ;", ["if (a <= b || s > (a)) ;"]),
        ("vector<int> v(a * b);", ["vector<int> v(a + b);"]),
    ],
)
def test_mutation_operators(original, expected):
    assert set(expected) <= set(mutants_of(original))


@pytest.mark.parametrize(
    "statements",
    [
        "const int N = 2 + 3, M = N * 2; int t[N + 1] = {0}; array<int, M - 1> u;",
        "constexpr int K = 1; static_assert(K < 2); enum { A = 1 + 1 };",
        "if constexpr (1 < 2) ; switch (p) { case 1 + 1:; }",
        "assert(a < b); cerr << a + 1; v.reserve(a + 1); ios::sync_with_stdio(false); cin.tie(0);",
        'int n; cin >> n >> a; scanf("%d", &b); n = sizeof(a + 1);',
    ],
)
def test_constants_input_and_debugging_code_are_not_mutated(statements):
    assert mutants_of(statements, "#include <assert.h>\nconstexpr int g() { return 1 + 1; }") == []


def test_a_return_is_removed_only_if_the_function_still_returns():
    mutants = mutants_of("if (p) return x; if (s) return y; else return z;")
    assert "if (p) ; if (s) return y; else return z;" in mutants
    assert all("return y" in each and "return z" in each for each in mutants)


MACROS = """\
#define rep(i, from, to) for (int i = from; i < (to); ++i)
#define square(x) ((x) * (x))
#define sz(v) (int) v.size()
#define glue(x, y) x##y
#define call(name, ...) name(__VA_ARGS__)
#define MOD 998244353
"""


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=needs("clang++"))])
def test_an_edit_keeps_the_macros_unless_it_is_in_the_body_of_one(compiler):
    original = "rep(i, 0,\n sz(v) - 1) s = square(a + 1) % MOD; call(g, glue(x, 1), b);"
    mutants = mutants_of(original, MACROS, compiler=compiler)
    for old, new in [
        ("0,", "1,"),
        ("sz(v) - 1", "sz(v)"),
        ("rep(i, 0,\n sz(v) - 1)", "for (int i = 0; i <= ((int) v.size() - 1); ++i)"),
        ("a + 1", "a - 1"),
        ("square(a + 1)", "((a + 1) + (a + 1))"),
        (" % MOD", ""),
        ("b)", "a)"),
    ]:
        assert original.replace(old, new) in mutants
    assert not any("99824435" in each for each in mutants)


def test_overflow_is_still_32_bits_if_int_is_redefined():
    assert "s = (signed)(a * b);" in mutants_of("s = a * b;", "#define int long long")


def test_code_that_is_turned_off_is_not_mutated():
    mutants = mutants_of("\n#ifdef LOCAL\ng(1);\n#else\nh(5);\n#endif\n")
    assert len(mutants) == 3 and all("g(1);" in each for each in mutants)


def test_c_has_other_keywords_and_needs_constants_for_static_variables():
    statements = "static int k = 5; int new = 7; if (new) ;"
    mutants = mutants_of(statements, "int d[] = {1, 2};", compiler="gcc", language="c")
    assert sorted(mutants) == [
        statements.replace(old, new)
        for old, new in [("7", "6"), ("(new)", "(0)"), ("(new)", "(1)"), ("7", "8")]
    ]


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf// \xc3\xa9\r\nint f(int \xc3\xa9) {\r\n  return/*;*/\xc3\xa9<2;\r\n}\r\n",
        b'// \xe9 \\\n hidden\nchar f(int a) { return "\xe9"[a<2]; }',
        b'int f(int a) {\r g(R"(\n#define a\n)", __LINE__);\r return a<\\\n2; }',
    ],
)
def test_other_encodings_and_line_ends_keep_their_positions(content):
    ((file, edit),) = (each for each in combine(content)[1] if each.edit.new == "<=")
    assert file.text[edit.start : edit.end] == "<"


def test_a_warning_in_a_template_neither_drops_a_mutant_nor_hides_an_error():
    output = """\
lib.h: In instantiation of 'void f(T) [with T = int]':
judge-mutant-1:1:9:   required from here
lib.h:2:5: warning: division by zero
judge-mutant-2:1:9: note: declared here
lib.h: In instantiation of 'void g(T) [with T = int]':
judge-mutant-3:1:9:   required from here
lib.h:7:5: warning: division by zero
lib.h:8:5: error: no match for 'operator-'
"""
    assert rejected_mutants(output, []) == {3}


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=needs("clang++"))])
def test_the_compilers_errors_name_exactly_the_mutants_that_do_not_compile(compiler):
    source, numbers = combine(
        "struct V { V operator+(V) const; };\n"
        "template <class T> T twice(T x) { return x + x; }\n"
        "long long f(V v, long long n, double r) { twice(v); return n * r + n * n; }\n",
        compiler,
    )

    def errors(mutants):
        command = [compiler, "-x", "c++-cpp-output", "-w", "-fsyntax-only", "-"]
        return subprocess.run(command, input=source.text(mutants), capture_output=True, text=True)

    texts = edited_texts(numbers)
    rejected = rejected_mutants(errors(texts).stderr, [source])
    assert rejected == {n for n, text in texts.items() if "x - x" in text or "(int)" in text}
    assert len(rejected) == 2
    assert errors(texts.keys() - rejected).returncode == 0
