"""Turn the decks into pages of the site, beside reveal.js."""

import html
import re
import shutil
from pathlib import Path
from string import Template

from tools.site import BuildError
from tools.site.links import linked
from tools.site.pages import DIALECT, Page
from tools.site.slides.deck import Deck, make_deck
from tools.site.toolchain import Toolchain

HERE = Path(__file__).parent
NEXT_DECK = "<!-- next deck -->"
REVEAL = "dist/reset.css", "dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js"


def linked_chapters(pages: list[Page], root: Path) -> list[Page]:
    """The numbered chapters, with links that lead from a deck to the site's pages."""
    pages = linked(pages, root, _address, prefix=lambda page: "")
    return [page for page in pages if re.match(r"notebooks/\d", page.source)]


def make_decks(chapters: list[Page], root: Path) -> list[Deck]:
    decks, faults = [], []
    for chapter in chapters:
        try:
            decks.append(make_deck(chapter, root))
        except BuildError as fault:
            faults.append(str(fault))
    if faults:
        raise BuildError("\n".join(faults))
    return decks


def write_decks(decks: list[Deck], site: Path, work: Path, tools: Toolchain) -> None:
    """Write into `site`, which has the figures and KaTeX. Pandoc runs once, in `work`."""
    work.mkdir(parents=True)
    text = f"\n\n{NEXT_DECK}\n\n".join(deck.markdown for deck in decks)
    (work / "decks.md").write_text(text.replace("](/", "](../"), encoding="utf-8")
    options = "--from", DIALECT, "--katex", "--wrap=none", "--columns=1000"
    tools.quarto("pandoc", *options, "decks.md", "--output", "decks.html", cwd=work)
    bodies = (work / "decks.html").read_text(encoding="utf-8").split(NEXT_DECK)

    library, reveal = site / "slides/library", tools.reveal()
    library.mkdir(parents=True, exist_ok=True)
    for path in (
        *(reveal / name for name in REVEAL),
        HERE / "deck.css",
        HERE / "deck.js",
    ):
        shutil.copy(path, library)
    template = Template((HERE / "deck.html").read_text(encoding="utf-8"))
    for deck, body in zip(decks, bodies, strict=False):
        page = template.substitute(title=html.escape(deck.chapter.title), slides=body)
        (site / f"{deck.name}.html").write_text(page, encoding="utf-8")


def _address(here: Page, there: Page, identifier: str) -> str:
    return f"../{there.name}.html#{identifier}".removesuffix("#")
