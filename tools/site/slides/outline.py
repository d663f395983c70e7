"""Read a chapter's outline, which gives each slide a headline and names its pieces.

docs/site.md has the format. An outline holds none of the chapter's content.
"""

import re
from dataclasses import dataclass, field

from tools.site import BuildError
from tools.site.slides.pieces import KINDS, Piece, even_parts, plain

HEADLINE = re.compile(r"(?P<level>##?) (?P<headline>.+)")
POINTER = re.compile(
    rf"(?:\[(?P<kind>{'|'.join(KINDS)})\])? *(?P<words>.*?) *(?:(?<!\S)\+(?P<more>\d+))?"
)
NUMBERED = re.compile(r"\\tag\{|^> *\*\*(Proposition|Algorithm) ")
SUMMARY = "Summary"
SUMMARY_LETTERS = 420  # on one slide


@dataclass
class Slide:
    headline: str
    runs: list[range] = field(default_factory=list)  # places in the chapter's pieces
    optional: bool = False  # the short version leaves it out

    @property
    def places(self) -> list[int]:
        return [place for run in self.runs for place in run]


def plan(outline: str, pieces: list[Piece], name: str) -> list[Slide]:
    """The outline's slides, one for each numbered thing that it omits, and the summary."""
    slides = _read(outline, pieces, name)
    shown = {place for slide in slides for place in slide.places}
    for place, piece in enumerate(pieces):
        if place not in shown and _is_numbered(piece):
            earlier = [
                k for k, slide in enumerate(slides, 1) if slide.places[0] < place
            ]
            first = place - (piece.kind == "display")  # with its sentence
            slide = Slide(piece.section or "The problem", [range(first, place + 1)])
            slides.insert(max(earlier, default=0), slide)
    return slides + _summary(pieces)


def _is_numbered(piece: Piece) -> bool:
    return piece.kind in ("figure", "question") or bool(NUMBERED.search(piece.markdown))


def _read(outline: str, pieces: list[Piece], name: str) -> list[Slide]:
    slides: list[Slide] = []
    faults, after = [], 0
    for number, line in enumerate(map(str.strip, outline.splitlines()), 1):
        if start := HEADLINE.fullmatch(line):
            slides.append(Slide(start["headline"], optional=start["level"] == "##"))
        elif line and not slides:
            faults.append(f"{name}:{number}: start with a headline, as `# Headline`")
        elif line:
            try:
                slides[-1].runs.append(run := _find(line, pieces, after))
                after = run.stop
            except LookupError as fault:
                faults.append(f"{name}:{number}: {fault}: {line}")
    empty = [f"{name}: nothing under {s.headline!r}" for s in slides if not s.runs]
    if faults or empty:
        raise BuildError("\n".join(faults or empty))
    return slides


def _find(line: str, pieces: list[Piece], after: int) -> range:
    pointer = POINTER.fullmatch(line)
    assert pointer  # each of its parts may be empty
    kind, words = pointer["kind"] or "sentence", plain(pointer["words"])
    found = [k for k, p in enumerate(pieces) if p.kind == kind and words in p.words]
    if not words:
        found = [place for place in found if place >= after][:1]
    elif len(found) > 1:  # then the one that starts so
        found = [k for k in found if pieces[k].words.startswith(words)] or found
    if len(found) != 1:
        raise LookupError(f"{len(found) or 'no'} {kind}s of the chapter match")
    run = range(found[0], found[0] + 1 + int(pointer["more"] or 0))
    if run.stop > len(pieces):
        raise LookupError("this runs past the chapter's summary")
    return run


def _summary(pieces: list[Piece]) -> list[Slide]:
    points: dict[int, range] = {}
    for place, piece in enumerate(pieces):
        if piece.section == SUMMARY:
            start = points[piece.block].start if piece.block in points else place
            points[piece.block] = range(start, place + 1)
    runs = list(points.values())
    letters = [sum(len(pieces[k].words) for k in run) for run in runs]
    parts = even_parts(letters, SUMMARY_LETTERS)
    return [Slide(SUMMARY, [runs[k] for k in part]) for part in parts]
