"""A session's `partial_run` is fed bit by bit, so no op may wait for more than it needs."""

from __future__ import annotations

import functools
import importlib
from types import ModuleType
from typing import Any

from ... import _native


def apply(tf: ModuleType) -> None:
    session = importlib.import_module("tensorflow.python.client.session").BaseSession
    set_up, announce = session.partial_run_setup, _native.library().tfdml_set_up_partial_run

    @functools.wraps(set_up)
    def partial_run_setup(*arguments: Any, **options: Any) -> Any:
        announce(True)
        try:
            return set_up(*arguments, **options)
        finally:
            announce(False)

    session.partial_run_setup = partial_run_setup
