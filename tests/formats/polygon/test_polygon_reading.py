"""Reading problem.xml: its limits, cases, points and tags, and the errors for a bad file."""

import pytest
from polygon_packages import MANUAL, a_testset, generated
from support import ADD, MB, Folder

from judge.formats.load import nearest_problem
from judge.model.errors import JudgeError
from judge.model.scoring import CasePoints
from judge.model.verdict import Verdict

PATTERN = "tests/%02d<"


def group(name, policy="complete-group", needs=(), points=""):
    dependencies = "".join(f'<dependency group="{each}"/>' for each in needs)
    start = f'<group name="{name}" points="{points}" points-policy="{policy}">'
    return f"{start}<dependencies>{dependencies}</dependencies></group>"


def test_limits_names_and_files(package):
    package.judging = 'input-file="sum.in" output-file=""'
    package.tests += ['<test group="big one" sample="true"/>']
    validator = package.source("files/val.py", "")
    package.assets = f"<validators><validator>{validator}</validator></validators>"
    problem = package.save("20000", "1500").load()
    assert (problem.name, problem.limits[:2]) == ("Sum", (1.5, 256 * MB))
    assert problem.file_io == ("sum.in", None)
    assert [case.name for case in problem.cases] == ["01", "big_one/02"]
    assert [case.arguments_for("files/val.py") for case in problem.cases] == [
        [("--testset", "tests")],
        [("--testset", "tests", "--group", "big one")],
    ]
    assert [problem.format.is_sample(case.name) for case in problem.cases] == [False, True]
    assert (problem.reference.name, problem.scoring) == ("solutions/main.py", None)
    for pattern in ("02", "big_one", "tests/02"):
        assert package.load(case_patterns=(pattern,)).unselected_cases == ("01",)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<problem ", '<!DOCTYPE a [<!ENTITY b "c">]><problem ', "2: a DOCTYPE and entities are"),
        ("<problem ", '<!DOCTYPE a SYSTEM "a.dtd"><problem ', "2: a DOCTYPE and entities are"),
        ("</judging>", "", "23: is not valid XML .mismatched tag"),
        ("utf-8", "utf-99", "1: cannot read this encoding"),
        ("utf-8", "shift_jis", "1: cannot read this encoding"),
        ("20000", "2s", "6: <time-limit>: cannot use `2s`; write a number of milliseconds"),
        ("20000", "0", "6: <time-limit>: cannot use `0`"),
        ("268435456", "256", "7: <memory-limit>: cannot use `256`; write a number of bytes"),
        ("<time-limit>20000</time-limit>", "", "5: <testset> has no <time-limit>"),
        ("<test-count>", "<time-limit>1</time-limit><test-count>", "8: <time-limit> is also on"),
        ("count>1<", "count>2<", "8: <test-count> is 2, but the testset lists 1 test"),
        ("count>1<", "count>999999999999<", "8: <test-count>: cannot use"),
        (PATTERN, "tests/%999999999d<", "9: <input-path-pattern>: cannot use"),
        (PATTERN, "tests/%s%n<", "9: <input-path-pattern>: cannot use"),
        (PATTERN, "tests/01<", "9: <input-path-pattern>: cannot use"),
        (PATTERN, "../%02d<", "9: the path `../01` leads out of the package"),
        (PATTERN, "tests/%02d.a<", "10: an answer would be the same file as its input"),
        ("files/check.py", "/files/check.py", "19: the path `/files/check.py` leads out"),
        ("solutions/main.py", r"..\main.py", "20: the path .* leads out"),
        ("files/check.py", "a" * 300, "19: cannot use the path"),
        ("files/check.py", "files/gone.py", "19: files/gone.py is missing"),
        ('"testlib"', '"other"', "19: a checker of type `other` is not supported"),
        ('"manual"', '"magic"', "12: method: cannot read `magic`"),
        ('"manual"', '"manual" points="nan"', "12: points: cannot use `nan`"),
        ('"manual"', '"manual" points="1e999"', "12: points: cannot use `1e999`"),
        ('"main"', '"best"', "20: the tag `best` is not known"),
        ("<judging ", '<judging run-count="2"', "4: run-count is `2`; .* is not supported"),
        ("<judging ", '<judging input-file="../a"', "4: input-file and output-file: .* is a path"),
        ("<groups>", "<groups>" + group("a", needs="b"), "14: no group is called `b`"),
        ("<groups>", "<groups>" + group("a", needs="a"), "14: groups depend on each other"),
        ("<groups>", "<groups>" + group("a") * 2, "14: two groups are called `a`"),
    ],
)
def test_a_mistake_is_reported_with_its_line(package, old, new, message):
    with pytest.raises(JudgeError, match=rf"^problem\.xml:{message}"):
        package.save(old, new).load()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("filling", "message"),
    [(" " * 9 * MB, "is over 8MB"), ("<a>" * 200_000, "more than 100,000 elements")],
    ids=["size", "depth"],
)
def test_a_huge_file_is_refused(package, filling, message):
    with pytest.raises(JudgeError, match=message):
        package.save("<names>", filling + "<names>").load()


