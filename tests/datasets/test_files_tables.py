import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from mlia_svm.datasets import load_breast_cancer, load_file
from mlia_svm.datasets.bundled import DATA

POINTS, LABELS = [[1.5, 2], [3, 4.25], [5, -6]], ["a", "b", "a"]
BODY = "1.5,2,a\n3,4.25,b\n5,-6,a\n"
LONG = 12_000  # rows enough to pass the sample from which the layout is found


def lists(arrays):
    return [array.tolist() for array in arrays]


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    seed=st.integers(0, 1000),
    d=st.integers(2, 5),
    classes=st.sampled_from([(-1, 1), ("Some", "None"), ("class 1", "big, red")]),
    separator=st.sampled_from(",;\t |"),
    ending=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from(["", "Measurements\n", "# made by a scale\n\n"]),
    habits=st.sets(st.sampled_from(["header", "bom", "commas", "trailing", "index"])),
)
def test_a_table_in_any_dialect_gives_the_same_arrays(
    write, seed, d, classes, separator, ending, quoting, title, habits
):
    X = np.random.default_rng(seed).normal(size=(6, d)) * 10.0 ** (seed % 9 - 5)
    y = list(classes) * 3
    mark = "," if "commas" in habits else "."
    rows = [
        [*(repr(x).replace(".", mark) for x in row), label]
        for row, label in zip(X.tolist(), y, strict=True)
    ]
    if "header" in habits:
        rows.insert(0, [*(f"x{j}" for j in range(d)), "kind"])
        if "index" in habits and separator != " ":
            rows = [[k - 1 if k else "", *row] for k, row in enumerate(rows)]
    text = io.StringIO(newline="")
    text.write("\ufeff" * ("bom" in habits) + title)
    end = separator * ("trailing" in habits) + ending
    for row in rows:
        csv.writer(
            text, delimiter=separator, quoting=quoting, lineterminator=""
        ).writerow(row)
        text.write(end)
    assert lists(load_file(write(text.getvalue()))) == [X.tolist(), y]


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\nx;y;kind\n" + BODY.replace(",", ";"),
        "Survey of 2024,,\n,,\nx,y,kind\n" + BODY + ",,\n",
        "Survey, May\nx,y,kind\n" + BODY,
        "Survey, site A, May\n\nx,y,kind\n" + BODY,
        "Run 3\n" + BODY,
        "# run 3\n#\n# x y kind\n" + BODY.replace(",", " "),
        "2024-05-01\nx,y,kind\n" + BODY,
        "My own data\nx y kind\n" + BODY.replace(",", " "),
        "# x y kind\n" + BODY.replace(",", " "),
        "  1.5 \t 2  a\n  3   4.25 b \n  5  -6   a",
        'x, y, kind\n1.5, 2, a \n3, 4.25, "b"\n5, −6,  a\n',
        "Unnamed: 0,x,y,kind\n0,1.5,2,a\n1,3,4.25,b\n2,5,-6,a\n",
        ",x,y,kind\n,1.5,2,a\n,3,4.25,b\n,5,-6,a\n",
    ],
)
def test_untidy_files_read_as_the_clean_one(write, text):
    assert lists(load_file(write(text))) == [POINTS, LABELS]


