"""Which column is the label, and which are ids."""

import numpy as np
import pandas as pd
import pytest

from mlia_svm.datasets import choose_columns, load_file, load_table

N = 30
X = np.random.default_rng(0).normal(size=(N, 2)).round(2)
Y = np.arange(N) // 15  # sorted by class, so that an id gives the answer away
COUNT, FLAG = np.arange(1, N + 1), np.arange(N) % 2
CODES = np.random.default_rng(1).permutation(9000)[:N] + 1000


@pytest.fixture
def save(tmp_path):
    def save(place=0, label="label", indexed=False, header=True, **more):
        frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], label: Y})
        for name, values in more.items():
            frame.insert(place, name, values)
        frame.to_csv(tmp_path / "mine.csv", index=indexed, header=header)
        return tmp_path / "mine.csv"

    return save


def reads_cleanly(path, **options):
    found, labels = load_file(path, **options)
    return found.tolist() == X.tolist() and labels.tolist() == Y.tolist()


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(
    "name", ["label", "Class", "TARGET", "y", "Y", " Labels", "class_label", "classId"]
)
def test_the_label_is_found_by_its_heading(write, name, place):
    frame = pd.DataFrame({"pixel0": FLAG, "pixel1": 1 - FLAG})
    frame.insert(place, name, Y)
    found, labels = load_file(write(frame.to_csv(index=False)))
    assert labels.tolist() == Y.tolist()
    assert found.tolist() == np.column_stack([FLAG, 1 - FLAG]).tolist()


@pytest.mark.parametrize(
    ("heading", "label"),
    [
        ("x,y,k", "k"),
        ("y,z,label", "label"),
        ("type,a,label", "label"),
        ("a,k,id", "k"),
        ("y,a,x", "y"),
    ],
)
def test_a_weaker_claim_to_be_the_label_gives_way(write, heading, label):
    table = load_table(write(f"{heading}\n1,0,1\n2,1,2\n3,2,3\n"))
    assert choose_columns(table)[1] == label


@pytest.mark.parametrize(
    "text",
    [
        "class,a,label\n1,2,0\n2,3,1\n",
        "label,a,label\n1,2,0\n2,3,1\n",
        "class,age,survived\n1,20,0\n2,30,1\n",
        "species,length,year\n1,20,2007\n2,30,2008\n",
        "survived,age,sex\n1,20,male\n0,30,female\n",
        "x,y,age\n1,0,20\n2,1,30\n3,0,40\n",
        "7,0,5,0\n3,9,1,0\n" * 10,
    ],
)
def test_two_claims_to_be_the_label_are_named(write, text):
    with pytest.raises(ValueError, match="label could be any of.*target="):
        load_file(write(text))
    last = [line.split(",")[-1] for line in text.splitlines()[-2:]]
    assert load_file(write(text), target=-1, text_labels=True)[1][-2:].tolist() == last


@pytest.mark.parametrize("last", [X[:, 1], CODES])
def test_a_file_with_no_label_is_sent_to_load_table(write, last):
    path = write(pd.DataFrame({"a": X[:, 0], "b": last}).to_csv(index=False))
    for options in {}, {"target": "label"}:
        with pytest.raises(ValueError, match="target=.*load_table"):
            load_file(path, **options)
    assert load_table(path).b.tolist() == last.tolist()


@pytest.mark.parametrize("place", [0, 1, 3])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, CODES) for name in ["id", "PassengerId", "Sample ID", "CUSTID"]),
        *((name, COUNT) for name in ["index", "Row", "row_number", "No.", "#", "S.No"]),
        ("rownames", [f"car {code}" for code in CODES]),
        ("customer_id", [f"C{code}" for code in CODES]),
        ("ID", [10**25 + int(code) for code in CODES]),
        ("userid", CODES),
        ("Unnamed: 0.1", COUNT),
    ],
)
def test_an_id_is_not_a_feature(save, place, name, values):
    path = save(place, **{name: values})
    assert reads_cleanly(path) and name in load_table(path)


def test_a_named_label_need_not_be_the_only_column_of_words(write):
    table = load_table(write("id,label,age,city\n1,cat,3,Oslo\n2,dog,4,Rome\n"))
    assert choose_columns(table) == (["age", "city"], "label")


def test_an_id_is_a_feature_if_asked_for(save):
    found, _ = load_file(save(id=CODES), features=["id", "a"])
    assert found[:, 0].tolist() == CODES.tolist()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, CODES) for name in ["paid", "uric_acid", "GRID", "fluid", "VALID"]),
        ("year", COUNT // 3 + 1990),
        ("month", COUNT % 12),
        *((name, COUNT) for name in ["t", "x1", "feature_0"]),
        ("heat_index", CODES),
        ("index", X[:, 0]),
        ("Id", X[:, 0]),
        ("number", FLAG),
    ],
)
def test_a_feature_that_resembles_an_id_is_kept(save, name, values):
    assert load_file(save(**{name: values}))[0][:, 0].tolist() == values.tolist()


@pytest.mark.parametrize(
    "options",
    [
        {"store_id": FLAG},
        {"atomic_number": COUNT},
        {"index": CODES},
        *({name: COUNT + 10_000} for name in ["X", "Customer", "Matricule", "year"]),
        {"Matricule": COUNT + COUNT // 10},
        {"Matricule": COUNT[::-1]},
        {"Kundennr": CODES},
        {"unheaded": COUNT, "header": False},
    ],
)
def test_a_column_that_could_be_either_is_named(save, options):
    with pytest.raises(ValueError, match="id or a feature.*features="):
        load_file(save(**options))
    assert reads_cleanly(save(**options), features=[1, 2])
    assert reads_cleanly(save(**options), exclude=[0])


def test_a_misspelt_label_gets_the_list_of_columns(write):
    table = load_table(write(",".join([*"abcdefghijklm", "churn"]) + "\n1" + ",1" * 13))
    with pytest.raises(ValueError, match="'Churn' among 'a'.*'churn'.*target=$"):
        choose_columns(table, target="Churn")


def test_the_index_of_pandas_is_the_index_again(save):
    table = load_table(path := save(indexed=True))
    assert reads_cleanly(path)
    assert list(table) == ["a", "b", "label"] and table.index.tolist() == list(range(N))


@pytest.mark.parametrize("names", [COUNT, [f"Car model X{code}" for code in CODES]])
@pytest.mark.parametrize("heading", ['"a" "b" "y"', '"a","b","y"', '"","a","b","y"'])
def test_the_row_names_of_r_are_not_a_feature(write, heading, names):
    mark = "," if "," in heading else " "
    rows = [
        mark.join(map(str, [f'"{name}"', *point, label]))
        for name, point, label in zip(names, X, Y, strict=True)
    ]
    path = write("\n".join([heading, *rows]))
    assert reads_cleanly(path) and load_table(path).index.tolist() == list(names)