@pytest.mark.parametrize("name", ["tests", "tests/01.a", "files/check.py", "problem.xml"])
def test_a_link_may_not_lead_out_of_the_package(package, tmp_path, name):
    path = package.save().path / name
    path.symlink_to(path.rename(tmp_path / "outside"))
    with pytest.raises(JudgeError, match=r"leads? out of the package"):
        package.load()


def test_windows_encodings_and_line_ends_are_read(package):
    path = package.save().path / "problem.xml"
    text = path.read_text(encoding="utf-8").replace("\n", "\r\n")
    for data in (text.encode("utf-8-sig"), text.replace("utf-8", "utf-16").encode("utf-16")):
        path.write_bytes(data)
        assert package.load().name == "Sum"


def test_the_problem_xml_of_another_tool_is_not_a_package(tmp_path):
    (tmp_path / "problem.xml").write_text("<problem><statement/></problem>")
    assert nearest_problem(tmp_path) is None


def test_a_checker_that_needs_the_group_is_refused_unless_it_is_replaced(package):
    package.checker = package.source("files/check.cpp", "// checker.group()\n", "cpp.g++17")
    package.save().load()
    package.write("files/check.cpp", 'if (checker.group() == "1") {}\n')
    with pytest.raises(JudgeError, match="asks for a test's group or testset"):
        package.load()
    assert not package.load(checker="tokens").has_checker_program


def test_a_testset_with_other_limits_is_left_out_with_a_warning(package):
    package.other_testsets = a_testset([MANUAL], "pretests") + a_testset([MANUAL], "slow", 30000)
    problem = package.save().load()
    assert ([each.name for each in problem.cases], problem.unjudged_tests) == (
        ["01", "pretests/01"],
        1,
    )
    assert "the testset slow has limits of its own" in package.notes[0]


def test_groups_points_and_dependencies(package):
    worth = [("0", 0), ("a", 30), ("a", 0), ("b", 2.5), ("b", 7.5), ("", 5)]
    package.tests = [generated("gen", f'group="{name}" points="{each}"') for name, each in worth]
    package.groups = (
        group("0")
        + group("a", needs="0", points=30)
        + group("empty", needs="a", points=50)
        + group("b", "each-test", needs=["empty"])
    )
    problem = package.save().load()
    assert [(*each[:3], each.requires) for each in problem.scoring.root.all_groups()] == [
        ("", 45, "sum", ()),
        ("0", 0, "pass-fail", ()),
        ("a", 30, "pass-fail", ("0",)),
        ("b", 10, "sum", ("a",)),
    ]
    maxima = (45, 30, 30, 2.5, 7.5, 5)
    assert [case.points for case in problem.cases] == [*map(CasePoints, maxima)]


@pytest.mark.parametrize(
    ("tag", "permitted", "required"),
    [
        ("accepted", "AC", ""),
        ("rejected", "AC WA TLE MLE OLE RTE", "WA TLE MLE OLE RTE"),
        ("failed", "AC WA TLE MLE OLE RTE", "WA TLE MLE OLE RTE"),
        ("wrong-answer", "AC WA", "WA"),
        ("presentation-error", "AC WA", "WA"),
        ("time-limit-exceeded", "AC TLE", "TLE"),
        ("memory-limit-exceeded", "AC MLE", "MLE"),
        ("time-limit-exceeded-or-accepted", "AC TLE", ""),
        ("time-limit-exceeded-or-memory-limit-exceeded", "AC TLE MLE", "TLE MLE"),
    ],
)
def test_what_each_tag_expects(package, tag, permitted, required):
    package.tagged("other.py", tag, ADD)
    expectation = package.save().load().solutions[1].expectation
    assert [each for each in Verdict if expectation.expects("01", each)] == permitted.split()
    assert [each for each in Verdict if expectation.requires("01", each)] == required.split()


