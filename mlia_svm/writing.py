"""Replace a file in one step, so that an interrupted write leaves the old one whole."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

DRAFT = f".{'[0-9a-f]' * 16}.part"


def write_whole(path: Path, content: bytes) -> None:
    """Put `content` at `path`. A link there is replaced, not followed."""
    # Not from tempfile, whose files only their owner may read.
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):  # there may be no old file, or no modes on this disk
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise type(error)(f"cannot write {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def remove_drafts(folder: Path) -> None:
    """Clear away what `write_whole` left in this folder when its process was killed."""
    for path in folder.glob(DRAFT):
        if not path.is_symlink():
            with suppress(OSError):
                path.unlink()
