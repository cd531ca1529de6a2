"""Tells shims of each ConfigProto that a context, a session or a server will be made from."""

from __future__ import annotations

import functools
import importlib
from types import ModuleType
from typing import Any, Callable


def before_start(tf: ModuleType, action: Callable[[Any], None]) -> None:
    eager: Any = importlib.import_module("tensorflow.python.pywrap_tfe")
    sessions: Any = importlib.import_module("tensorflow.python.client.pywrap_tf_session")
    configure_context, configure_session, start_server = (
        eager.TFE_ContextOptionsSetConfig,
        sessions.TF_NewSessionOptions,
        sessions.TF_NewServer,
    )

    @functools.wraps(configure_context)
    def set_config(options: Any, config: bytes) -> Any:
        action(tf.compat.v1.ConfigProto.FromString(config))
        return configure_context(options, config)

    @functools.wraps(configure_session)
    def new_session_options(target: Any = None, config: Any = None) -> Any:
        action(config or tf.compat.v1.ConfigProto())
        return configure_session(target=target, config=config)

    @functools.wraps(start_server)
    def new_server(definition: bytes) -> Any:
        action(tf.train.ServerDef.FromString(definition).default_session_config)
        return start_server(definition)

    sessions.TF_NewServer = new_server
    eager.TFE_ContextOptionsSetConfig = set_config
    sessions.TF_NewSessionOptions = new_session_options
