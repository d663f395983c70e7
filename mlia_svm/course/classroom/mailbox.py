"""A private folder through which the grader and a submission's kernel talk.

Cells would not do: a submission can change what they print, and the student reads them.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

FOLDER_VARIABLE = "MLIA_SVM_MAILBOX"
MAGIC = "run_check"


@dataclass
class Check:
    """A check cell to run, and the right code for earlier tasks that failed."""

    source: str
    seed: int
    checked: list[str] = field(default_factory=list)  # the functions that it judges
    helpers: list[str] = field(default_factory=list)  # the functions to stand in for
    model_code: str = ""


class Mailbox:
    def __init__(self, folder: Path) -> None:
        self._check, self._passed = folder / "check.json", folder / "passed"
        self._flags = folder / "flags"

    def post(self, check: Check) -> None:
        self._passed.unlink(missing_ok=True)
        self._check.write_text(json.dumps(asdict(check)), "utf-8")

    def collect(self) -> Check:
        check = Check(**json.loads(self._check.read_text("utf-8")))
        self._check.unlink()
        return check

    def confirm_pass(self) -> None:
        self._passed.touch()

    @property
    def passed(self) -> bool:
        return self._passed.exists()

    def flag(self, reason: str) -> None:
        with self._flags.open("a", encoding="utf-8") as file:
            print(json.dumps(reason), file=file)

    @property
    def flags(self) -> list[str]:
        text = self._flags.read_text("utf-8") if self._flags.exists() else ""
        return list(dict.fromkeys(map(json.loads, text.splitlines())))