def test_an_extra_tag_applies_to_its_group(package):
    package.tests = ['<test group="a"/>', '<test group="b"/>']
    extra = '<extra-tags><extra-tag group="{}" tag="{}"/></extra-tags>'
    package.tagged("slow.py", "accepted", ADD, extra=extra.format("b", "time-limit-exceeded"))
    package.tagged("part.py", "rejected", ADD, extra=extra.format("a", "accepted"))
    for solution in package.save().load().solutions[1:]:
        expectation = solution.expectation
        assert expectation.must_fail
        assert expectation.forbids("a/01", Verdict.TLE)
        assert not expectation.forbids("b/02", Verdict.TLE)


def test_do_not_run_is_judged_only_by_name(package):
    package.tagged("old.py", "do-not-run", ADD)
    assert len(package.save().load().solutions) == 1
    assert package.notes == ["skipped, because the tag is do-not-run: solutions/old.py"]
    assert package.load(solutions=("old",)).solutions[0].expectation.must_pass


@pytest.mark.parametrize(
    ("kind", "language", "option"),
    [
        ("cpp.g++11", "cpp", "-std=gnu++11"),
        ("cpp.msys2-mingw64-9-g++17", "cpp", "-std=gnu++17"),
        ("cpp.gcc14-64-msys2-g++23", "cpp", "-std=gnu++2b"),
        ("cpp.ms2017", "cpp", "-std=gnu++17"),
        ("c.gcc", "c", "gcc"),
        ("java21", "java", "javac"),
        ("python.pypy3-64", "pypy", "pypy3"),
    ],
)
def test_the_type_of_a_source_chooses_its_language(package, kind, language, option):
    package.tagged("main.py", "main", "", kind)
    found = package.save().load().solutions[0].program.language
    assert found.name == language
    assert option in (*found.build, *found.run)


def test_python_2_is_never_run_as_python_3(package):
    package.tagged("old.py", "accepted", "print 3", "python.2")
    failure = package.save().load().solutions[1].load_failure
    assert failure.verdict is Verdict.JE
    assert "add `python2` under `languages`" in failure.message
    package.configure("languages: {python2: {extensions: [.py2], run: 'python2 {source}'}}")
    assert package.load().solutions[1].program.language.name == "python2"


def test_problem_xml_of_another_tool_does_not_make_a_package(tmp_path):
    folder = Folder(tmp_path / "other")
    folder.write("problem.xml", '<CATS version="1.10"/>')
    folder.write("tests/1.in", "1 2\n")
    folder.write("tests/1.out", "3\n")
    folder.write("a.py", ADD)
    assert folder.judge("a.py").returncode == 0


def test_init_does_not_write_into_a_package(package):
    package.save()
    assert "only reads" in package.judge("init", ".").stderr
    assert not (package.path / "judge.yaml").exists()


def test_points_with_decimals_add_up_exactly(package):
    package.tests = [f'<test method="manual" points="{each}"/>' for each in (0.1, 0.2)]
    package.write("tests/02", "1 2\n")
    package.write("tests/02.a", "3\n")
    package.save()
    (solution,) = package.report()["solutions"]
    assert solution["score"] == solution["max_score"] == 0.3


def test_solutions_that_are_not_run_or_not_listed_are_skipped(package):
    package.tagged("old.py", "do-not-run", "", extra='<binary path="solutions/old.exe"/>')
    for name in ("old.exe", "main.py.desc", "mine.py"):
        package.write(f"solutions/{name}", "")
    assert package.save().load().skipped == (
        ("solutions/mine.py", "is not listed in problem.xml"),
        ("solutions/old.py", "has the tag do-not-run"),
    )
    assert package.load(solutions=("old",)).skipped == ()
