"""What the plugin did during a block."""

import contextlib
import types
from collections import Counter

import tensorflow_directml


@contextlib.contextmanager
def counting():
    """Yields an object that afterwards has the fields of `stats()`, for the block alone."""
    work, before = types.SimpleNamespace(), tensorflow_directml.stats()
    yield work
    after = tensorflow_directml.stats()
    for name in vars(after).keys() - {"fallbacks"}:
        setattr(work, name, getattr(after, name) - getattr(before, name))
    work.fallbacks = dict(Counter(after.fallbacks) - Counter(before.fallbacks))
