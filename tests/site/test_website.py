"""Build one small site, with a sound chapter and a faulty one."""

import pytest
from playwright.sync_api import expect

from tests.site.books import TEXTBOOK, explorer, printing, solution, write
from tools.site.check_website import PATIENCE, browsing, website_faults
from tools.site.pages import read_pages
from tools.site.website import PDF_NAME, build_website

SOUND = [
    "# 1. Sound",
    "## Why *clip*, then?\n\nMarmalade $x^2$\n\n$$" + "x + " * 60 + "x$$",
    "As in Jupyter, a list needs no blank line:\n- @first\n- second",
    printing("wide " * 40),
    explorer("A [grey] bar"),
    solution("It is $y$."),
    *TEXTBOOK,
]
FAULTY = [
    "# 2. Faulty",
    r"$\unknown x$ and $x^1^2$ and $ y $",
    '<a href="lost.html">a</a> <a href="01_sound.html#lost">b</a> <a href="../..">c</a>',
    '<img src="lost.png" alt="Lost"> <img src="../../outside.png" alt="Outside">',
    '<p style="width: 900px">Wide</p>',
    "<script>undefinedName</script>",
    explorer(""),
]


@pytest.fixture(scope="module")
def site(tmp_path_factory, tools):
    files = {
        "README.md": "# Home\n\n[Go there](notebooks/01_sound.ipynb#Why-clip,-then?)",
        "notebooks/01_sound.ipynb": SOUND,
        "notebooks/02_faulty.ipynb": FAULTY,
    }
    root = write(tmp_path_factory.mktemp("book"), files)
    site = build_website(read_pages(root), root, root / "work", tools)
    (site / PDF_NAME).touch()
    return site


@pytest.fixture(scope="module")
def faults(site, chromium):
    return website_faults(site, chromium)


@pytest.mark.parametrize(
    "fault",
    [
        r"maths does not render: \unknown x",
        "maths does not render: x^1^2",
        "maths is shown as text",
        "broken link to notebooks/lost.html",
        "broken link to notebooks/01_sound.html#lost",
        "broken link to http://127.0.0.1",
        "lost.png, which is missing",
        "outside.png, which is outside the site",
        "px wide on a phone",
        "script error",
        "no alt text",
    ],
)
def test_the_check_finds(faults, fault):
    assert any(fault in found for found in faults), faults


def test_the_sound_pages_pass(faults):
    assert [f for f in faults if "/02_faulty.html" not in f.split()[0]] == []


def test_each_chapter_and_a_list_lead_to_the_slides(site):
    for page in "notebooks/01_sound.html", "slides/index.html":
        assert 'href="../slides/01_sound.html"' in (site / page).read_text("utf-8")


def test_a_reader_finds_an_equation_answers_a_question_and_unfolds_code(site, chromium):
    with browsing(site, chromium, []) as (tab, base):
        tab.goto(base + "notebooks/01_sound.html")
        tab.get_by_role("link", name="(1.1)").click()
        number = tab.locator("p:has(:target) .tag")
        assert number.inner_text() == "(1.1)"
        expect(number).to_be_in_viewport(ratio=1)
        assert tab.get_by_role("cell", name="<b>*1*").is_visible()
        for summary, inside in [("(a) This", "Too small"), ("Set-up", "import hidden")]:
            assert not tab.get_by_text(inside).is_visible()
            tab.get_by_text(summary).click()
            assert tab.get_by_text(inside).is_visible()
        assert not tab.get_by_text("Just right").is_visible()


def test_a_reader_follows_a_link_opens_a_solution_and_searches(site, chromium):
    faults = []
    with browsing(site, chromium, faults) as (tab, base):
        tab.goto(base)
        tab.get_by_text("Go there").click()
        expect(tab.locator(":target h2")).to_have_text(
            "Why clip, then?", timeout=PATIENCE
        )
        assert tab.get_by_alt_text("A [grey] bar").is_visible()
        assert tab.locator("main li").all_inner_texts() == ["@first", "second"]
        assert not tab.get_by_text("It is").is_visible()
        tab.get_by_text("Solution", exact=True).first.click()
        assert tab.get_by_text("It is").is_visible()

        tab.goto(base)
        tab.locator(".quarto-search-button").click()
        tab.locator(".aa-Input").fill("marmalade")
        tab.locator(".search-result-link").first.click()
        tab.wait_for_url("**/01_sound.html*")
    assert faults == []
