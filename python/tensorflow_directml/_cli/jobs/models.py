"""Reads a model's graph, and finds the ops that would run on the host."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..outcome import CommandError
from . import import_tensorflow, keras_files
from .kernels import Kernels


def check(kind: str, path: str) -> Iterator[dict[str, Any]]:
    tf = import_tensorflow()
    skipped: list[str] = []
    if kind == "saved_model":
        nodes = _saved_model_nodes(Path(path))
    elif kind == "frozen_graph":
        graph = _parse(tf.compat.v1.GraphDef(), Path(path), "frozen graph")
        if not graph.node or not all(node.op for node in graph.node):
            raise CommandError("it holds no TensorFlow graph")
        nodes = _with_callees(graph.node, graph.library)
    else:
        graph, skipped = keras_files.trace(tf, kind, Path(path))
        nodes = _with_callees(graph.node, graph.library)

    kernels = Kernels(tf)
    host: Counter[tuple[str, tuple[str, ...]]] = Counter()
    unknown = set()
    for node in nodes:
        where = kernels.where(node)
        # TensorFlow keeps int32 on the host, as most are shapes, so that costs no copy.
        if where == "host" and not kernels.works_on_int32(node):
            host[node.op, kernels.dtypes_of(node)] += 1
        elif where is None:
            unknown.add(node.op)
    yield {
        "nodes": len(nodes),
        "host": [
            {"name": name, "dtypes": dtypes, "count": count}
            for (name, dtypes), count in sorted(host.items())
        ],
        "unknown_ops": sorted(unknown),
        "skipped_layers": skipped,
    }


def _parse(message: Any, path: Path, what: str) -> Any:
    from google.protobuf.message import DecodeError

    try:
        message.ParseFromString(path.read_bytes())
    except (DecodeError, UnicodeDecodeError):
        raise CommandError(f"{path.name} is damaged, or not a {what}") from None
    return message


def _saved_model_nodes(path: Path) -> list[Any]:
    """What its signatures and functions compute, without the ops that save and restore it."""
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    graphs = _parse(SavedModel(), path, "SavedModel").meta_graphs
    if not graphs:
        raise CommandError(f"{path.name} holds no graph")
    nodes = []
    for meta in graphs:
        graph, functions = meta.graph_def, meta.object_graph_def.concrete_functions
        outputs = [
            name
            for key, signature in meta.signature_def.items()
            if not key.startswith("__saved_model_")
            for output in signature.outputs.values()
            for name in _tensor_names(output)
        ]
        roots = _ancestors(graph.node, outputs) if outputs or functions else graph.node
        nodes += _with_callees(roots, graph.library, functions)
    return nodes


def _tensor_names(info: Any) -> list[str]:
    parts = [name for part in info.composite_tensor.components for name in _tensor_names(part)]
    return [info.name, info.coo_sparse.values_tensor_name, *parts]


def _ancestors(nodes: Iterable[Any], tensors: list[str]) -> list[Any]:
    unvisited, found = {node.name: node for node in nodes}, []
    while tensors:
        if node := unvisited.pop(tensors.pop().lstrip("^").partition(":")[0], None):
            found.append(node)
            tensors.extend(node.input)
    return found


def _with_callees(roots: Iterable[Any], library: Any, called: Iterable[str] = ()) -> list[Any]:
    """The nodes, and those of the functions that they call, each function once."""
    functions = {function.signature.name: function for function in library.function}
    unvisited, pending, found = dict(functions), list(roots), []

    def visit(names: Iterable[str]) -> None:
        for name in names:
            if function := unvisited.pop(name, None):
                pending.extend(function.node_def)

    visit(called)
    while pending:
        node = pending.pop()
        if node.op not in functions:
            found.append(node)
        visit([node.op])
        for value in node.attr.values():
            visit(function.name for function in (value.func, *value.list.func))
    return found
