"""Copy the book to a reader's folder, and never overwrite the reader's work."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePosixPath

from mlia_svm import book
from mlia_svm.cli.record import (
    Record,
    digest,
    read_record,
    sources_digest,
    write_record,
)
from mlia_svm.writing import remove_drafts, write_whole

# Beside notebooks/, so that a chapter's links to the manual still work from there.
SAVED_RUNS = "saved-runs"


def copy_book(folder: Path) -> None:
    """Give the reader the book's edition of every file, and print what was not simply copied."""
    _make_folder(folder)
    if folder.samefile(book.book_folder()):
        print(f"{folder} is the book's source, so nothing was copied.")
        return
    files, counts = book.readers_files(), Counter[str]()
    with readers_copy(folder) as copy:
        for part in {os.path.dirname(name) for name in files}:
            if not copy.link_to(part):
                remove_drafts(folder / part)
        for name, source in files.items():
            counts[copy.deliver(name, source.read_bytes())] += 1
    print(f"The book is in {folder}. Files: {summary(counts)}.")


def summary(outcomes: Counter[str]) -> str:
    return ", ".join(f"{number} {outcome}" for outcome, number in outcomes.items())


@contextmanager
def readers_copy(folder: Path) -> Iterator["ReadersCopy"]:
    """A folder to deliver files to. Its record is saved however the block ends."""
    _make_folder(folder)
    copy = ReadersCopy(folder, read_record(folder))
    write_record(folder, copy.record)  # fails early if the folder cannot be written
    remove_drafts(folder)
    try:
        yield copy
    finally:
        # If we are killed before this, the next run sees that the new files match the book.
        write_record(folder, copy.record)


@dataclass
class ReadersCopy:
    """A reader's folder. A name is a path within it."""

    folder: Path
    record: Record

    def deliver(self, name: str, edition: bytes) -> str:
        """Put the edition at `name` or, if the file there must stay, beside it."""
        reason = self._reason_to_keep(name, edition)
        if reason is None:
            return self._put(name, edition)
        if self._has_had(name, edition) or self.link_to(os.path.dirname(name)):
            print(f"Kept {name}: {reason}.")
        else:
            beside = self._put_beside(name, edition)
            print(f"Kept {name}: {reason}, and the book has a new edition: {beside}")
        return "kept"

    def link_to(self, name: str) -> str | None:
        """The symbolic link, if any, that writing to `name` would go through."""
        path = PurePosixPath(name)
        parts = [path, *path.parents][:-1]
        return next((str(p) for p in parts if (self.folder / p).is_symlink()), None)

    def _put(self, name: str, edition: bytes) -> str:
        target = self.folder / name
        if target.exists() and self._has_had(name, edition):
            outcome = "up to date"
        else:
            outcome = "updated" if target.exists() else "copied"
            if target.exists() and not self._is_as_copied(name):
                self._move_to_saved_runs(name)
            _make_folder(target.parent)
            write_whole(target, edition)
        self.record.note(name, edition)
        return outcome

    def _put_beside(self, name: str, edition: bytes) -> str:
        """The reader may work in that file too, so it is looked after like any other."""
        for number in count(1):
            beside = _numbered(name, "-new", number)
            if self._reason_to_keep(beside, edition) is None:
                self._put(beside, edition)
                break
            if self._has_had(beside, edition):
                break
        return beside

    def _move_to_saved_runs(self, name: str) -> None:
        """Outputs can be work too: a long run, or a playground's points."""
        first = f"{SAVED_RUNS}/{os.path.basename(name)}"
        names = (_numbered(first, "", number) for number in count(1))
        free = next(each for each in names if not os.path.lexists(self.folder / each))
        _make_folder(self.folder / SAVED_RUNS)
        shutil.move(self.folder / name, self.folder / free)
        print(f"Updating {name}, which you had only run. Your copy is now {free}")

    def _reason_to_keep(self, name: str, edition: bytes) -> str | None:
        if link := self.link_to(name):
            return f"{link} is a symbolic link"
        target = self.folder / name
        if not target.exists():
            return None
        if not target.is_file():
            return "it is not an ordinary file"
        content = target.read_bytes()
        if content == edition or self._is_as_copied(name):
            return None
        ours = [sources_digest(edition), *self.record.sources_copied(name)]
        if _has_sources(content, ours):
            return None if self._has_had(name, edition) else self._reason_not_to_move()
        if name not in self.record.sha256:
            return "there is no record of copying it"
        return "you have changed it"

    def _reason_not_to_move(self) -> str | None:
        runs = self.folder / SAVED_RUNS
        if runs.is_symlink() or runs.is_file():
            return f"{SAVED_RUNS} is not an ordinary folder"
        return None

    def _is_as_copied(self, name: str) -> bool:
        return digest((self.folder / name).read_bytes()) == self.record.sha256.get(name)

    def _has_had(self, name: str, edition: bytes) -> bool:
        """Whether the file is this edition, or began as it."""
        if self.record.sha256.get(name) == digest(edition):
            return True
        if not (self.folder / name).is_file() or self._is_as_copied(name):
            return False
        content = (self.folder / name).read_bytes()
        return content == edition or _has_sources(content, [sources_digest(edition)])


def _has_sources(content: bytes, digests: Sequence[str | None]) -> bool:
    sources = sources_digest(content)
    return sources is not None and sources in digests


def _numbered(name: str, tag: str, number: int) -> str:
    """a.md with the tag -new is a-new.md, then a-new-2.md, and so on."""
    path = PurePosixPath(name)
    return str(path.with_stem(path.stem + tag + (f"-{number}" if number > 1 else "")))


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError as error:
        raise NotADirectoryError(f"{error.filename} is not a folder") from error
    except OSError as error:
        raise OSError(f"cannot create {folder}: {error.strerror}") from error
