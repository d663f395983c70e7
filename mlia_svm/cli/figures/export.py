"""Write the chosen chapters' figures to a folder, and say how it goes."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from mlia_svm.cli.copying import readers_copy, summary
from mlia_svm.cli.figures.chapters import Chapter, read_chapters
from mlia_svm.cli.figures.drawing import ChapterFailed, draw
from mlia_svm.cli.figures.index import FORMATS, INDEX, index_page


def export_figures(folder: Path, numbers: Sequence[str] | None, format: str) -> None:
    """The figures of these chapters, or of all. A chapter that fails does not stop the rest."""
    if format not in FORMATS:
        raise ValueError(f"unknown format {format!r}; choose {' or '.join(FORMATS)}")
    chapters = read_chapters()
    chosen = _choose(chapters, numbers) if numbers else chapters
    counts, failed = Counter[str](), []
    with readers_copy(folder) as copy:
        try:
            for place, chapter in enumerate(chosen, 1):
                print(f"[{place}/{len(chosen)}] {chapter.title}", flush=True)
                try:
                    for figure, content in draw(chapter, format):
                        name = figure.file_name(format)
                        counts[copy.deliver(name, content)] += 1
                        print(f"  {name}", flush=True)
                except ChapterFailed as error:
                    print(error, file=sys.stderr)
                    failed.append(chapter.path.name)
        finally:
            copy.deliver(INDEX, index_page(chapters, os.listdir(folder)).encode())
    if counts:
        print(f"Figures: {summary(counts)}. Their captions are in {folder / INDEX}")
    if failed:
        raise ValueError(f"not every figure was drawn, as {', '.join(failed)} failed")


def _choose(chapters: list[Chapter], numbers: Sequence[str]) -> list[Chapter]:
    known = [chapter.number for chapter in chapters]
    for number in numbers:
        if not number.isdecimal() or int(number) not in known:
            raise ValueError(
                f"unknown chapter {number!r}; choose from {known[0]} to {known[-1]}, "
                "with spaces between them"
            )
    return [chapter for chapter in chapters if chapter.number in map(int, numbers)]
