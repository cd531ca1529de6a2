"""Runs compat/ once TensorFlow or a Keras has been imported.

tensorflow_directml.pth imports this module as Python starts, so it imports nothing but sys.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

_CONTEXT = "tensorflow.python.eager.context"
_WATCHED = frozenset({"tensorflow", "keras", "tf_keras", _CONTEXT})
_loading: list[str] = []
_attempted: set[str] = set()


class _Loader:
    """Stands in for a watched package's loader until the package starts to run."""

    def __init__(self, spec: "ModuleSpec") -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> "Any":
        return getattr(object.__getattribute__(self, "_loader"), name)

    def exec_module(self, module: "ModuleType") -> None:
        name = self._spec.name
        module.__loader__ = self._spec.loader = self._loader
        if name == _CONTEXT:
            self._loader.exec_module(module)
            return _before_plugins(module)
        if name == "tensorflow":
            _before_tensorflow()
        _attempted.add(name)
        _loading.append(name)
        imported = False
        try:
            self._loader.exec_module(module)
            imported = True
        finally:
            _loading.remove(name)
            # These packages import one another, and none is whole until the outermost is.
            if not _loading and "tensorflow" in _attempted:
                _after_import(imported)


class _Finder:
    def __init__(self) -> None:
        self._searching: set[str] = set()

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name not in _WATCHED or name in self._searching:
            return None
        self._searching.add(name)  # Another package's hook may ask every finder too.
        try:
            for finder in sys.meta_path:
                spec = (
                    finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
                )
                if spec is not None:
                    if hasattr(spec.loader, "exec_module"):
                        spec.loader = _Loader(spec)  # type: ignore[assignment]
                    return spec
            return None
        finally:
            self._searching.discard(name)


def _before_tensorflow() -> None:
    try:
        from .compat.importing import conda_zstd, local_symbols

        conda_zstd.apply_before_import()
        local_symbols.apply_before_import()
    except Exception as error:
        _warn(error)


def _before_plugins(context: "ModuleType") -> None:
    try:
        from .compat.importing import lazy_listing

        lazy_listing.apply_during_import(context)
    except Exception as error:
        _warn(error)


def _after_import(imported: bool) -> None:
    try:
        from .compat import apply_shims, version_check

        # A mismatch is most worth naming when it has just made the import fail.
        version_check.report(uses_tf_keras="tf_keras" in _attempted)
        if imported:
            apply_shims()
    except Exception as error:
        _warn(error)


def _warn(error: Exception) -> None:
    """The user's import must not fail on our account."""
    from ._log import warn_once

    warn_once(f"could not adapt TensorFlow and Keras to the GPU: {error}")


sys.meta_path.insert(0, _Finder())
