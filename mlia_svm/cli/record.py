"""The record of what was copied to a folder. docs/install.md gives its format."""

import hashlib
import json
from pathlib import Path

from mlia_svm.writing import write_whole

RECORD = ".mlia-svm.json"
FORMAT = 1


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_record(folder: Path) -> dict[str, str]:
    """Each file's digest when it was copied. With no usable record, nothing is known."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
    except (OSError, ValueError):
        return {}
    match record:
        case {"format": version, "sha256": dict(digests)} if version == FORMAT:
            return digests
    return {}


def write_record(folder: Path, digests: dict[str, str]) -> None:
    text = json.dumps({"format": FORMAT, "sha256": digests}, indent=1, sort_keys=True)
    write_whole(folder / RECORD, f"{text}\n".encode())