@pytest.mark.parametrize(
    ("text", "option", "first"),
    [
        ("1,234;2;a\n5,678;3;b\n", {"decimal": ","}, [1.234, 2]),
        ("1,234;2;a\n5,678;3;b\n", {"decimal": "."}, [1234, 2]),
        ("1.234;2;a\n5.678;3;b\n", {"decimal": ","}, [1234, 2]),
        ("0,1,2\n" + BODY, {"header": True}, [1.5, 2]),
        ("0,1,2\n1.5,2,2\n3,4,1\n", {"header": False}, [0, 1]),
        ("400,410,class\n" + BODY, {"header": True}, [1.5, 2]),
        ("400,410,kind\n" + BODY * 2, {"header": True}, [1.5, 2]),
        ("x,2020,kind\n" + BODY, {"header": True}, [1.5, 2]),
        ('"x" "y" "k"\n"1" 1.5 2 "a"\n"2" 3 4 "b"\n', {"header": True}, [1.5, 2]),
        ("Survey, May\n" + BODY, {"skip_rows": 1}, [1.5, 2]),
        ("1,5 a\n2,5 b\n", {"separator": " "}, [1.5]),
        ("1,2,1\n3,4,1\n5,6,3+\n", {"text_labels": True}, [1, 2]),
        ("1,2.5\n2,3.5\n1,4.5\n", {"target": 0}, [2.5]),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(write, text, option, first):
    with pytest.raises(ValueError, match=f"{next(iter(option))}="):
        load_file(write(text))
    assert load_file(write(text), **option)[0][0].tolist() == first


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "Title\n\nx,y,k\n1,2,a\n\n3,,b\n",
            r"row 6, column 2 \('y'\): the cell is empty",
        ),
        (BODY + "1,2,\n", "row 4, column 3: the cell is empty"),
        (BODY + "1_0,2,a\n", "row 4, column 1: '1_0'"),
        (BODY + "1e999,2,a\n", "row 4, column 1: '1e999'"),
        (BODY + "1,2,a,9\n", "row 4 has 4 cells"),
        (BODY + '1,2,"a\n3,4,b\n', "row 4.*quotes"),
        ("1,2,1\n3,4,NA\n5,6,1\n", "row 2, column 3: 'NA'"),
        ("1,5;2,5;a\n2.5;3;b\n", "row 2, column 1.*decimal mark"),
        ("x,y,k\n1,5,2,5,a\n3,5,4,5,b\n", "row 1.*does not fit"),
        ("x,y,k\n", "no rows"),
        ("", "no rows"),
    ],
)
def test_a_fault_is_located(write, text, cause):
    with pytest.raises(ValueError, match=f"mine.csv: .*{cause}"):
        load_file(write(text))


@pytest.mark.parametrize("header", ["", "x,y,kind\n"])
@pytest.mark.parametrize(
    "row",
    ["1.5", "1,2", "a", ",,a", ",,rare", "NA,NA,NA", "p,q,a", "1;2;a", "1.5x,2,c"],
)
def test_a_damaged_first_row_is_not_taken_for_a_title_or_header(write, header, row):
    with pytest.raises(ValueError, match=f"row {1 + bool(header)}"):
        load_file(write(f"{header}{row}\n{BODY}"))


@pytest.mark.parametrize(
    ("row", "label"),
    [
        ("1.5,2,a\n", "a"),
        ('"1.5",2,"a, b",\n\n', "a, b"),
        ('1.5, 2, "a"\n', "a"),
        ("1,5;2;a, b\r\n", "a, b"),
        ('"1,5",2,a.b\n', "a.b"),
        (" 1.5 2\ta\n", "a"),
    ],
)
def test_a_long_file_reads_as_a_short_one(write, row, label):
    X, y = load_file(write(row * LONG))
    assert lists((X, y)) == [[[1.5, 2]] * LONG, [label] * LONG]


@pytest.mark.parametrize(
    "row", ["1,nan,a", "1,,a", "1,2,", "1,2", "1,2,a,3", "1_0,2,a", '1,2,"a', "#1,2,a"]
)
def test_a_fault_deep_in_a_long_file_is_located(write, row):
    with pytest.raises(ValueError, match=f"row {LONG + 2}\\b"):
        load_file(write("1.5,2,a\n" * LONG + f"\n{row}\n" + BODY))


def test_whole_numbers_with_a_space_after_each_comma(write):
    assert lists(load_file(write("1, 2, 0\n3, 4, 1\n"))) == [[[1, 2], [3, 4]], [0, 1]]


def test_thousands_are_read_once_the_decimal_mark_is_plain(write):
    for text in ("1,234.5\t2,000\ta\n", "1.234,5;2.000;a\n"):
        assert load_file(write(text * 2))[0].tolist() == [[1234.5, 2000]] * 2


