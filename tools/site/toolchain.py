"""Find Quarto and KaTeX, installing them from conda-forge where that is possible."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tools.site import BuildError

PACKAGES = "quarto=1.9", "katex=0.16"  # Quarto brings Pandoc and Typst
PREFIX = Path(__file__).parents[2] / "build" / "quarto"
DEBIAN_KATEX = Path("/usr/share/javascript/katex")


@dataclass(frozen=True)
class Toolchain:
    command: tuple[str, ...]
    katex: Path

    def quarto(self, *arguments: str, cwd: Path) -> str:
        """Run Quarto, and return what it said."""
        return _run([*self.command, *arguments], cwd)

    def reveal(self) -> Path:
        """The folder of the reveal.js that comes with Quarto."""
        share = _run([*self.command, "--paths"]).splitlines()[-1]
        return Path(share) / "formats/revealjs/reveal"


def find_toolchain(install: bool = False) -> Toolchain:
    """Prefer the pinned versions. With no conda, take what the system has."""
    if conda := _first_on_path("micromamba", "mamba", "conda"):
        # The stamp is written last, so a broken or outdated install is made again.
        stamp = PREFIX / " ".join(PACKAGES)
        if not stamp.exists():
            if not install:
                raise BuildError("Quarto is not installed: run `make site` once")
            print("Installing Quarto and KaTeX from conda-forge", flush=True)
            shutil.rmtree(PREFIX, ignore_errors=True)
            channel = "--override-channels", "-c", "conda-forge"
            _run([conda, "create", "-y", "-p", str(PREFIX), *channel, *PACKAGES])
            stamp.touch()
        # conda's Quarto finds its parts through variables that activation sets.
        command = conda, "run", "-p", str(PREFIX), "quarto"
        return Toolchain(command, PREFIX / "lib/node_modules/katex/dist")
    quarto = _first_on_path("quarto", str(Path(sys.executable).with_name("quarto")))
    if quarto and DEBIAN_KATEX.exists():
        return Toolchain((quarto,), DEBIAN_KATEX)
    raise BuildError(
        "Install micromamba or conda, or else Quarto 1.9 and Debian's libjs-katex."
    )


def find_chromium() -> str:
    if found := _first_on_path("chromium", "chromium-browser", "google-chrome"):
        return found
    raise BuildError("Install Chromium or Chrome: the site is checked in a browser.")


def _first_on_path(*names: str) -> str | None:
    return next(filter(None, map(shutil.which, names)), None)


def _run(command: list[str], cwd: Path | None = None) -> str:
    done = subprocess.run(
        command,
        cwd=cwd,
        env=os.environ | {"NO_COLOR": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise BuildError(done.stdout.strip() or f"{command[0]} failed")
    return done.stdout
