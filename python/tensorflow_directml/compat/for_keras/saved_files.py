"""Keras empties a model's file before it reads the weights, which a lost GPU cannot give.

The earlier file is kept aside meanwhile, and put back if that happens.
"""

from __future__ import annotations

import contextlib
import functools
import glob
import importlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, Callable

from ..internals import keras_module

# Each takes a model and a path. No one version has them all.
_WRITERS = {
    "saving.saving_lib": ("save_model", "save_weights_only"),
    "legacy.saving.legacy_h5_format": ("save_model_to_hdf5",),
    "saving.legacy.hdf5_format": ("save_model_to_hdf5",),
    "saving.hdf5_format": ("save_model_to_hdf5",),
    "saving.legacy.save": ("save_weights",),
}


def apply(keras: ModuleType) -> None:
    tf = importlib.import_module("tensorflow")

    def keeping_earlier_files(write: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(write)
        def run(model: Any, filepath: Any, *arguments: Any, **options: Any) -> Any:
            paths = _files_at(filepath) if tf.config.get_visible_devices("GPU") else []
            with contextlib.ExitStack() as stack:
                for path in paths:
                    stack.enter_context(_restored_after(tf.errors.OpError, path))
                return write(model, filepath, *arguments, **options)

        return run

    for module, names in _WRITERS.items():
        with contextlib.suppress(ModuleNotFoundError):
            owner = keras_module(keras, module)
            for name in filter(vars(owner).__contains__, names):
                setattr(owner, name, keeping_earlier_files(getattr(owner, name)))
    if keras.__version__.startswith(("2.10.", "2.11.")):
        keras.Model.save_weights = keeping_earlier_files(keras.Model.save_weights)


def _files_at(filepath: object) -> list[Path]:
    """The file, its shards, or those of a model that was saved as a folder."""
    if not isinstance(filepath, (str, os.PathLike)):
        return []
    path = Path(filepath)
    stem = glob.escape(path.name.partition(".weights.")[0])
    shards = path.parent.glob(f"{stem}_[0-9]*.weights.h5") if path.suffix == ".json" else ()
    parts = (path / name for name in ("config.json", "metadata.json", "model.weights.h5"))
    return list(filter(os.path.isfile, (path, *shards, *parts)))


@contextlib.contextmanager
def _restored_after(error: type[Exception], path: Path) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        try:
            kept = stack.enter_context(tempfile.TemporaryFile(dir=path.parent))
            with path.open("rb") as file:
                shutil.copyfileobj(file, kept)
        except OSError:  # A full disk must not stop a save that would have fitted.
            stack.close()
            kept = None
        try:
            yield
        except error:
            if kept:
                kept.seek(0)
                path.unlink(missing_ok=True)  # Keras may still have it open.
                with path.open("wb") as file:
                    shutil.copyfileobj(kept, file)
            raise
