"""Which student each file of a download belongs to, and which file is the program."""

import pytest
from grading import CPP, zipped
from hypothesis import given
from hypothesis import strategies as st
from support import ADD, MB

from judge.commands.grade.download.listing import unpacked_files
from judge.commands.grade.download.program import find_code
from judge.commands.grade.download.students import find_students
from judge.commands.grade.submission import UnusableSubmissionError
from judge.files.archives import ListedFile
from judge.languages.table import BUILT_IN


def listed(files):
    contents = {n: text if isinstance(text, bytes) else text.encode() for n, text in files.items()}
    return [ListedFile(name, len(text), lambda t=text: t) for name, text in contents.items()]


def students(*names):
    found = find_students(listed(dict.fromkeys(names, "")), [".py", ".cpp"])
    return {each.name: [file.name for file in each.files] + each.remarks for each in found}


def code_of(files, main=None, graders=()):
    return find_code(unpacked_files(listed(files)), BUILT_IN, graders, main)[0]


def test_moodle():
    assert students(
        "Ana Díaz_11_assignsubmission_file_/hw1.py",
        "Ana Díaz_11_assignsubmission_onlinetext_/onlinetext.html",
        "Bo Li_12_assignsubmission_file/src/a.py",
        "Bo Li_13_assignsubmission_file_my_hw.py",
        "Default group_assignsubmission_file/a.py",
    ) == {
        "Ana Díaz": ["hw1.py", "onlinetext.html"],
        "Bo Li (12)": ["src/a.py"],
        "Bo Li (13)": ["my_hw.py"],
        "Default group": ["a.py"],
    }


def test_canvas():
    assert students(
        "diazana_LATE_11_500_hw_1_2_a-1.py",
        "diazana_LATE_11_501_util-2.py",
        "libo_12_502_a.py",
        "libo_12_503_a-1.py",
        "kimjo_13_504_task-1.py",
        "kimjo_13_505_task-2.py",
        "ngsam_14_text.html",
        "LATE_anon_x7Yz2_506_a.py",
    ) == {
        "anon_x7Yz2": ["a.py", "handed in late"],
        "diazana": ["hw_1_2_a.py", "util.py", "handed in late"],
        "kimjo": ["task-1.py", "task-2.py"],
        "libo": ["a.py", "1 older upload was ignored"],
        "ngsam": ["text.html"],
    }


def test_blackboard():
    assert students(
        "HW_1_a_diaz_attempt_2026-01-30-10-00-00.txt",
        "HW_1_a_diaz_attempt_2026-01-30-10-00-00_old.py",
        "HW_1_a_diaz_attempt_2026-01-31-09-00-00.txt",
        "HW_1_a_diaz_attempt_2026-01-31-09-00-00_my_hw.py",
        "HW_1_bli_attempt_2026-01-31-09-00-00.txt",
    ) == {"a_diaz": ["my_hw.py", "this is the last of 2 attempts"], "bli": []}


def test_any_other_name_is_the_students_own():
    names = ["a.diaz.py", "bo.py.txt", "bo.pdf", "cy.zip", "di.tar.gz", "e.f/x.py", "empty/", "g"]
    found = students(*names, ".DS_Store", "__MACOSX/._bo.py", "Jose\u0301.py")
    assert list(found) == ["a.diaz", "bo", "cy", "di", "e.f", "empty", "g", "José"]


@pytest.mark.parametrize("form", ["hw_2026_1_{}.py", "hw_{}_2026-01-31-09-00-00_a.py"])
def test_names_that_only_look_like_a_systems_are_not_joined(form):
    assert len(students(*map(form.format, ("ana", "bo")), "README.txt")) == 3


def test_a_download_is_found_inside_a_folder_or_a_zip_with_other_files():
    moodle = {f"{name}_assignsubmission_file/a.py": ADD for name in ("Ana_1", "Bo_2")}
    in_folder = {f"hw/section {name[0]}/{name}": text for name, text in moodle.items()}
    for files in (in_folder, {"hw.zip": zipped(moodle)}):
        found = find_students(listed(files | {"marks.csv": ""}), [])
        assert [each.name for each in found] == ["Ana", "Bo", "marks"]
    found = find_students(listed({"all.zip": zipped({"ana.py": ADD, "bo.py": ADD})}), [])
    assert [each.name for each in found] == ["ana", "bo"]


