"""`mlia-svm sheet`: its folders, its pages, its class lists and its errors."""

import html
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from latex2mathml.converter import convert

from mlia_svm.cli import main
from mlia_svm.cli import sheet as arguments
from mlia_svm.course.sheets import documents, folders, page, read_students
from mlia_svm.course.sheets.drawing import draw_question, draw_sheet
from mlia_svm.course.sheets.students import file_names
from mlia_svm.course.sheets.topics import TOPICS

CLASS = Path("class.csv")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(options="", students=None):
    """The files of the new set."""
    words = ["sheet", "out", *options.split()]
    if students:
        CLASS.write_text("\n".join(students), "utf-8")
        words += ["--students", str(CLASS)]
    before = set(Path().glob("out/*"))
    assert main(words) == 0
    (new,) = set(Path().glob("out/*")) - before
    return files_in(new)


def files_in(folder):
    paths = folder.glob("*/*")
    return {p.relative_to(folder).as_posix(): p.read_text("utf-8") for p in paths}


def body_of(text):
    return ElementTree.fromstring(re.search("<body.*</body>", text, re.S)[0])


def problems(markdown):
    return re.split(r"## \d+\. ", markdown.strip())[1:]


def test_the_sheets_show_no_seed_and_no_answer(capsys):
    files = run(students=["Ada", "Bo"])
    seed = re.search(r"--seed (\d+)", capsys.readouterr().out)[1]
    assert int(seed) > 10**9
    assert len(files) == 11
    for name, text in files.items():
        assert (seed in text) == name.startswith("solutions/"), name
    sheet, key = files["sheets/sheet-Ada.md"], files["solutions/answer-key.md"]
    questions = draw_sheet(int(seed), "Ada", TOPICS, 1)
    for question, shown in zip(questions, problems(sheet), strict=True):
        for part in question.parts:
            assert part.task in shown and part.answer in key
            for answer in re.findall(r"\$(.*?) = ", part.answer):
                assert f"${answer} = " not in shown
            for block in part.working:
                assert (
                    block in files["solutions/solution-Ada.md"] and block not in sheet
                )
    code = re.search(r"Sheet \w{6}", sheet)[0]
    assert f"{code}: Ada" in key and code not in files["sheets/sheet-Bo.md"]
    sheets = [body_of(files[f"sheets/sheet-{name}.html"]) for name in ("Ada", "Bo")]
    everyone = body_of(files["sheets/all-sheets.html"])
    assert [list(a.itertext()) for a in everyone] == [
        list(body[0].itertext()) for body in sheets
    ]


def test_each_run_adds_a_set_and_the_printed_options_make_it_again(capsys):
    first = run("--topics gap --count 2")
    again = capsys.readouterr().out.rpartition(": ")[2]
    assert run("--topics gap --count 2")["sheets/sheet.md"] != first["sheets/sheet.md"]
    assert run(again) == first == files_in(Path("out/set-1"))


def test_a_late_student_or_another_topic_changes_no_ones_numbers():
    few = run("--seed 5 --topics gap", ["Zoë"])
    more = run("--seed 5 --topics step,gap --count 2", ["Ada", "ZOE\u0308"])
    (before,) = problems(few["sheets/sheet-Zoë.md"])
    after = problems(more["sheets/sheet-ZOË.md"])
    assert after[2].strip() == before
    assert len({*after, *problems(more["sheets/sheet-Ada.md"])}) == 8


def test_an_interrupted_run_leaves_no_half_set(monkeypatch):
    def draw(seed, student, *rest):
        if student == "Bo":
            raise KeyboardInterrupt
        return draw_sheet(seed, student, *rest)

    first = run("--topics gap")
    monkeypatch.setattr(folders, "draw_sheet", draw)
    with pytest.raises(KeyboardInterrupt):
        folders.write_sheets(Path("out"), topics=["gap"], students=["Ada", "Bo"])
    assert [files_in(each) for each in Path("out").iterdir()] == [first]


