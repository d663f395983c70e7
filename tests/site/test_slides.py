"""The decks: how a chapter is cut and planned, and what a lecturer sees in a browser."""

import re
from pathlib import Path

import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.site.books import TEXTBOOK, explorer, solution, write
from tools.site import BuildError
from tools.site.check_website import browsing, inspect
from tools.site.pages import read_pages, write_pictures
from tools.site.slides.build import linked_chapters, make_decks, write_decks
from tools.site.slides.deck import OUTLINES
from tools.site.slides.outline import plan
from tools.site.slides.pieces import cut, sentences
from tools.site.website import copy_katex

ROOT = Path(__file__).parents[2]
DERIVATION = r"""$$
\begin{aligned}
p &= \frac{q}{2} \\
&= \begin{pmatrix} r \\ s \end{pmatrix} \\
t
\end{aligned}
$$"""
CHAPTER = [
    "# 1. Sums\n\n**The question.** Why add?",
    f"## Halves\n\nSay this aloud. Halve it:\n\n{DERIVATION}\n\nSo it is done.",
    "An aside for those with time.",
    explorer("A bar"),
    "**Figure 1.1.** A grey bar.",
    TEXTBOOK[4],
    "## Summary\n\n- Sums add up.",
    "## Exercises\n\n**Exercise 1.1.** Why?\n\n" + solution("Because."),
]
OUTLINE = "# Halving\nHalve it +2\n\n## An aside\nAn aside\n"
CROWDED = [
    "# 2. Crowded",
    "> **Proposition 2.1.** " + "On and on. " * 300,
    "$$" + "x + " * 70 + r"x \tag{2.1}$$",
    "> **Proposition 2.2.** " + "It just fits. " * 90,
]


def pieces_of(text):
    return cut(text.replace("## Halves", "## Halves {#halves}"))


@pytest.mark.parametrize(
    "parts",
    [
        ["It is $0.5$.", "Is $a. B$ so?", "See ch. 5."],
        ["*Proof.* Add `a. B`.", "It holds. $\\square$"],
        ["See [(5.2)](a.html).", "(Or not. Who knows.)", '"Done."', "*So. Then.*"],
    ],
)
def test_sentences_end_only_in_prose(parts):
    assert list(sentences(" ".join(parts))) == parts


@pytest.mark.parametrize(
    "outline, fault",
    [
        ("# A\nMarmalade", "x.txt:2: no sentences of the chapter match: Marmalade"),
        ("# A\nit", "x.txt:2: 2 sentences"),
        ("# A\nSo it is\n[display]", "x.txt:3: no displays"),
        ("# A\nSo it is +1", "runs past"),
        ("Halve it", "start with a headline"),
        ("# A\n# B\nHalve it", "nothing under 'A'"),
    ],
)
def test_a_stale_outline_is_refused(outline, fault):
    with pytest.raises(BuildError, match=re.escape(fault)):
        plan(outline, pieces_of(CHAPTER[1]), "x.txt")


def test_a_new_numbered_equation_gets_a_slide_in_its_place():
    pieces = pieces_of("## Halves\n\nFirst.\n\nThen:\n\n$$x \\tag{1.1}$$\n\nLast.")
    slides = plan("# A\nFirst\n# B\nLast", pieces, "x.txt")
    found = [(slide.headline, slide.places) for slide in slides]
    assert found == [("A", [0]), ("Halves", [1, 2]), ("B", [3])]


def test_every_deck_of_the_book_has_all_that_is_numbered_and_no_solution():
    chapters = linked_chapters(read_pages(ROOT), ROOT)
    assert len(chapters) == len(list((ROOT / OUTLINES).iterdir())) == 24
    numbered = r"\\tag\{.*?\}|\*\*(?:Proposition|Algorithm|Quick question) [\d.]+|/figures/.*?png"
    for deck in make_decks(chapters, ROOT):
        taught = deck.chapter.body.partition("\n## Terms")[0]
        shown = re.sub(r"<aside.*?</aside>", "", deck.markdown, flags=re.S)
        assert set(re.findall(numbered, shown)) == set(re.findall(numbered, taught))
        assert not re.search(r"<details|\*\*Exercise|way to write it", deck.markdown)
        assert deck.short_minutes < deck.minutes <= 75


