"""Run every benchmark, each in a process of its own, and write docs/benchmarks.md."""

import argparse
import os
import platform
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from llvmlite.binding import get_host_cpu_features

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "benchmarks.md"
SECTIONS = (
    "table",
    "linear_solvers",
    "cluster_rounds",
    "dual_solvers",
    "explorers",
)


def processor() -> str:
    """The width of its vectors moves our times, and hardly those of scikit-learn."""
    features = get_host_cpu_features().flatten()
    width = next((name for name in ("avx512f", "avx2") if f"+{name}" in features), None)
    cores = f"{os.cpu_count()} {platform.machine()} cores"
    return f"{cores} with {width.upper().removesuffix('F')}" if width else cores


def opening() -> str:
    versions = ", ".join(
        f"{name} {version(name)}" for name in ("numpy", "numba", "scikit-learn")
    )
    cores = f"{os.cpu_count()} {platform.machine()} cores"
    return f"""# Benchmarks

`make bench` writes this page, in about 20 minutes. For LIBSVM's data sets, which the project does
not ship, give it the folder of their gzipped files: `make bench LIBSVM=path`. Without them it uses
bundled and generated data. It includes scikit-learn-intelex if that is installed.

Each time is the median of at least three runs unless a section says otherwise, and each ratio is
to a peer in the same run. This page is from {cores}, with Python {platform.python_version()},
{versions}. On a shared machine the ratios vary by up to half from run to run.

"""


def measured(name: str, folder: str | None) -> str:
    command = [sys.executable, str(HERE / f"{name}.py"), *filter(None, [folder])]
    section = subprocess.check_output(
        command, encoding="utf-8", env=os.environ | {"PYTHONUTF8": "1"}
    )
    section = re.sub("(?m)^## .*\n", rf"\g<0>\n*Measured on {processor()}.*\n", section)
    print(section, flush=True)
    return section


def with_section(page: str, section: str) -> str:
    """The page with `section` in place of the one that has its heading, or else at the end."""
    parts = re.split(r"(?m)^(?=## )", f"{page.rstrip()}\n\n{section}")
    by_heading = {part.partition("\n")[0]: part for part in parts}
    return "".join(by_heading.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", help="LIBSVM's data sets, gzipped")
    parser.add_argument("--only", choices=SECTIONS, help="rewrite this section alone")
    options = parser.parse_args()
    page = PAGE.read_text(encoding="utf-8") if options.only else opening()
    for name in [options.only] if options.only else SECTIONS:
        page = with_section(page, measured(name, options.folder))
    PAGE.write_text(page.rstrip() + "\n", encoding="utf-8")
