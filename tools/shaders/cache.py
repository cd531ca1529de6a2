"""Compiled shaders, kept by the hash of all that decides them and shared between checkouts."""

import hashlib
import os
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from tools.shaders.targets import Hlsl, Spirv
from tools.shaders.variant import Variant, imported_text

MOST_ENTRIES = 20_000


def folder() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return Path(home or os.path.expanduser("~/.cache")) / "tensorflow-directml" / "shaders"


def entry(*parts: str) -> Path:
    return folder() / hashlib.sha256("\0".join(parts).encode()).hexdigest()


def load(path: Path) -> "bytes | None":
    with suppress(OSError):
        os.utime(path)
        return path.read_bytes()
    return None


def store(path: Path, code: bytes) -> None:
    # A home folder that cannot be written only costs time.
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(code)
        os.replace(file.name, path)


def trim() -> None:
    with suppress(OSError):
        for path in sorted(folder().iterdir(), key=os.path.getmtime)[:-MOST_ENTRIES]:
            path.unlink()


def compile_variants(variants: Sequence[Variant], target: "Spirv | Hlsl") -> list[bytes]:
    """Each variant's code, compiling those that the cache lacks."""
    slang = version("slangpy")
    paths = [
        entry(slang, *target.recipe(each), each.source, imported_text(each.source))
        for each in variants
    ]
    code = {path: found for path in paths if (found := load(path))}
    missing = {path: variant for path, variant in zip(paths, variants) if path not in code}
    if missing:
        print(f"Compiling {len(missing)} shaders", flush=True)
        workers = min(os.cpu_count() or 1, 16, len(missing))
        with ProcessPoolExecutor(workers) as pool:
            for path, result in zip(missing, pool.map(target.compile, missing.values())):
                code[path] = result
                store(path, result)
        trim()
    return [code[path] for path in paths]
