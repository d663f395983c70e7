"""Keep compiled code on disk, where that is possible.

Numba's own cache watches only a function's own file. It also raises if it cannot write,
or if one of its files is damaged. With this one, each of those costs a compilation.
"""

import hashlib
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.misc.appdirs import AppDirs

from mlia_svm.fast.compiled.sources import ROOT, source_digest
from mlia_svm.writing import write_whole

SEAL_BYTES = hashlib.sha256().digest_size


def cache_folders() -> list[Path]:
    """Code is read from the first that has it, and written to the first that takes it."""
    install = f"mlia_svm_{hashlib.sha256(bytes(ROOT)).hexdigest()[:16]}"
    if chosen := numba.config.CACHE_DIR:  # type: ignore[attr-defined]
        return [Path(chosen, install)]
    own = Path(__file__).parents[1] / "__pycache__"
    home = Path(AppDirs("numba", appauthor=False).user_cache_dir, install)
    return [own, home] if home.is_absolute() else [own]  # an unknown home stays as ~


class DiskCache(NullCache):
    """One file for each signature of a function: a seal, and then the pickled code.

    The seal is a digest of the sources and the code, so a stale or damaged file breaks it.
    """

    def __init__(self, function: Any) -> None:
        self.function, self.sources = function, source_digest(function.__module__)
        self.folders = cache_folders() if self.sources else []

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        name = self._file_name(sig, target_context.codegen())
        for folder in self.folders:
            try:
                content = (folder / name).read_bytes()
            except OSError:
                continue
            seal, code = content[:SEAL_BYTES], content[SEAL_BYTES:]
            if seal == self._seal(name, code):
                stored_sig, parts = pickle.loads(code)
                if stored_sig == sig:  # two types may print alike
                    return CompileResult._rebuild(target_context, *parts)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # addresses, valid in this process only
            return
        name, code = self._file_name(sig, cres.codegen), dumps((sig, cres._reduce()))
        for folder in self.folders:
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                (folder / name).unlink(missing_ok=True)  # it may be unreadable
                write_whole(folder / name, self._seal(name, code) + code)
                return

    def _seal(self, name: str, code: bytes) -> bytes:
        line = self.function.__code__.co_firstlineno
        return hashlib.sha256(
            f"{self.sources!r} {name} {line}".encode() + code
        ).digest()

    def _file_name(self, sig: Any, codegen: Any) -> str:
        function = self.function
        captured = [cell.cell_contents for cell in function.__closure__ or ()]
        toolchain = sys.version, numba.__version__, codegen.magic_tuple()
        key = function.__module__, function.__qualname__, sig, toolchain
        variant = hashlib.sha256(repr(key).encode() + dumps(captured)).hexdigest()
        return f"{function.__name__}-{variant[:16]}.nbc"
