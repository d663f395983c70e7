"""Try a group of mutants, and demand what docs/checks.md promises of the checks."""

import os
import random

from tests.course.mutation.trial import verdict
from tests.course.mutation.truth import is_true

EVERY_MUTANT = os.environ.get("MLIA_SVM_MUTANTS") == "all"


def verdicts(subjects, share):
    """For all the mutants if that is asked for, and otherwise for a fixed share of each."""
    for subject in subjects:
        assert (report := subject.report(subject.source)), report
        mutants = subject.mutants
        if not EVERY_MUTANT:
            mutants = random.Random(0).sample(
                mutants, max(2, round(share * len(mutants)))
            )
        yield from (verdict(subject, mutant) for mutant in mutants)


def demand_the_truth(subjects, share):
    tried = list(verdicts(subjects, share))
    failed = [v for v in tried if not v.report]
    named = [v for v in failed if v.report.cause]
    missed = [str(v) for v in tried if v.missed]
    false = [f"{v}: {v.report.cause.words}" for v in named if not is_true(v)]
    print(
        f"\n{len(tried)} mutants, {len(failed)} fail, {len(missed)} wrong ones pass, "
        f"{len(named)} causes named, {len(false)} false",
        *false,
        sep="\n",
    )
    assert len(failed) > len(tried) / 2
    assert not missed, f"wrong, but passed: {missed}"
    assert len(false) <= 0.02 * len(failed), false