def test_data_files_with_names_like_those_of_canvas_stay_with_their_student():
    assert list(students("ana/a.py", "ana/in_1_2_a.txt", "ana/out_1_2_a.txt", "bo.py")) == [
        "ana",
        "bo",
    ]


def test_a_backup_is_left_out_only_if_its_original_is_there():
    found = students("ana.py", "ana.py~", "ana.py.bak", "bo.orig/a.py", "Thumbs.db", "1" * 5000)
    assert list(found) == ["1" * 5000, "ana", "bo.orig"]


def test_a_folder_around_the_class_is_not_a_student():
    assert list(students("hw/all/ana.py", "hw/all/bo/a.py")) == ["ana", "bo"]
    assert list(students("ana/main.py", "ana/util.py")) == ["ana"]
    assert list(students("ana/hw.py")) == ["ana"]


@given(st.sets(st.text("ab_1- ()é", min_size=1, max_size=8), min_size=2, max_size=8))
def test_no_folder_is_lost_or_joined_with_another(names):
    in_moodle = (f"{name}_{n}_assignsubmission_file/a.py" for n, name in enumerate(sorted(names)))
    assert [*students(*in_moodle).values()] == [["a.py"]] * len(names)


JAVA = "public class {} {{ public static void main(String[] a) {{ {} }} }}"
GUARDED = "def add(): pass\nif __name__ == '__main__': input()"


@pytest.mark.parametrize(
    ("files", "sources"),
    [
        ({"hw1.py.txt": ADD, "report.pdf": "x", "notes.txt": "x"}, "hw1.py"),
        ({"a.py": "def f(): pass", "hw.py": "from a import f"}, "hw.py"),
        ({"a.py": GUARDED, "hw.py": "import a"}, "hw.py"),
        ({"hw.py": ADD, "test_hw.py": "import hw", "empty.py": "\n"}, "hw.py"),
        ({"hw.py": ADD, "main.py": ADD + "#"}, "main.py"),
        ({"hw.py": ADD, "gen.py": "print(1, 2)"}, "hw.py"),
        ({"hw.py": ADD, "old/hw.py": ADD + "#", "copy.zip": zipped({"b.py": ADD})}, "hw.py"),
        ({"hw.py": "print(0)", "old/main.py": ADD, "unused.py": "def f(): pass"}, "hw.py"),
        ({"hw.py": ADD, "main.py": "print('Hi, PyCharm')"}, "hw.py"),
        ({"hw.cpp": CPP, "main.cpp": 'int main() { puts("Hello, World!"); }'}, "hw.cpp"),
        ({"hw.py": ADD, "hw (1).py": ADD}, "hw (1).py"),
        ({"p/venv/lib/main.py": ADD + "#", "p/hw.py": ADD}, "hw.py"),
        ({"a.zip": zipped({"b.zip": zipped({"src/hw.cpp": CPP})})}, "hw.cpp"),
        ({"a.cpp": "// int main() {}", "hw.cpp": CPP, "old/a.cpp": "x"}, "hw.cpp a.cpp"),
        ({"a.cpp": "int a;", "hw.cpp": '#include "a.cpp"\n' + CPP}, "hw.cpp"),
        ({"gen.cpp": "int\nmain () {}", "hw.cpp": CPP}, "hw.cpp"),
        ({"hw.cpp": CPP, "build/CMakeFiles/3/Id.cpp": CPP + "//"}, "hw.cpp"),
        (
            {
                "Hw.java": JAVA.format("Hw", "Util.f(System.in);"),
                "Util.java": JAVA.format("Util", ""),
                "UtilTest.java": "import org.junit.Test;",
                "doc/script.js": "x = 1",
            },
            "Hw.java Util.java",
        ),
    ],
)
def test_the_program_is_found(files, sources):
    assert " ".join(code_of(files).sources) == sources