def test_the_bundled_tables():
    X, _ = load_file(DATA / "breast_cancer.csv")
    assert np.array_equal(X, load_breast_cancer().X)
    path, columns = DATA / "penguins.csv", {"target": 0, "features": ["body_mass_g", 2]}
    with pytest.raises(ValueError, match="row 2, column 2 .*features="):
        load_file(path, target="species")
    with pytest.raises(ValueError, match="row 5, column 6 .*drop_incomplete=True"):
        load_file(path, **columns)
    X, y = load_file(path, **columns, drop_incomplete=True)
    assert X.shape == (342, 2) and X[0].tolist() == [3750, 39.1] and y[0] == "Adelie"


def test_train_and_test_must_have_the_same_columns(write):
    train = write("x,y,k\n" + BODY)
    for text in ("k;y;x\nb;2;1\n", "1,2,b\n"):
        assert lists(load_file([train, write(text, "t")]))[2:] == [[[1, 2]], ["b"]]
    for text, cause in [
        ("x,z,k\n1,2,b\n", "no columns named 'y'"),
        ("1,2,3,b\n", "4 columns, but the first has 3"),
        ("x,y,k\n1,2,7\n", "text_labels=True"),
    ]:
        with pytest.raises(ValueError, match=cause):
            load_file([train, write(text, "t")])


def test_encodings_and_compression(tmp_path):
    path = tmp_path / "mine.csv.gz"
    path.write_bytes(gzip.compress("1,2,é\n3,4,b\n".encode("cp1252")))
    with pytest.raises(ValueError, match="encoding="):
        load_file(path)
    assert load_file(path, encoding="cp1252")[1].tolist() == ["é", "b"]


def test_a_workbook_from_pandas(tmp_path):
    frame = pd.DataFrame(POINTS, columns=["x", "y"]).assign(kind=LABELS)
    frame.to_excel(tmp_path / "mine.xlsx", startrow=2, startcol=1)
    assert lists(load_file(tmp_path / "mine.xlsx")) == [POINTS, LABELS]


def test_sheets_are_chosen_and_never_mixed(tmp_path):
    book, path = Workbook(), tmp_path / "mine.xlsx"
    book.active.append(["Some notes"])
    for name, rows in {
        "train": [["Title"], [], ["x", "y", "k"], [1.234, "2,5", 1], [3e-7, 4, 2]],
        "test": [["y", "x", "k"], [1, 2, 2]],
        "holed": [["x", "y", "k"], [], [1, 2]],
    }.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    with pytest.raises(ValueError, match="sheets 'train', 'test', 'holed'.*part="):
        load_file(path)
    with pytest.raises(ValueError, match="row 3, column 3 .*empty"):
        load_file(path, part="holed")
    found = load_file(path, part=["train", "test"])
    assert lists(found) == [[[1.234, 2.5], [3e-7, 4]], [1, 2], [[2, 1]], [2]]


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ({"target": "z"}, "no columns named 'z' among 'x', 'y', 'k'"),
        ({"target": 3}, "no column 3"),
        ({"features": ["x", "k"]}, "the label and a feature"),
        ({"features": []}, "empty list"),
        ({"header": 0}, "True or False"),
        ({"part": "train"}, "no sheets"),
    ],
)
def test_a_bad_option_is_named(write, option, cause):
    with pytest.raises(ValueError, match=cause):
        load_file(write("x,y,k\n" + BODY), **option)


@pytest.mark.parametrize("place", [198, 199, 200])
def test_rows_keep_their_numbers_past_a_cell_of_two_lines(tmp_path, place):
    """Lines are checked 200 at a time, and the cell may lie across two such blocks."""
    lines = ["1.5,2,cat\n", "2.5,1,dog\n"] * 300
    lines[place], lines[450], lines[590] = '1,2,"a\ncat"\n', "a,b,kind\n", "x,1,dog\n"
    (path := tmp_path / "pets.csv").write_text("a,b,kind\n" + "".join(lines))
    with pytest.raises(ValueError, match="row 593, column 1"):
        load_file(path)
