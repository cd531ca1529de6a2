"""Lets shims edit a graph as a session takes it. What the program exports is still its own."""

from __future__ import annotations

import functools
import importlib
import weakref
from typing import Any, Callable

from .internals import require


class Edits:
    """The changes to one graph."""

    def __init__(self, graph: Any) -> None:
        self._graph = weakref.proxy(graph)
        self._originals: dict[str, Any] = {}
        self._functions: set[str] = set()
        self.version = 0

    def set_device(self, op: Any, device: Any) -> None:
        self._keep(op)
        op._set_device(device)

    def set_attribute(self, op: Any, name: str, value: Any) -> None:
        """None removes it."""
        self._keep(op)
        op._clear_attr(name) if value is None else op._set_attr(name, value)

    def find_function(self, name: str) -> Any:
        """A copy of its FunctionDef, or None."""
        if (function := self._graph._get_function(name)) is None:
            return None
        copy = type(function.definition)()
        copy.CopyFrom(function.definition)
        return copy

    def add_function(self, definition: Any) -> None:
        functions = importlib.import_module("tensorflow.python.framework.function")
        self._functions.add(definition.signature.name)
        functions._from_definition(definition).add_to_graph(self._graph)

    def undo_in(self, graph_def: Any) -> None:
        for node in graph_def.node if self._originals else ():
            if (original := self._originals.get(node.name)) is None:
                continue
            node.device = original.device
            for name, value in original.attr.items():
                node.attr[name].CopyFrom(value)
        functions = graph_def.library.function
        for index in reversed(range(len(functions))):
            if functions[index].signature.name in self._functions:
                del functions[index]

    def _keep(self, op: Any) -> None:
        if op.name not in self._originals:
            self._originals[op.name] = type(op.node_def)()
            self._originals[op.name].CopyFrom(op.node_def)


Editor = Callable[[Any, Edits], None]
_editors: list[Editor] = []


def edit_with(editor: Editor) -> None:
    """Has `editor` called with each op, once, before a session that has a GPU sees it."""
    if not _editors:
        _install()
    _editors.append(editor)


def _install() -> None:
    session = importlib.import_module("tensorflow.python.client.session").BaseSession
    ops = importlib.import_module("tensorflow.python.framework.ops")
    require(ops.Operation, "_set_device", "_set_attr", "_clear_attr")
    extend, serialise = session._extend_graph, ops.Graph._as_graph_def

    @functools.wraps(extend)
    def _extend_graph(self: Any) -> None:
        graph = self.graph
        if not hasattr(graph, "_tfdml_edits"):
            graph._tfdml_edits = Edits(graph)
        edits = graph._tfdml_edits
        if edits.version != graph.version and _has_gpu(self):
            seen, edits.version = edits.version, graph.version
            for op in graph.get_operations():
                for editor in _editors if op._id > seen else ():
                    editor(op, edits)
        extend(self)

    @functools.wraps(serialise)
    def _as_graph_def(self: Any, *arguments: Any, **options: Any) -> Any:
        result = serialise(self, *arguments, **options)
        if edits := getattr(self, "_tfdml_edits", None):
            edits.undo_in(result[0])
        return result

    session._extend_graph, ops.Graph._as_graph_def = _extend_graph, _as_graph_def


def _has_gpu(session: Any) -> bool:
    if "_tfdml_has_gpu" not in vars(session):
        session._tfdml_has_gpu = any(each.device_type == "GPU" for each in session.list_devices())
    return bool(session._tfdml_has_gpu)