def test_a_program_keeps_its_headers_and_the_files_that_it_names():
    source = f'#include "a.h"\nauto name = "words.txt";\n{CPP}'
    code = code_of({"hw.cpp": source, "a.h.txt": "", "words.txt": "a\r\n", "report.pdf": "x"})
    assert dict(code.files) == {
        "a.h": b"",
        "hw.cpp": f"{source}\n".encode(),
        "words.txt": b"a\r\n",
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_source_from_notepad_is_normalized(encoding):
    assert code_of({"a.py": "# é\r\nx".encode(encoding)}).files == (("a.py", "# é\nx\n".encode()),)


def test_main_chooses_among_several_programs():
    files = {"Q1.py": ADD, "q2.py": ADD + "#"}
    assert code_of(files, main="q1").sources == ("Q1.py",)
    with pytest.raises(UnusableSubmissionError, match=r"several programs \(Q1.py, q2.py\).*--main"):
        code_of(files)


def test_the_remark_says_when_the_choice_may_be_wrong():
    def remark(files, main=None):
        return find_code(unpacked_files(listed(files)), BUILT_IN, (), main)[1]

    assert remark({"q2.py": ADD}, "q1") == "no file matches --main, so q2.py was judged"
    assert remark({"a.py": ADD, "v2/a.py": "print()"}) == "the main file is a.py, and not v2/a.py"


def test_a_copy_of_the_grader_is_left_out():
    code = code_of({"grader.cpp": CPP, "sum.cpp": "int f();"}, graders={"grader.cpp"})
    assert [name for name, _ in code.files] == ["sum.cpp"]


def test_a_grader_is_built_with_the_sources_that_have_no_main():
    files = {"a.cpp": CPP, "sum.cpp": "int f();", "util.cpp": "int g();"}
    assert code_of(files, graders={"grader.cpp"}).sources == ("sum.cpp", "util.cpp")


def nested(depth):
    return {"a.zip": zipped(nested(depth - 1))} if depth else {"a.py": ADD}


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"hw.py": "print(0)", "sample.py": ADD}, "several programs"),
        ({"hw.py": "print(0)", "given/main.py": ADD}, "several programs"),
        ({"a.zip": zipped({"1" * 5000 + ".py": ADD})}, "is too long"),
        ({"hw.py": "\n"}, "hw.py is empty"),
        ({}, "no file was handed in"),
        ({"a.ipynb": "{}", "b.pdf": ""}, "no source file in a known language, only a.ipynb, b.pdf"),
        ({"a.rar": "x"}, "a.rar is not opened, because it is not a zip"),
        ({"a.zip": zipped({"a.py": ADD})[:-30]}, "cannot unpack a.zip: it is damaged"),
        ({"a.zip": zipped({"../../a.py": ADD})}, "leads out of the zip's folder"),
        ({"a.zip": zipped({"a.py": "#" * 17 * MB})}, "over the limit of 16MB"),
        ({"a.zip": zipped({"a.py": ADD, "a.py/b.py": "x"})}, "both a file and a folder"),
        ({"a.zip": zipped({"a" * 300 + ".py": ADD})}, "is too long"),
        ({f"{n}.py": "" for n in range(1001)}, "more than 1,000 source files"),
        (nested(4), "inside 3 other zips"),
    ],
)
def test_work_that_cannot_be_judged_has_a_reason(files, reason):
    with pytest.raises(UnusableSubmissionError, match=reason):
        code_of(files)


def test_a_zip_that_is_too_large_is_not_read():
    def read():
        raise AssertionError

    files, errors = unpacked_files([ListedFile("a.zip", 129 * MB, read)])
    assert (files, errors) == ([], ["a.zip is not opened, because the limit for zips is 128MB"])


@pytest.mark.slow
def test_the_files_in_all_of_a_students_zips_are_counted_together():
    inner = zipped({str(n): "" for n in range(1000)})
    with pytest.raises(UnusableSubmissionError, match="more than 100,000 files"):
        unpacked_files(listed({f"{n}.zip": inner for n in range(101)}))
