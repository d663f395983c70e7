"""Reading the pages, their links and the docstrings. None of this needs Quarto."""

from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell

from tests.site.books import write
from tools.site import BuildError
from tools.site.api import api_pages
from tools.site.links import linked
from tools.site.pages import read_pages
from tools.site.toolchain import find_chromium, find_toolchain

TARGETS = {
    "notebooks/02_b.ipynb": [
        "# 2. B",
        '<a id="eq-sum"></a>',
        "## Why `b`, then?\n\n```python\n# Note\n```",
    ],
    "notebooks/assignments/answers.ipynb": ["# Answers"],
    "docs/guide.md": "# Guide\n\n## The `fit` method\n\n## Limits\n\n## Limits",
}


def relinked(root, text):
    write(root, {"notebooks/01_a.ipynb": ["# 1. A", text], **TARGETS})
    pages = linked(
        read_pages(root), root, lambda _, to, id: f"{to.name}#{id}", lambda _: ""
    )
    return pages[1].body.strip()


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("[x](02_b.ipynb)", "[x](notebooks/02_b#)"),
        ("[x](02_b.ipynb#2.-B)", "[x](notebooks/02_b#)"),
        ("[x](02_b.ipynb#Why-b,-then?)", "[x](notebooks/02_b#why-b-then)"),
        ("[x](02_b.ipynb#Why-b%2C-then%3F)", "[x](notebooks/02_b#why-b-then)"),
        ("[`x`](../docs/guide.md#the-fit-method)", "[`x`](docs/guide#the-fit-method)"),
        ("[x](../docs/guide.md#limits-1)", "[x](docs/guide#limits-1)"),
        ("[x](02_b.ipynb#cell-id=eq-sum)", "[x](notebooks/02_b#eq_sum)"),
        ("[x](assignments/answers.ipynb)", "[x]{.unpublished}"),
    ],
)
def test_a_link_follows_its_target(tmp_path, link, expected):
    assert relinked(tmp_path, link) == expected


@pytest.mark.parametrize(
    "text",
    ["`f[0](x)`", "$[a](b)$", "```python\nf[0](x)\n```", "[x](https://example.org/a)"],
)
def test_code_maths_and_other_sites_are_left_alone(tmp_path, text):
    assert relinked(tmp_path, text) == text


@pytest.mark.parametrize(
    "target",
    [
        "03_c.ipynb",
        "lost.png",
        "#Nowhere",
        "02_b.ipynb#Note",  # a comment in code
        "02_b.ipynb#why-b-then",  # it would not work in Jupyter
        "../docs/guide.md#Limits",  # nor this on GitHub
    ],
)
def test_a_broken_link_fails(tmp_path, target):
    with pytest.raises(BuildError, match=f"01_a.ipynb: no .* link {target}"):
        relinked(tmp_path, f"[x]({target})")


def test_pages_are_in_reading_order_and_the_assignments_are_left_out(tmp_path):
    readme = "# Home\n\n| [Guide](docs/guide.md) | first |"
    write(tmp_path, {**TARGETS, "README.md": readme, "docs/extra.md": "# Extra"})
    names = [page.name for page in read_pages(tmp_path)]
    assert names == ["index", "notebooks/02_b", "docs/guide", "docs/extra"]


def test_a_cell_that_has_not_been_run_fails(tmp_path):
    write(tmp_path, {"notebooks/01_a.ipynb": ["# A", new_code_cell("1 + 1")]})
    with pytest.raises(BuildError, match="01_a.ipynb has not been run"):
        read_pages(tmp_path)


def test_the_reference_has_the_public_names_with_their_signatures(tmp_path):
    files = {
        "kit/__init__.py": "",
        "kit/sub/__init__.py": "from kit.sub.area import area\n__all__ = ['area']",
        "kit/sub/area.py": (
            "def area(a: int, *, b=2, **more) -> int:\n"
            "    'It is a*b*1, or `a*b`.'\n"
            "def helper(): ..."
        ),
    }
    (page,) = api_pages(write(tmp_path, files), "kit")
    assert page.title == "kit.sub"
    assert "def area(a: int, *, b = 2, **more) -> int" in page.body
    assert r"It is a\*b\*1, or `a*b`." in page.body
    assert "helper" not in page.body


def test_the_reference_has_the_text_that_the_estimators_share():
    pages = api_pages(Path(__file__).parents[2], "mlia_svm")
    (body,) = (page.body for page in pages if page.title == "mlia_svm.estimators")
    assert body.count("cache_size : float") == 5 and "\n$" not in body


@pytest.mark.parametrize("find", [find_chromium, find_toolchain])
def test_a_missing_program_is_named_in_one_line(tmp_path, monkeypatch, find):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("sys.executable", str(tmp_path / "python"))
    with pytest.raises(BuildError, match=r"\AInstall .*\Z"):
        find()