@pytest.fixture(scope="module")
def browser(tmp_path_factory, tools, chromium):
    files = {
        "notebooks/01_sums.ipynb": CHAPTER,
        f"{OUTLINES}/01_sums.txt": OUTLINE,
        "notebooks/02_crowded.ipynb": CROWDED,
    }
    root = write(tmp_path_factory.mktemp("book"), files)
    chapters, site, faults = linked_chapters(read_pages(root), root), root / "site", []
    write_decks(make_decks(chapters, root), site, root / "work", tools)
    write_pictures(chapters, site)
    copy_katex(tools, site)
    with browsing(site, chromium, faults) as (tab, base):

        def open_deck(address):
            tab.goto("about:blank")
            tab.goto(f"{base}slides/{address}")
            tab.evaluate("deckReady")
            return tab

        yield open_deck
    assert faults == []


def test_a_slide_that_is_too_tall_or_too_wide_is_a_fault(browser):
    faults = inspect(browser("02_crowded.html"))["faults"]
    found = [re.fullmatch(r"slide (\d) .* overflows by \d+ px", f)[1] for f in faults]
    assert found == ["2", "3"]
    assert inspect(browser("01_sums.html"))["faults"] == []


def test_a_derivation_is_revealed_by_line(browser):
    tab = browser("01_sums.html#/1")
    letters = tab.locator(".present .body .katex-html .mathnormal")
    seen = []
    for _ in range(5):
        text = "".join(m.inner_text() for m in letters.all() if m.is_visible())
        done = tab.locator(".present .body").get_by_text("it is done").is_visible()
        seen.append("".join(sorted(text)) + "." * done)
        tab.keyboard.press("Space")
    assert seen == ["", "pq", "pqrs", "pqrst", "pqrst."]


def test_a_poll_hides_its_answers_until_they_are_asked_for(browser):
    tab = browser("01_sums.html#/4")
    wrong, right = tab.locator(".present .answer").all()
    assert not wrong.is_visible() and not right.is_visible()
    tab.locator(".present .choice").first.click()
    assert wrong.inner_text() == "No. Too small." and not right.is_visible()
    tab.keyboard.press("Space")
    assert right.inner_text() == "Yes. Just right." and not wrong.is_visible()


def test_the_speaker_gets_the_prose_and_the_time_in_a_window_of_their_own(browser):
    tab = browser("01_sums.html#/1")
    assert not tab.get_by_text("Say this aloud").is_visible()
    with tab.expect_popup() as opened:
        tab.keyboard.press("s")
    notes = opened.value.locator(".speaker-controls-notes .value")
    expect(notes).to_contain_text("Say this aloud", timeout=60_000)
    assert re.match(
        r"\d:\d\d for this slide, from 0:15 of \d+:\d\d", notes.inner_text()
    )
    expect(
        opened.value.frame_locator("#upcoming-slide iframe").locator(".ready")
    ).to_be_attached(timeout=60_000)
    assert tab.evaluate("Reveal.getIndices().h") == 1
    opened.value.close()


def test_a_handout_has_margins_and_the_polls_answers(browser):
    tab = browser("01_sums.html?short&print-pdf")
    expect(tab.locator(".pdf-page")).to_have_count(5)
    pages = pypdfium2.PdfDocument(tab.pdf(prefer_css_page_size=True))
    texts = [page.get_textpage() for page in pages]
    assert len(texts) == 5 and all(text.get_charbox(0)[0] > 30 for text in texts)
    poll = texts[3].get_text_bounded()
    assert "Just right" in poll and "Too small" not in poll


def test_the_short_version_drops_the_optional_slides(browser):
    whole = ["Halving", "An aside", "Halves", "Halves", "Summary"]
    tab = browser("01_sums.html")
    expect(tab.locator("h2")).to_have_text(whole)
    tab.get_by_role("link", name="Short version").click()
    expect(tab.locator("h2")).to_have_text([h for h in whole if h != "An aside"])
