"""Time every estimator, `solve`, `load_file` and the search against their peers, in one table."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from inputs import Data, load
from jobs import JOBS, Job
from scipy import sparse
from tasks import INTEL, OURS, PANDAS, SCIKIT_LEARN, Load, Predict
from timing import peak_bytes, print_table, typical_time

PEERS = {SCIKIT_LEARN: "scikit-learn"}
PEERS |= {INTEL: "intelex"} if find_spec("sklearnex") else {}
PEERS[PANDAS] = "pandas"
GROWTH_FROM_ROWS = 5000

OPENING = """## Every job

A peer's column is its time over ours, so above 1 we are faster. All libraries use their defaults,
but the peers get `cache_size=1000`. Our fits include the certificate. A time is the median of at
least three runs, or one run if that takes over a second.

- **Peers.** A search has five folds and `n_jobs=2`, and the peers run in `GridSearchCV`.
  scikit-learn's column has `SVC` for `solve`, and `SGDClassifier` for Pegasos. It reads no CSV.
  There the peer is pandas' bare `read_csv`, which `load_file` calls after it has found the layout.
- **Memory** is our peak beyond the input, as `tracemalloc` sees it in the main process.
- **Growth** is our time, and then our memory, over that for a tenth of the rows.
- **Checks.** We must converge and agree with scikit-learn. For a linear SVM, our objective must be
  no worse. Any job that fails is named below the means.
- A job with a star is **held out**: the code was not tuned to it.
"""


class Result(NamedTuple):
    group: str
    job: Job
    shape: str
    seconds: float
    peak: int
    growth: str
    leads: dict[str, float]
    is_right: bool

    @property
    def name(self) -> str:
        return f"`{self.job.task}` on {self.job.data}"

    def cells(self) -> list[str]:
        return [
            in_words(str(self.job.task)) + r" \*" * self.job.is_held_out,
            f"{self.job.data}: {self.shape}",
            f"{rounded(1000 * self.seconds)} ms",
            *(
                rounded(self.leads[peer]) if peer in self.leads else ""
                for peer in PEERS
            ),
            f"{rounded(self.peak / 1e6)} MB",
            self.growth,
        ]


def in_words(call: str) -> str:
    """With spaces, at which a narrow column can wrap."""
    return re.sub(r"\)\.", ") ", call).replace("()", "").replace("(", " (")


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def our_cost(job: Job, data: Data) -> tuple[float, int, object]:
    """Seconds, bytes and the answer."""
    call = job.task.call(OURS, data)
    assert call
    call()  # it may compile
    seconds, answer = typical_time(call)
    return seconds, peak_bytes(call), answer


def measured(group: str, job: Job, data: Data) -> Result:
    seconds, peak, ours = our_cost(job, data)
    leads, is_right, growth = {}, job.task.is_converged(ours), ""
    for peer in PEERS if job.has_peers else ():
        if peer == PANDAS and not isinstance(job.task, Load):
            continue
        with warnings.catch_warnings(action="ignore"):
            if call := job.task.call(peer, data):
                theirs, answer = typical_time(call)
                leads[peer] = theirs / seconds
                is_right &= peer == INTEL or job.task.agrees(ours, answer, data)
    if len(data.y) >= GROWTH_FROM_ROWS and not isinstance(job.task, Predict):
        less = our_cost(job, data.tenth())
        growth = f"{rounded(seconds / less[0])}; {rounded(peak / less[1])}"
    shape = "{:,} × {:,}".format(*data.X.shape) + " sparse" * sparse.issparse(data.X)
    return Result(group, job, shape, seconds, peak, growth, leads, is_right)


def results(folder: Path | None, match: str | None, held_out: bool) -> Iterator[Result]:
    loaded = cache(load)
    for group, jobs in JOBS.items():
        for job in jobs:
            if match and not re.search(match, f"{group}: {job.task} on {job.data}"):
                continue
            if (held_out or not job.is_held_out) and (data := loaded(job.data, folder)):
                print(f"{job.task} on {job.data}", file=sys.stderr)
                yield measured(group, job, data)


def summary(name: str, some: list[Result]) -> list[str]:
    cells = [name, str(len(some))]
    for peer in PEERS:
        leads = [each.leads[peer] for each in some if peer in each.leads]
        pair = (geometric_mean(leads), min(leads)) if leads else ()
        cells += [rounded(lead) for lead in pair] or ["", ""]
    return cells


def print_results(found: list[Result]) -> None:
    groups = {
        name: some
        for name in JOBS
        if (some := [each for each in found if each.group == name])
    }
    header = ["Job", "Data", "Our time", *PEERS.values()]
    rows = []
    for name, some in groups.items():
        rows += [[f"**{name}**", *[""] * (len(header) + 1)], *map(Result.cells, some)]
    print_table(
        [*header, "Memory", "Growth"], rows, widths=[22, 15, *[9] * len(header)]
    )

    print("### Geometric means and worst cases\n")
    groups["held out"] = [each for each in found if each.job.is_held_out]
    groups["**all**"] = found
    columns = [words for peer in PEERS.values() for words in (peer, "at worst")]
    raced = {name: [r for r in some if r.leads] for name, some in groups.items()}
    rows = [summary(name, some) for name, some in raced.items() if some]
    print_table(["Kind", "Jobs", *columns], rows)
    for peer, name in PEERS.items():
        if leads := {r.name: r.leads[peer] for r in found if peer in r.leads}:
            worst, slower = (
                min(leads, key=leads.__getitem__),
                sum(v < 1 for v in leads.values()),
            )
            print(f"We are slower than {name} in {slower} of {len(leads)} jobs.")
            print(f"Our worst is {worst}, at {rounded(leads[worst])}.\n")
    for each in found:
        if not each.is_right:
            print(f"**The check failed** for {each.name}.\n")


def print_first_calls() -> None:
    code = (
        "import time; from mlia_svm import SVC; start = time.perf_counter();"
        "SVC().fit([[0], [1]], [0, 1]); print(time.perf_counter() - start)"
    )
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | {"NUMBA_CACHE_DIR": folder}
        cold, warm = (
            float(subprocess.check_output([sys.executable, "-c", code], env=variables))
            for _ in range(2)
        )
    print(f"""### Start-up

The first fit after installing compiles for {cold:.1f} s. In later processes it
loads the compiled code in {warm:.1f} s.
""")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", nargs="?", type=Path, help="LIBSVM's data sets, gzipped"
    )
    parser.add_argument("--match", help="a regular expression for 'kind: job on data'")
    parser.add_argument(
        "--held-out", action="store_true", help="let --match find held-out jobs too"
    )
    options = parser.parse_args()
    is_whole = not options.match
    found = list(results(options.folder, options.match, options.held_out or is_whole))
    if not found:
        parser.error("no job matches")
    if is_whole:
        print(OPENING)
    print_results(found)
    if is_whole:
        print_first_calls()
