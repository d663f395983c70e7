"""The arguments of `mlia-svm sheet`."""

import argparse
from pathlib import Path

# Written out, as `--help` must work without the extra that the sheets need.
TOPICS = "step,clipping,bias,gap,pegasos"


def add_sheet_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Each run makes a new folder in DIR: set-1, then set-2, and so on."
    add = parser.add_argument
    add("folder", metavar="DIR", type=Path)
    add("--topics", metavar="A,B", default=TOPICS, help="default: %(default)s")
    add("--count", metavar="N", type=int, default=1, help="problems for each topic")
    add(
        "--seed",
        metavar="N",
        type=int,
        help="decides the numbers, so whoever guesses it has the solutions; default: a fresh one",
    )
    add(
        "--students",
        metavar="FILE",
        type=Path,
        help="a sheet for each id or name in this UTF-8 file, one a line",
    )
    add(
        "--column",
        metavar="HEADING",
        action="append",
        default=[],
        help="if FILE has several columns, the one to use; repeat it to join two",
    )


def run_sheet(args: argparse.Namespace) -> None:
    from mlia_svm.course.sheets import read_students, write_sheets

    if args.column and not args.students:
        raise ValueError("--column needs --students")
    students = read_students(args.students, args.column) if args.students else []
    topics = args.topics.lower().replace(",", " ").split()
    write_sheets(args.folder, args.seed, topics, args.count, students)
