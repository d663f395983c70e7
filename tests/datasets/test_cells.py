"""Numbers, words and missing values, as `load_table` and `load_file` read them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mlia_svm import load_file, load_table
from mlia_svm.datasets.bundled import DATA

LONG = 12_000  # rows enough to pass the sample from which the layout is found


def column(path, name, **options):
    return [None if pd.isna(v) else v for v in load_table(path, **options)[name]]


@pytest.mark.parametrize("space", " \xa0\u202f\u2009")
@pytest.mark.parametrize("header", ["", "a;b;y\n"])
@pytest.mark.parametrize(("separator", "mark"), [";,", "\t,", "\t.", ",.", "|,"])
def test_spaces_may_group_thousands(write, space, header, separator, mark):
    text = header + "1_234!5;2;x\n2_000;3;z\n-1_000_000;4;x\n"
    X, _ = load_file(
        write(text.translate(str.maketrans("_!;", space + mark + separator)))
    )
    assert X.tolist() == [[1234.5, 2], [2000, 3], [-1e6, 4]]


@pytest.mark.parametrize(
    "marker", ["NA", "N/A", "n/a", "NaN", "NULL", "?", "<NA>", "-"]
)
@pytest.mark.parametrize("classes", [("0", "1"), ("cat", "dog")])
def test_a_missing_label_is_not_a_class(write, marker, classes):
    path = write(f"a,k\n1,{classes[0]}\n2,{marker}\n3,{classes[1]}\n")
    for as_text in False, True:
        with pytest.raises(
            ValueError, match="row 3, column 2.*missing.*drop_incomplete"
        ):
            load_file(path, text_labels=as_text)
        X, y = load_file(path, text_labels=as_text, drop_incomplete=True)
        assert X.tolist() == [[1], [3]] and tuple(map(str, y)) == classes


def test_the_penguins_have_two_sexes():
    options = {"target": "sex", "features": ["year"], "drop_incomplete": True}
    _, y = load_file(DATA / "penguins.csv", **options)
    assert len(y) == 333 and set(y) == {"female", "male"}


@pytest.mark.parametrize("classes", [["None", "Mild"], ["+", "-"], ["Na", "K"]])
def test_a_word_that_could_mark_a_gap_is_a_class_among_words(write, classes):
    path = write("a,k\n1,{}\n2,{}\n".format(*classes))
    assert load_file(path, drop_incomplete=True)[1].tolist() == classes


def test_the_user_may_name_the_markers(write):
    path = write("a,region\n1.5,NA\n-999,EU\n,NA\n")
    assert column(path, "a", missing=[-999]) == [1.5, None, None]
    assert column(path, "region", missing=[]) == ["NA", "EU", "NA"]


@pytest.mark.parametrize(
    "twin",
    [
        "\ufeffé b",
        '\ufeff"é b"',
        "é\xa0b\xa0",
        "é\u200b b",
        "e\u0301  b",
        "\u200eé b\xad",
        "é b\0\0",
    ],
)
def test_labels_that_look_alike_are_one_class(write, twin):
    _, y = load_file(write(f"label,a\né b,1\nc,2\n{twin},3\n"))
    assert y.tolist() == ["é b", "c", "é b"]


def test_a_joiner_stays_only_where_it_shows(write):
    _, y = load_file(write("a,k\n1,👩\u200d🔧\n2,cat\u200d\n3,c\u200cat\n"))
    assert y.tolist() == ["👩\u200d🔧", "cat", "cat"]


def test_files_joined_end_to_end(write):
    X, y = load_file(write("\ufefflabel,a\r\ncat,1\r\ndog,2\r\n" * 2))
    assert X.ravel().tolist() == [1, 2] * 2 and y.tolist() == ["cat", "dog"] * 2


def test_1_and_1_point_0_are_one_class(write):
    paths = [write("5,1\n6,1.0\n7,0\n8,0\n"), write("5,0.0\n", "test.csv")]
    for as_text, kind in (False, int), (True, str):
        _, y, _, y_test = load_file(paths, text_labels=as_text)
        assert [*y.tolist(), *y_test.tolist()] == list(map(kind, "11000"))


def test_text_labels_are_as_written(write):
    for labels in ["007", "7", "1.10", "1.1"], ["TRUE", "FALSE"]:
        path = write("a,k\n" + "".join(f"1,{label}\n" for label in labels))
        assert load_file(path, text_labels=True)[1].tolist() == labels


@pytest.mark.parametrize("header", ["", "a,b,k\n"])
def test_true_and_false_are_1_and_0(write, header):
    X, y = load_file(write(header + "TRUE,True,true\nFALSE,0,FALSE\nTRUE,False,TRUE\n"))
    assert X.tolist() == [[1, 1], [0, 0], [1, 0]] and y.tolist() == [1, 0, 1]


def test_true_among_other_words_is_a_word(write):
    _, y = load_file(write("a,k\n1,true\n2,false\n3,unsure\n"))
    assert y.tolist() == ["true", "false", "unsure"]


@pytest.mark.parametrize("name", ["mine.csv", "mine.xlsx"])
def test_load_table_keeps_categories_and_empty_cells(tmp_path, name):
    frame = pd.DataFrame(
        {
            "id": ["a1", "a2", "a3"],
            "address": ["Flat 3 High St", "2 4 Way", "9 Elm Rd, York"],
            "size": [1.5, np.nan, 3],
            "member": [True, False, True],
            "colour": ["red", "dark blue", np.nan],
        }
    )
    save = frame.to_csv if name == "mine.csv" else frame.to_excel
    save(tmp_path / name, index=False)
    pd.testing.assert_frame_equal(
        load_table(tmp_path / name), frame.astype({"member": int})
    )
    with pytest.raises(ValueError, match="row 2, column 2.*load_table"):
        load_file(tmp_path / name)


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    seed=st.integers(0, 10**6), separator=st.sampled_from(",;\t|"), header=st.booleans()
)
def test_a_mixed_table_comes_back_as_it_was_saved(write, seed, separator, header):
    rng, n = np.random.default_rng(seed), 40
    words = np.array(
        ["red", "New York", "a, b", "size 3", '5" nail', "x;y", "two\nlines"]
    )
    made = [
        rng.choice(words[:4], n) if seed % 2 else rng.normal(size=n),
        rng.choice(rng.choice(words, 3, replace=False), n),
        np.where(rng.random(n) < 0.2, np.nan, rng.normal(size=n)),
        rng.integers(0, 4, n),
    ]
    frame = pd.DataFrame({f"c{j}": made[k] for j, k in enumerate(rng.permutation(4))})
    found = load_table(write(frame.to_csv(index=False, sep=separator, header=header)))
    pd.testing.assert_frame_equal(
        found.set_axis(frame.columns, axis=1), frame, check_exact=True
    )


def test_a_table_of_words_alone(write):
    body = "red,big,yes\nblue,big,no\nred,small,no\nblue,small,yes\n"
    assert load_table(write(body)).shape == (4, 3)
    table = load_table(write("Survey\n\ncolour,size,sold\n\n" + body))
    assert list(table) == ["colour", "size", "sold"] and len(table) == 4


@pytest.mark.parametrize("slip", ["2.5 kg", "<0.1", "#DIV/0!"])
def test_a_slip_does_not_turn_numbers_into_categories(write, slip):
    path = write("a,b\n" + "1.5,1\n" * LONG + f"{slip},2\n")
    with pytest.raises(ValueError, match=rf"row {LONG + 2}, column 1.*text=\['a'\]"):
        load_table(path)
    assert column(path, "a", text=["a"])[-2:] == ["1.5", slip]


def test_codes_can_stay_text(write):
    path = write("zip,rooms\n02134,1\n10001,3+\n10001,2\n")
    assert column(path, "zip", text="zip") == ["02134", "10001", "10001"]
    assert column(path, "rooms") == ["1", "3+", "2"]


@pytest.mark.parametrize("reader", [load_file, load_table])
def test_a_decimal_mark_that_first_appears_far_down(write, reader):
    top = "a;b;k\n" + "1;2;cat\n" * LONG
    with pytest.raises(ValueError, match=f"row {LONG + 2}, column 1.*thousands"):
        reader(write(top + "1.234;2;dog\n"))
    assert column(write(top + "1.234;2,5;dog\n"), "a")[-1] == 1234


@pytest.mark.parametrize("row", ["1,2", "1,2,a,3", '1,2,"a'])
def test_load_table_neither_pads_nor_cuts_a_row(write, row):
    with pytest.raises(ValueError, match=r"row 5\b"):
        load_table(write(f'x,y,k\n1,2,"a\nb"\n3,4,b\n{row}\n5,6,a\n'))


@pytest.mark.parametrize(
    "heading", ["400,410,kind", "2019,2020,2021", "1,2,3", "kind,400,410", "7,5,y"]
)
def test_a_header_of_numbers_on_a_tiny_file_is_questioned(write, heading):
    path = write(f"{heading}\n1.5,2,0\n3,4,1\n")
    for reader in load_file, load_table:
        with pytest.raises(ValueError, match="row 1.*header=True"):
            reader(path)
    assert list(load_table(path, header=True)) == heading.split(",")


def test_load_table_sends_other_files_to_load_file(write):
    with pytest.raises(ValueError, match="svmlight.*load_file"):
        load_table(write("1 1:5\n"))


@pytest.mark.parametrize("n", [2, 40])
@pytest.mark.parametrize("top", ["Gewicht\n", "Waage 3\n\nGewicht\n"])
def test_one_column_with_decimal_commas_is_not_split(write, top, n):
    path = write(top + "61,5\n" * n)
    for header in None, True:
        with pytest.raises(ValueError, match="decimal comma.*separator="):
            load_table(path, header=header)
    assert (
        column(write("Gewicht\n" + "61,5\n" * n), "Gewicht", separator=";")
        == [61.5] * n
    )


@pytest.mark.parametrize(
    ("n", "slip"), [(1, "inf"), (1, "-Infinity"), (LONG * 2, "inf"), (9, "unknown")]
)
def test_a_word_among_whole_numbers_is_named(write, n, slip):
    with pytest.raises(ValueError, match=f"row {n + 2}, column 2.*{slip}"):
        load_table(write("a,b\n" + "1,3\n" * n + f"2,{slip}\n"))


@pytest.mark.parametrize("reader", [load_file, load_table])
@pytest.mark.parametrize("text", ["a,b,k\nm,kg,\n{}", "a,b,k\n{}Total,6,\n"])
def test_a_row_of_units_or_totals_is_to_be_deleted(write, reader, text):
    with pytest.raises(ValueError, match="delete the row"):
        reader(write(text.format("1.5,2,x\n3.5,4,y\n" * 3)))


def test_a_new_file_is_read_like_the_first(write):
    first = load_table(write("dose,zip,ok\n-999,A1,TRUE\n2,B2,FALSE\n"), missing=[-999])
    new = load_table(write("zip,dose\n007,-999\n12,3\n"), like=first.head(0))
    assert new.zip.tolist() == ["007", "12"] and new.dose.isna().tolist() == [
        True,
        False,
    ]
    with pytest.raises(ValueError, match=r"row 3, column 2 \('ok'\): 'yes'"):
        load_table(write("dose,ok\n1,TRUE\n2,yes\n"), like=first)
    with pytest.raises(ValueError, match="like must be"):
        load_table(write("dose,ok\n1,TRUE\n"), like=pd.DataFrame())


def test_a_new_file_with_no_header_may_lack_the_label(write):
    like = load_table(write("cat,1.5,2\ndog,3,4\ncat,5,6\n")).drop(columns=0)
    for text in "7,8\n", "dog,7,8\n":
        assert load_table(write(text), like=like)[[1, 2]].values.tolist() == [[7, 8]]
    with pytest.raises(ValueError, match="4 columns, and not 2"):
        load_table(write("1,2,3,4\n"), like=like)
