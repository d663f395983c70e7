"""The record of what was copied to a folder. docs/install.md gives its format."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from mlia_svm.writing import write_whole

RECORD = ".mlia-svm.json"
FORMAT = 1
# The `sources_digest` of each chapter in every edition whose record had no "sources".
EARLY_EDITIONS = Path(__file__).with_name("early_editions.json")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def sources_digest(content: bytes) -> str | None:
    """A digest of a notebook that running and saving leave alone. None for any other file."""
    try:
        cells = [
            (cell["cell_type"], "".join(cell["source"]), cell.get("attachments") or {})
            for cell in json.loads(content)["cells"]
        ]
    except (ValueError, LookupError, TypeError):
        return None
    # Shift+Enter on the last cell adds an empty one.
    filled = [cell for cell in cells if cell[1].strip() or cell[2]]
    return digest(json.dumps(filled, sort_keys=True).encode())


@dataclass
class Record:
    """Each file's digests when it was copied."""

    sha256: dict[str, str] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)

    def note(self, name: str, edition: bytes) -> None:
        self.sha256[name] = digest(edition)
        if sources := sources_digest(edition):
            self.sources[name] = sources

    def sources_copied(self, name: str) -> list[str]:
        """What `sources_digest` may have been for this file when it was copied."""
        if name in self.sources:
            return [self.sources[name]]
        if name in self.sha256:
            return json.loads(EARLY_EDITIONS.read_bytes()).get(name, [])
        return []


def read_record(folder: Path) -> Record:
    """With no usable record, nothing is known."""
    try:
        stored = json.loads((folder / RECORD).read_bytes())
    except (OSError, ValueError):
        return Record()
    match stored:
        case {"format": version, "sha256": dict(digests)} if version == FORMAT:
            sources = stored.get("sources")
            return Record(digests, sources if isinstance(sources, dict) else {})
    return Record()


def write_record(folder: Path, record: Record) -> None:
    stored = {"format": FORMAT, "sha256": record.sha256}
    if record.sources:
        stored["sources"] = record.sources
    text = json.dumps(stored, indent=1, sort_keys=True)
    write_whole(folder / RECORD, f"{text}\n".encode())
