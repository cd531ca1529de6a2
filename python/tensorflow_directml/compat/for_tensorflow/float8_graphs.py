"""TensorFlow's MLIR graph optimizer fails on float8_e5m2, and takes every other pass with it.

The casts of a float8 training step would then stay on the CPU. So that one optimizer is turned off
once such a cast is traced.
"""

from __future__ import annotations

import functools
import importlib
from types import ModuleType
from typing import Any

from ..internals import replace, require


def apply(tf: ModuleType) -> None:
    e5m2 = getattr(getattr(tf.dtypes, "experimental", None), "float8_e5m2", None)
    protos: Any = importlib.import_module("tensorflow.core.protobuf.config_pb2")
    rewriter = protos.ConfigProto().graph_options.rewrite_options
    if e5m2 is None or not hasattr(rewriter, "disable_tfg_optimizer"):
        return
    eager: Any = importlib.import_module("tensorflow.python.eager.context")
    kernels: Any = importlib.import_module("tensorflow.python.ops.gen_math_ops")
    require(eager.Context, "function_call_options")
    plain = kernels.cast

    @functools.wraps(plain)
    def cast(x: Any, DstT: Any, *arguments: Any, **options: Any) -> Any:
        if DstT is e5m2 and tf.inside_function():
            context = eager.context()
            context._config = context._config or protos.ConfigProto()
            context._config.graph_options.rewrite_options.disable_tfg_optimizer = True
            context.function_call_options = None
        return plain(x, DstT, *arguments, **options)

    replace(kernels, "cast", cast)
