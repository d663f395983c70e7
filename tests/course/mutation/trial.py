"""Put each mutant to its check, and hold the verdict against what the mutant really does."""

import ast
import copy
import functools
import inspect
import random
import re
import warnings
from dataclasses import dataclass, field
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from mlia_svm.course import EXERCISES, diagnose
from mlia_svm.course.assignments import TASKS
from mlia_svm.course.watchdog import TimeIsUp
from tests.course.mutation.behaviour import agree, flat
from tests.course.mutation.mutator import mutants
from tests.course.mutation.wide_inputs import wide_inputs

# A mutant that goes round its loops this often in one call has timed out. That stands in
# for the check's clock: it is far quicker, and the same on every machine.
ROUNDS = 50_000


class CountRounds(ast.NodeTransformer):
    def visit_For(self, loop):
        self.generic_visit(loop).body.insert(0, ast.parse("_round()").body[0])
        return loop

    visit_While = visit_For


def compiled(source, name, given, rounds=ROUNDS):
    """The function of that name, with a limit on its loops."""
    left = rounds

    def one_round():
        nonlocal left
        left -= 1
        if left < 0:
            raise TimeIsUp

    names = {"np": np, "random": random, **given, "__name__": "reader"}
    names["_round"] = one_round
    exec(ast.unparse(CountRounds().visit(ast.parse(source))), names)

    def limited(*arguments):
        nonlocal left
        left = rounds
        return names[name](*arguments)

    return limited


@dataclass(frozen=True, eq=False)
class Subject:
    """A right answer to the checks called `name`. `given` holds the other names it uses."""

    name: str
    source: str
    function: str
    given: dict = field(default_factory=dict)

    @functools.cached_property
    def checks(self):
        every = EXERCISES | TASKS
        return [every[n] for n in every if n.partition(",")[0] == self.name]

    @functools.cached_property
    def mutants(self):
        return list(mutants(self.source))

    @functools.cached_property
    def inputs(self):
        arguments = re.search(r"\((.*?)\)", self.checks[0].task)[1]
        return inputs_for(self.name, tuple(arguments.split(", ")))

    @functools.cached_property
    def right_answers(self):
        return list(self.answers(self.source))

    def report(self, source, seed=0):
        """The first check that this source fails, or else the last."""
        function = compiled(source, self.function, self.given)
        with patch("mlia_svm.course.calling.within", lambda seconds, call: call()):
            for check in self.checks:
                if not (report := diagnose(check, function, seed)):
                    break
        return report

    def answers(self, source):
        """Its answer to each wide input, or None if it gives none or spoils its input."""
        function = compiled(source, self.function, self.given, 20 * ROUNDS)
        repeats = 1 if self.checks[0].repeats == 1 else 600
        for case in self.inputs:
            random.seed(0)
            mine = copy.deepcopy(case)
            try:
                with warnings.catch_warnings(action="ignore"):
                    found = [function(*mine.values()) for _ in range(repeats)]
                    flat(found[0])
            except (Exception, TimeIsUp):
                found = [None]
            arrays = [k for k in case if isinstance(case[k], np.ndarray)]
            intact = all(np.array_equal(mine[k], case[k]) for k in arrays)
            yield None if not intact else np.array(found) if found[1:] else found[0]

    def wrong_on(self, source):
        """A wide input on which this source is not as good as the right answer."""
        rows = zip(self.inputs, self.answers(source), self.right_answers, strict=True)
        for case, answer, right in rows:
            with warnings.catch_warnings(action="ignore"):
                if answer is None or not agree(self.name, case, answer, right):
                    return case
        return None

    def parts_at(self, line):
        above = "\n".join(self.source.splitlines()[:line])
        return set(["", *re.findall(r"# part: (.*)", above)][-1].split())


inputs_for = functools.cache(wide_inputs)


def subject(name, *pieces):
    """The last piece is the function to call, and the others are its helpers."""
    source = "\n".join(map(inspect.getsource, pieces))
    return Subject(name, source, pieces[-1].__name__)


class Verdict(NamedTuple):
    subject: Subject
    mutant: object
    report: object
    missed: bool  # it passed the check, but is wrong on a wide input

    def __str__(self):
        where = f"{self.subject.function}, line {self.mutant.line}"
        return f"{where}: {self.mutant.change}"


def verdict(subject, mutant):
    report = subject.report(mutant.source)
    missed = bool(report) and subject.wrong_on(mutant.source) is not None
    return Verdict(subject, mutant, report, missed)
