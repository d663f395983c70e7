"""The speaker's notes of a deck, and how long each slide takes."""

from tools.book.notebook import CHOICE
from tools.site.slides.outline import Slide
from tools.site.slides.pieces import Piece

# Estimates, in seconds. They have not been timed in a lecture.
PER_SLIDE, PER_WORD, PER_EXPLORER = 10, 0.45, 120
PER_PIECE = {"box": 40, "figure": 25, "table": 30, "output": 15, "question": 90}
PER_LINE_OF_MATHS, PER_LINE_OF_CODE = 20, 4
ROUNDED_TO = 15


def spoken(slides: list[Slide], pieces: list[Piece]) -> list[list[Piece]]:
    """For each slide, the prose around what it shows, within the same section."""
    shown_on = {
        place: k
        for k, slide in reversed(list(enumerate(slides)))
        for place in slide.places
        if pieces[place].kind != "question"
    }
    notes: list[list[Piece]] = [[] for _ in slides]
    for place, piece in enumerate(pieces):
        nearby = [
            (pieces[other].block != piece.block, other > place, abs(other - place), k)
            for other, k in shown_on.items()
            if pieces[other].anchor == piece.anchor
        ]
        if nearby and piece.kind in ("sentence", "display"):
            notes[min(nearby)[-1]].append(piece)
    return notes


def answers(question: Piece) -> list[str]:
    return [
        f"({c['letter']}) {c['answer']}" for c in CHOICE.finditer(question.markdown)
    ]


def seconds(shown: list[Piece], said: list[Piece]) -> int:
    words = sum(len(p.words.split()) for p in said if p.kind == "sentence")
    total = PER_SLIDE + PER_WORD * words + sum(map(_seconds_to_show, shown))
    return ROUNDED_TO * max(1, round(total / ROUNDED_TO))


def _seconds_to_show(piece: Piece) -> int:
    if piece.kind == "display":
        return PER_LINE_OF_MATHS * (1 + piece.markdown.count("\\\\\n"))
    if piece.kind == "code":
        return PER_LINE_OF_CODE * piece.markdown.count("\n")
    return PER_EXPLORER if piece.is_explorer else PER_PIECE.get(piece.kind, 0)
