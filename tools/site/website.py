"""Lay the pages out as a Quarto project, and render it."""

import posixpath
import shutil
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import yaml

from tools.site import BuildError
from tools.site.links import linked
from tools.site.pages import DIALECT, Page, write_pictures
from tools.site.slides.build import linked_chapters, make_decks, write_decks
from tools.site.slides.deck import Deck
from tools.site.toolchain import Toolchain

STYLE = Path(__file__).with_name("style")
PDF_NAME = "mlia_svm.pdf"


def build_website(pages: list[Page], root: Path, work: Path, tools: Toolchain) -> Path:
    """Render in the new folder `work`, and return the folder of the site."""
    decks = make_decks(linked_chapters(pages, root), root)
    pages = _with_slides(linked(pages, root, _address, prefix=lambda page: ""), decks)
    work.mkdir(parents=True)
    write_pictures(pages, work)
    for page in pages:
        path = work / f"{page.name}.md"
        path.parent.mkdir(exist_ok=True)
        # With an ordinary space, "6. Clipping" would be read as an item of a list.
        front = yaml.safe_dump({"title": page.title.replace(". ", ".\N{NBSP}", 1)})
        path.write_text(f"---\n{front}---\n\n{page.body}\n", encoding="utf-8")
    shutil.copy(STYLE / "site.scss", work)
    (work / "_quarto.yml").write_text(_configuration(pages), encoding="utf-8")

    said = tools.quarto("render", cwd=work)
    if "WARN" in said:
        raise BuildError(said)
    site = work / "_site"
    copy_katex(tools, site)
    write_decks(decks, site, work / "decks", tools)
    return site


def copy_katex(tools: Toolchain, site: Path) -> None:
    shutil.copytree(tools.katex / "fonts", site / "katex/fonts")
    for name in ("katex.min.js", "katex.min.css"):
        shutil.copy(tools.katex / name, site / "katex")


def _with_slides(pages: list[Page], decks: list[Deck]) -> list[Page]:
    """Each chapter links to its deck, and a page after the manual lists them all."""
    links = {
        deck.chapter.source: f"[Slides for this chapter](../{deck.name}.html)\n\n"
        for deck in decks
    }
    rows = [
        f"| [{deck.chapter.title}](../{deck.name}.html) | {deck.slides} | {deck.minutes} "
        f"| [{deck.short_minutes}](../{deck.name}.html?short) |"
        for deck in decks
    ]
    head = (
        "| Chapter | Slides | Minutes, estimated | Short version |",
        "|---|--:|--:|--:|",
    )
    index = Page("slides/index.md", "Manual", "Slides", "\n".join([*head, *rows]))
    pages = [replace(p, body=links.get(p.source, "") + p.body) for p in pages]
    about = [page for page in pages if page.part == "About"]
    return [*(page for page in pages if page not in about), index, *about]


def _address(here: Page, there: Page, identifier: str) -> str:
    file = posixpath.relpath(f"{there.name}.html", posixpath.dirname(here.name) or ".")
    return f"{file}#{identifier}" if identifier else file


def _configuration(pages: list[Page]) -> str:
    settings = yaml.safe_load((STYLE / "quarto.yml").read_text(encoding="utf-8"))
    settings["format"]["html"]["from"] = DIALECT
    home, *rest = pages
    settings["website"]["sidebar"]["contents"] = [
        {"text": "Home", "href": f"{home.name}.md"},
        {"text": "The book as a PDF", "href": PDF_NAME},
        *(
            {"section": part, "contents": [f"{page.name}.md" for page in members]}
            for part, members in groupby(rest, lambda page: page.part)
        ),
    ]
    return yaml.safe_dump(settings)
