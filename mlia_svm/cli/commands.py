"""Read the command line, run the command, and turn its failure into one line."""

import argparse
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from mlia_svm.cli.copying import copy_book
from mlia_svm.cli.extras import MissingExtra, require
from mlia_svm.cli.figures import export_figures
from mlia_svm.cli.lab import DEFAULT_FOLDER, folder_and_options, open_lab
from mlia_svm.cli.sheet import add_sheet_arguments, run_sheet


def main(argv: Sequence[str] | None = None) -> int:
    """Run `mlia-svm` with these arguments, and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = _parser()
    args, unknown = parser.parse_known_args(words)
    if unknown and words[0] != "lab":
        parser.error(f"unrecognised arguments: {' '.join(unknown)}")
    try:
        _run(args, words[1:])
    except (MissingExtra, OSError, ValueError) as error:
        print(f"mlia-svm: {_describe(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("mlia-svm: interrupted", file=sys.stderr)
        return 130
    return 0


def _run(args: argparse.Namespace, words: list[str]) -> None:
    if args.command == "notebooks":
        copy_book(args.folder)
    elif args.command == "lab":
        require("book")
        # argparse would take the 9000 of `--port 9000` for the folder.
        folder, options = folder_and_options(words)
        copy_book(folder)
        open_lab(folder, options)
    elif args.command == "sheet":
        require("book")
        run_sheet(args)
    elif args.command == "figures":
        require("book")
        export_figures(args.folder, args.chapters, args.format)
    else:
        require("course" if args.command == "course" else "book")
        from mlia_svm.course import classroom

        if args.command == "course":
            classroom.lay_out_course(args.folder, args.seed)
        else:
            classroom.write_student_copies(args.folder)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "mlia-svm", description="A textbook on how support vector machines are trained."
    )
    parser.add_argument(
        "--version", action="version", version=f"%(prog)s {version('mlia-svm')}"
    )
    commands = parser.add_subparsers(dest="command", required=True)

    def add(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=purpose, description=purpose, allow_abbrev=False
        )

    lab = add("lab", "copy the book to DIR, and open it in JupyterLab")
    lab.add_argument(
        "folder", metavar="DIR", nargs="?", help=f"default: {DEFAULT_FOLDER}"
    )
    lab.epilog = "Other options, such as --no-browser or --port=9000, go to JupyterLab."
    notebooks = add("notebooks", "copy the book to DIR, keeping what you have changed")
    assignments = add(
        "assignments", "write the students' copies of the assignments to DIR"
    )
    course = add("course", "lay out an nbgrader course in DIR")
    figures = add("figures", "draw the book's figures into DIR, as vector files")
    figures.add_argument("--chapters", metavar="N", nargs="+", help="default: all")
    figures.add_argument("--format", default="svg", help="svg (the default) or pdf")
    for command in notebooks, assignments, course, figures:
        command.add_argument("folder", metavar="DIR", type=Path)
    course.add_argument(
        "--seed", metavar="N", type=int, help="decides the hidden tests' inputs"
    )
    add_sheet_arguments(add("sheet", "write fresh problem sheets and solutions to DIR"))
    return parser
