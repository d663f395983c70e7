import gzip
import io
import shutil
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.datasets import load_svmlight_file
from sklearn.svm import SVC

from mlia_svm.datasets import load_file, sources
from mlia_svm.datasets.svmlight import read_svmlight


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return [folder / name for name in files]


def test_the_parsers_load_on_first_use():
    code = "import sys, mlia_svm.datasets; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "sklearn", "openpyxl"} & set(loaded)


@pytest.mark.parametrize(
    ("test", "rows"),
    [
        ("1 3:7\n", [[5, 0, 0], [0, 6, 0], [0, 0, 7]]),
        ("1 0:7\n", [[0, 5, 0], [0, 0, 6], [7, 0, 0]]),
    ],
)
def test_svmlight_files_share_a_width_and_an_index_base(tmp_path, test, rows):
    paths = write(tmp_path, {"train": "\ufeff+1 1:5\r\n-1 2:6", "test": test})
    X, y, X_test, _ = load_file(paths)
    assert isinstance(X, csr_array) and X.dtype == np.float64
    assert X.toarray().tolist() + X_test.toarray().tolist() == rows
    assert SVC().fit(X, y).predict(X).tolist() == [1, -1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1 5:1 2:1", "row 3.*sorted"),
        ("1 1:nan", "row 3.*NaN"),
        ("1 1:x", "row 3.*not a number"),
        ("1 1.5:1", "row 3.*whole"),
        ("1 -1:1", "row 3.*0 or more"),
        ("1 1: 1", "row 3.*pairs"),
        ("1 2000000000:1", "index .*too large"),
        (f"1 {10**30}:1", "index .*too large"),
    ],
)
def test_a_bad_svmlight_line(tmp_path, line, cause):
    with pytest.raises(ValueError, match=cause):
        load_file(write(tmp_path, {"bad": f"1 1:1\n\n{line}\n-1 2:1\n"}))


WORDS = [
    "1:2",
    "2:-.5",
    "3:1e-3",
    "7:0",
    "qid:4",
    "5",
    "4:",
    ":4",
    "6:1:2",
    ":",
    "8:x",
    "#:",
]
LINES = st.tuples(
    st.sampled_from(["", "1", " +1", "-2.5"]),
    st.lists(st.sampled_from(WORDS), max_size=3).map(sorted),
    st.sampled_from([" ", " \t"]),
).map(lambda parts: parts[2].join([parts[0], *parts[1]]))


@settings(max_examples=200)
@given(lines=st.lists(LINES, max_size=3))
def test_svmlight_is_read_or_refused_as_by_scikit_learn(tmp_path_factory, lines):
    text = "\n".join(["1 0:1", *lines])
    (path,) = write(tmp_path_factory.getbasetemp(), {"lines": text})
    try:
        expected, labels = load_svmlight_file(io.BytesIO(text.encode()))
    except ValueError:
        with pytest.raises(ValueError, match="not a valid svmlight file: row"):
            read_svmlight(path)
    else:
        X, y = read_svmlight(path)
        assert np.array_equal(X.toarray(), expected.toarray())
        assert np.array_equal(y, labels)


def test_read_svmlight_takes_an_empty_file_and_one_of_many_blocks(tmp_path):
    empty, long = write(tmp_path, {"a": "", "b": "1 1:0.5\n" * 150_000 + "-1 9:2\n"})
    assert read_svmlight(empty)[0].shape[0] == 0
    X, y = read_svmlight(long)
    assert X.shape == (150_001, 10) and X[150_000, 9] == 2 and y.dtype == np.float64


def test_svmlight_is_not_confused_with_a_table(tmp_path):
    svm, table = write(tmp_path, {"a": "1 1:5\n", "b": "At 12:30\n1,2,1\n3,4,2\n"})
    assert load_file(table)[0].tolist() == [[1, 2], [3, 4]]
    with pytest.raises(ValueError, match="no options for tables"):
        load_file(svm, target=0)
    with pytest.raises(ValueError, match="svmlight with table"):
        load_file([svm, table])


