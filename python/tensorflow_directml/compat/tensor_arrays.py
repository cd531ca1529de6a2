"""Every TensorFlow: a version 1 TensorArray asks to be on the device of what is written to it.

Here such an array lives on the CPU, so it would draw a recurrent layer's products there. Only
before placement can that request be told from the program's own `tf.device`.
"""

from __future__ import annotations

import functools
import importlib
import weakref
from types import ModuleType
from typing import Any

from .internals import require


def apply(tf: ModuleType) -> None:
    session = importlib.import_module("tensorflow.python.client.session").BaseSession
    require(tf.Operation, "_clear_attr")
    extend = session._extend_graph
    versions: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()

    @functools.wraps(extend)
    def _extend_graph(self: Any) -> None:
        graph = self.graph
        seen = versions.get(graph, 0)
        if seen != graph.version:
            versions[graph] = graph.version
            for op in graph.get_operations():
                if op._id > seen and _is_of_an_array(op) and "_class" in op.node_def.attr:
                    op._clear_attr("_class")
        extend(self)

    session._extend_graph = _extend_graph


def _is_of_an_array(op: Any) -> bool:
    while op.type == "Enter" and op.outputs[0].dtype.name == "resource":
        op = op.inputs[0].op
    return bool(op.type.startswith("TensorArray"))