@pytest.mark.parametrize("topic", TOPICS)
def test_the_page_shows_the_maths_of_the_markdown(topic):
    def symbols(*formulas):
        return [text for formula in formulas for text in formula.itertext()]

    markdown = documents.solution("", [draw_question(3, "", topic, 0)], "")
    text = page.page("title", "solution", [page.article(markdown)])
    formulas = re.findall(r"\$+\s*(.*?)\s*\$+", markdown, re.S)
    direct = (ElementTree.fromstring(convert(formula)) for formula in formulas)
    assert symbols(*body_of(text).iter("math")) == symbols(*direct)
    assert not re.search(r"[$\\]|https?:|<script|src=|url\(", text)


def test_a_name_stays_text():
    name = r"<b>Zoë</b> $x$ *O'Neil* [a](b) `c` &amp; \_ | ../#"
    files = run("--topics gap", [f'"{name}"'])
    for path, text in files.items():
        if path.endswith(".html"):
            heading = re.search(r"<h\d>[^<]*: (.*)</h\d>", text)[1]
            assert "<" not in heading and html.unescape(heading) == name, path


def test_file_names_are_safe_and_distinct():
    names = ["../a/b", "A b", "a:b", "???", "李 伟", "प्रिया", "𠀀" * 200]
    expected = ["a-b", "A-b_2", "a-b_3", "student", "李-伟", "प्रिया", "𠀀" * 50]
    assert file_names(names) == expected


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Zoë Li\nNg, Bo\n007", []),
        ('\ufeffStudent ID\r\n\r\n Zoe\u0308\xa0Li \r\n"Ng, Bo"\r\n007\r\n\r\n', []),
        (";Zoë Li;;\r;;;\r;Ng, Bo;;\r;007;;\r", []),
        ('Week 3\nid,Name\n1,Zoë Li\n,\n2,"Ng, Bo"\n3,007\n', ["name"]),
        ("Name;Mark\nZoë Li;1,5\nNg, Bo;2\n007\n", ["Name"]),
        ("Last\tFirst\nLi\tZoë\nBo\tNg,\n007\t\n", ["First", "Last"]),
    ],
)
def test_a_class_list_is_read_as_people_save_it(text, columns):
    CLASS.write_bytes(text.encode())
    assert read_students(CLASS, columns) == ["Zoë Li", "Ng, Bo", "007"]


@pytest.mark.parametrize(
    ("options", "content", "cause"),
    [
        ("--topics step,bais", None, "no topic 'bais'; choose from step, clipping"),
        ("--topics gap,gap", None, "gap is given twice"),
        ("--topics ,", None, "no topic is given"),
        ("--count 0", None, "from 1 to 100"),
        ("--count 101", None, "from 1 to 100"),
        ("--seed -1", None, "0 or more"),
        ("--column id", None, "--column needs --students"),
        ("--students nowhere", None, "nowhere: No such file"),
        ("", b"Name\n\n", "lists no students"),
        ("", b"Ada\n\nBo\nADA \n", "'ADA' is on lines 1 and 4"),
        ("", "Zoë".encode("cp1252"), "save it as UTF-8"),
        ("", "Ada".encode("utf-16-le"), "save it as UTF-8"),
        ("", b"id,name\n1,Ada\n", "line 1 has several columns"),
        ("", b"Week 3\nName\nAda\n", "line 2 looks like a heading"),
        ("", b'"Ada\nKing"\n', "line 1 has a quote"),
        ("--column mail", b"id,name\n1,Ada\n", "no row has the heading 'mail'"),
        ("--column id", b"id,name\n,Ada\n", "line 2 has nothing under 'id'"),
        ("--column name", b'id,name\n1,"Ada\n2,Bo\n', "line 2 has a quote"),
        ("", 201 * b"a", "limit of 200 characters"),
        ("", range(5001), "limit of 5,000 students"),
        ("--count 100", range(101), "50,500 problems, and the limit is 50,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_and_writes_nothing(capsys, options, content, cause):
    words = ["sheet", "out", *options.split()]
    if content:
        if isinstance(content, range):
            content = "\n".join(map(str, content)).encode()
        CLASS.write_bytes(content)
        words += ["--students", str(CLASS)]
    assert main(words) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and not Path("out").exists()


def test_the_help_lists_every_topic():
    assert arguments.TOPICS.split(",") == list(TOPICS)
