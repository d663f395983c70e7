"""Write a chapter's slides as Markdown, in the sections that reveal.js expects."""

import io
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from PIL import Image

from tools.book.notebook import CHOICE
from tools.site.pages import Page
from tools.site.slides.notes import answers, seconds, spoken
from tools.site.slides.outline import SUMMARY, Slide, plan
from tools.site.slides.pieces import CAPTION, Piece, cut

OUTLINES = "tools/site/slides/outlines"
NARROW = 1.75  # width over height; a narrower figure is larger with the text beside it
OPENING = "**The question.** ", "**What it assumes.** "


@dataclass(frozen=True)
class Deck:
    name: str  # its path on the site, without a suffix
    chapter: Page
    markdown: str
    slides: int
    minutes: int
    short_minutes: int


def make_deck(chapter: Page, root: Path) -> Deck:
    """`chapter` has been through `linked`. Without an outline it gets a plain deck."""
    stem = Path(chapter.source).stem
    path = root / OUTLINES / f"{stem}.txt"
    outline = path.read_text(encoding="utf-8") if path.exists() else ""
    question, assumes, pieces = _opening(cut(chapter.body))
    slides = plan(outline, pieces, f"{OUTLINES}/{path.name}")

    times, sections = [seconds([], question + assumes)], []
    for slide, said in zip(slides, spoken(slides, pieces), strict=True):
        times.append(seconds([pieces[place] for place in slide.places], said))
        sections.append(_slide(chapter, slide, pieces, said, times[-1]))
    saved = sum(t for t, s in zip(times[1:], slides, strict=True) if s.optional)
    minutes, short = round(sum(times) / 60), round((sum(times) - saved) / 60)

    title = [
        f"<h1>{_title(chapter)}</h1>",
        _div("body", *(p.replace(OPENING[0], "") for p in _prose(question))),
        _div(
            "footer",
            f"[The chapter](../{chapter.name}.html) · "
            f"[All slides, {minutes} min](?){{target=_self}} ([handout](?print-pdf)) · "
            f"[Short version, {short} min](?short){{target=_self}} "
            "([handout](?short&print-pdf)) · Space: next · S: notes",
        ),
    ]
    first = _section("title", times[0], title, _prose(question + assumes))
    markdown = "\n\n".join([first, *sections])
    return Deck(f"slides/{stem}", chapter, markdown, len(times), minutes, short)


def _title(chapter: Page) -> str:
    """Escaped, or "6. Clipping" would be read as an item of a list."""
    return chapter.title.replace(".", r"\.", 1)


def _opening(pieces: list[Piece]) -> tuple[list[Piece], list[Piece], list[Piece]]:
    """The chapter's question, what it assumes, and the rest."""
    blocks = [[p.block for p in pieces if p.markdown.startswith(s)] for s in OPENING]
    question, assumes = ([p for p in pieces if p.block in block] for block in blocks)
    return question, assumes, [p for p in pieces if p not in question + assumes]


def _slide(
    chapter: Page, slide: Slide, pieces: list[Piece], said: list[Piece], time: int
) -> str:
    shown = [pieces[place] for place in slide.places]
    # A derivation is revealed step by step, and so is the summary.
    stepwise = slide.headline == SUMMARY or any(p.kind == "display" for p in shown)
    is_list = sum(bool(piece.item) for piece in shown) > 1
    runs = [[pieces[place] for place in run] for run in slide.runs]
    parts = [part for run in runs for part in _prose(run, is_list)]
    parts[1:] = [_div("fragment", part) if stepwise else part for part in parts[1:]]
    figures = [piece for piece in shown if piece.kind == "figure"]
    if len(figures) == 1 < len(parts) and _is_narrow(figures[0], chapter):
        picture = next(part for part in parts if figures[0].markdown in part)
        parts.remove(picture)
        parts = [_div("beside", picture, _div("words", *parts))]

    footer, latest = [_title(chapter)], pieces[max(slide.places)]
    if latest.section:
        footer.append(f"[{latest.section}](../{chapter.name}.html#{latest.anchor})")
    footer += [name["name"] for f in figures if (name := CAPTION.match(f.caption))]
    if any(figure.is_explorer for figure in figures):
        footer.append(f"**An explorer: run it in {Path(chapter.source).name}**")

    notes = _prose(said)
    for poll in (piece for piece in shown if piece.kind == "question"):
        notes += ["Take a show of hands. Click a choice to see its answer."]
        notes += answers(poll)
    content = [
        f"<h2>{slide.headline}</h2>",
        _div("body", *parts),
        _div("footer", " · ".join(footer)),
    ]
    classes = ["optional"] * slide.optional + ["summary"] * (slide.headline == SUMMARY)
    return _section(" ".join(classes), time, content, notes)


def _is_narrow(figure: Piece, chapter: Page) -> bool:
    (name,) = (name for name in chapter.pictures if f"/{name})" in figure.markdown)
    width, height = Image.open(io.BytesIO(chapter.pictures[name])).size
    return width < NARROW * height


def _prose(pieces: list[Piece], numbered: bool = False) -> list[str]:
    """Markdown blocks, in which the sentences of one paragraph stay together."""
    blocks = []
    for (kind, _), group in groupby(pieces, lambda piece: (piece.kind, piece.block)):
        texts = [
            rf"{p.item}\. " * bool(numbered and p.item) + p.markdown for p in group
        ]
        if kind == "sentence":
            blocks.append(" ".join(f"[{text}]{{.sentence}}" for text in texts))
        elif kind == "question":
            blocks += map(_poll, texts)
        else:
            blocks += [_div(f"piece-{kind}", text) for text in texts]
    return blocks


def _poll(question: str) -> str:
    found = list(CHOICE.finditer(question))
    choices = [_div("choice", rf"\({c['letter']}\) {c['choice']}") for c in found]
    verdicts = [
        _div(
            "answer right" if c["answer"].startswith("**Yes") else "answer", c["answer"]
        )
        for c in found
    ]
    asked = question[: found[0].start()]
    return _div("poll", asked, *choices, _div("answers fragment", *verdicts))


def _div(classes: str, *blocks: str) -> str:
    return "\n\n".join([f'<div class="{classes}">', *blocks, "</div>"])


def _section(classes: str, time: int, content: list[str], notes: list[str]) -> str:
    start = f'<section class="{classes}" data-timing="{time}">'
    aside = '<aside class="notes">', *notes, "</aside>"
    return "\n\n".join([start, *content, *aside, "</section>"])
