"""Draw a student's problems from the seed."""

import hashlib
import json
from collections.abc import Sequence
from random import Random

from mlia_svm.course.sheets.question import Question
from mlia_svm.course.sheets.topics import TOPICS


def draw_sheet(
    seed: int, student: str, topics: Sequence[str], count: int
) -> list[Question]:
    return [
        draw_question(seed, student, topic, place)
        for topic in topics
        for place in range(count)
    ]


def draw_question(seed: int, student: str, topic: str, place: int) -> Question:
    """It depends on its arguments alone, so the rest of the class and of the sheet can change."""
    groups, draw = TOPICS[topic]
    *earlier, group = (groups[each % len(groups)] for each in range(place + 1))
    # A student meets every case of a group before any comes again.
    key = seed, student.casefold(), topic
    cases = _generator(*key).sample(group, len(group))
    return draw(_generator(*key, place), cases[earlier.count(group) % len(cases)])


def _generator(*key: int | str) -> Random:
    """Seeded through a hash, so that its draws tell nothing of the seed."""
    return Random(hashlib.sha256(json.dumps(key).encode()).digest())
