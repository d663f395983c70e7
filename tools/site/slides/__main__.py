"""Look at decks while you write their outlines, without building the whole site.

Usage: python -m tools.site.slides [--pieces] CHAPTER...
"""

import argparse
import io
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page as Tab

from tools.site import BuildError
from tools.site.check_website import browsing, inspect
from tools.site.pages import read_pages, write_pictures
from tools.site.slides.build import linked_chapters, make_decks, write_decks
from tools.site.slides.deck import Deck
from tools.site.slides.pieces import cut
from tools.site.toolchain import find_chromium, find_toolchain
from tools.site.website import copy_katex

ROOT = Path(__file__).parents[3]
SLIDE, COLUMNS, ROWS = (640, 360), 2, 4  # of a contact sheet
IN_SMALL_TYPE = """() => [...document.querySelectorAll(".body")]
    .flatMap((body, k) => (parseInt(body.style.fontSize) < 28 ? [k + 1] : []))
    .join(", ")"""
SHOW_WHOLE = """(k) => {
    Reveal.slide(k);
    while (Reveal.nextFragment());
}"""


def preview(decks: list[Deck]) -> list[str]:
    """Write each deck and its contact sheets into build/slides, and return the faults."""
    tools, faults = find_toolchain(install=True), list[str]()
    for deck in decks:
        site = ROOT / "build" / deck.name
        shutil.rmtree(site, ignore_errors=True)
        write_decks([deck], site, site / "work", tools)
        write_pictures([deck.chapter], site)
        copy_katex(tools, site)
        with browsing(site, find_chromium(), faults) as (tab, base):
            tab.set_viewport_size({"width": SLIDE[0], "height": SLIDE[1]})
            tab.goto(f"{base}{deck.name}.html")
            faults += [f"{deck.name}: {fault}" for fault in inspect(tab)["faults"]]
            for first in range(0, deck.slides, COLUMNS * ROWS):
                contact_sheet(tab, range(first, deck.slides)).save(
                    site / f"from_{first + 1:02}.png"
                )
            small = tab.evaluate(IN_SMALL_TYPE) or "none"
        times = f"{deck.minutes} min, short {deck.short_minutes} min"
        print(f"{site.relative_to(ROOT)}: {deck.slides} slides, {times}")
        print(f"  slides in small type: {small}")
    return faults


def contact_sheet(tab: Tab, slides: range) -> Image.Image:
    width, height = (side + 4 for side in SLIDE)
    sheet = Image.new("RGB", (COLUMNS * width, ROWS * height), "grey")
    for place, slide in enumerate(slides[: COLUMNS * ROWS]):
        tab.evaluate(SHOW_WHOLE, slide)
        row, column = divmod(place, COLUMNS)
        picture = Image.open(io.BytesIO(tab.screenshot()))
        sheet.paste(picture, (column * width, row * height))
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.site.slides")
    parser.add_argument("chapters", metavar="CHAPTER", nargs="+", type=int)
    parser.add_argument(
        "--pieces", action="store_true", help="list what a slide can show"
    )
    args = parser.parse_args()
    starts = tuple(f"notebooks/{number:02}_" for number in args.chapters)
    every = linked_chapters(read_pages(ROOT), ROOT)
    chapters = [chapter for chapter in every if chapter.source.startswith(starts)]
    if len(chapters) < len(set(starts)):
        parser.error(f"the chapters run from 0 to {len(every) - 1}")
    if args.pieces:
        for piece in (piece for chapter in chapters for piece in cut(chapter.body)):
            print(f"{piece.block:3} [{piece.kind}] {piece.words}")
    elif faults := preview(make_decks(chapters, ROOT)):
        raise BuildError("\n".join(faults))


if __name__ == "__main__":
    try:
        main()
    except BuildError as error:
        sys.exit(str(error))