@pytest.mark.parametrize("zipped", [False, True])
def test_bitmaps(tmp_path, zipped):
    path = tmp_path / "digits"
    files = {
        "train/7_10.txt": "11\r\n01\r\n\r\n",
        "train/7_2.txt": "\ufeff10\n01",
        "train/README.txt": "Sevens",
        "__MACOSX/train/._7_2.txt": "\0",
        "test/1/1_0.txt": "01\n01\n",
        "test/7/7_0.txt": "11\n00\n",
    }
    write(path, files)
    path = shutil.make_archive(path, "zip", path) if zipped else path
    with pytest.raises(ValueError, match="folders 'test', 'train'.*part="):
        load_file(path)
    X, y, _, y_test = load_file(path, part=["train", "test"])
    assert X.dtype == np.float64 and X.tolist() == [[1, 0, 0, 1], [1, 1, 0, 1]]
    assert y.tolist() == [7, 7] and y_test.tolist() == [1, 7]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("7_1.txt", "01\n0x\n", "7_1.txt, row 2, column 2"),
        ("7_1.txt", "01\n011\n", "3 pixels in row 2"),
        ("7_1.txt", "", "7_1.txt is empty"),
        ("seven.txt", "01\n01\n", "seven.txt is not named"),
    ],
)
def test_a_bad_bitmap(tmp_path, name, text, cause):
    write(tmp_path, {"1_0.txt": "01\n01\n", name: text})
    with pytest.raises(ValueError, match=cause):
        load_file(tmp_path)


@pytest.mark.parametrize("name", ["a.csv", "a.gz", "a.zip", "a.xlsx", "a.npz"])
def test_the_limit_is_on_the_unpacked_size(tmp_path, monkeypatch, name):
    monkeypatch.setattr(sources, "MAX_BYTES", 1000)
    path, data = tmp_path / name, b"1,2,a\n" * 1000
    path.write_bytes(gzip.compress(data) if name == "a.gz" else data)
    if name not in ("a.csv", "a.gz"):
        with ZipFile(path, "w", ZIP_DEFLATED) as archive:
            archive.writestr("1_0.txt", data)
    with pytest.raises(ValueError, match="limit of 1,000 bytes"):
        load_file(path)


@pytest.mark.parametrize("name", ["a.gz", "a.zip", "a.xlsx", "a.xls"])
def test_a_misnamed_file(tmp_path, name):
    with pytest.raises(ValueError, match="misnamed|save it as"):
        load_file(write(tmp_path, {name: "1,2,a\n"}))


def test_the_published_svmlight_files_and_tables(reference_data):
    for path in reference_data.glob("*/*.gz"):
        (X, y), (expected, labels) = load_file(path), load_svmlight_file(path)
        assert X.shape == expected.shape and (expected != X).nnz == 0, path
        assert np.array_equal(y, labels), path
    for path in reference_data.glob("mlia/*/*.txt"):
        assert np.array_equal(np.column_stack(load_file(path)), np.loadtxt(path)), path


def test_the_published_training_and_test_sets(reference_data):
    def shapes(*names, **options):
        arrays = load_file([reference_data / name for name in names], **options)
        return [X.shape for X in arrays[::2]]

    assert shapes("libsvm/a9a.gz", "libsvm/a9a.t.gz") == [(32561, 123), (16281, 123)]
    digits = shapes("mlia/Ch06/digits.zip", part=["trainingDigits", "testDigits"])
    assert digits == [(402, 1024), (186, 1024)]
    usps = shapes("libsvm/usps.npz", part=["train", "test"])
    assert usps == [(7291, 256), (2007, 256)]


def test_scikit_learns_parser_files(reference_data):
    folder = reference_data / "svmlight"
    X, y = load_file(folder / "svmlight_classification.txt")
    assert X.shape == (6, 21) and X[3, 1] == 12345678901.23456
    assert y.tolist() == [1, 2, 3, 4, 1, 2]
    for name in ("invalid", "invalid_order", "multilabel"):
        with pytest.raises(ValueError, match="not a valid svmlight file: row"):
            load_file(folder / f"svmlight_{name}.txt")


@pytest.mark.parametrize("label", ["#REF!", "#DIV/0!", "dog\x1a"])
def test_a_spoilt_label_is_not_a_class(tmp_path, label):
    (path := tmp_path / "pets.csv").write_text(
        f"a,b,kind\n1,2,cat\n3,4,dog\n5,6,{label}"
    )
    with pytest.raises(ValueError, match="row 4.*error value"):
        load_file(path)
