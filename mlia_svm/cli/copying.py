"""Copy the book to a reader's folder, and never overwrite the reader's work."""

from collections import Counter
from pathlib import Path

from mlia_svm import book
from mlia_svm.cli.record import digest, read_record, write_record
from mlia_svm.writing import write_whole


def copy_book(folder: Path) -> None:
    """Add missing files, update those that the reader has not changed, and print the rest."""
    _make_folder(folder)
    if folder.samefile(book.book_folder()):
        print(f"{folder} is the book's source, so nothing was copied.")
        return
    digests = read_record(folder)
    write_record(folder, digests)  # fails early if the folder cannot be written
    counts = Counter[str]()
    for name, source in book.readers_files().items():
        edition, target = source.read_bytes(), folder / name
        if reason := _reason_to_keep(folder, name, edition, digests.get(name)):
            print(f"Kept {name}: {reason}.")
            counts["kept"] += 1
            continue
        if target.exists() and target.read_bytes() == edition:
            counts["up to date"] += 1
        else:
            counts["updated" if target.exists() else "copied"] += 1
            _make_folder(target.parent)
            write_whole(target, edition)
        digests[name] = digest(edition)
    # If we stop before this, the next run sees that the new files match the book.
    write_record(folder, digests)
    if counts["kept"]:
        print(
            "To get the book's edition of a kept file, rename yours and run this again."
        )
    summary = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
    print(f"The book is in {folder}. Files: {summary}.")


def _reason_to_keep(
    folder: Path, name: str, edition: bytes, copied: str | None
) -> str | None:
    """Why the reader's file must stay. `copied` is its digest when we last wrote it."""
    for part in Path(name), *Path(name).parents[:-1]:
        if (folder / part).is_symlink():
            return f"{part.as_posix()} is a symbolic link"
    target = folder / name
    if not target.exists():
        return None
    if not target.is_file():
        return "it is not an ordinary file"
    if digest(target.read_bytes()) in (copied, digest(edition)):
        return None
    if copied is None:
        return "it differs from the book's, and there is no record of copying it"
    if copied != digest(edition):
        return "you have changed it, and the book has a new edition"
    return "you have changed it"


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError as error:
        raise NotADirectoryError(f"{error.filename} is not a folder") from error
    except OSError as error:
        raise OSError(f"cannot create {folder}: {error.strerror}") from error
