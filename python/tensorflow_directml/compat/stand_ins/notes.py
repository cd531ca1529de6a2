"""What is noted as a graph is traced."""

from __future__ import annotations

import functools
import importlib
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Callable

import tensorflow as tf

#: The graphs that have stand-ins.
graphs: weakref.WeakSet[Any] = weakref.WeakSet()


@dataclass
class Gradient:
    given: Sequence[Any]  #: For each of the op's outputs.
    found: Sequence[Any]  #: For each of its inputs.
    stateful_ops: list[str]  #: That it has added to the graph.


@dataclass
class Part:
    """An op, and the numbers of those inputs and outputs that its stand-in has."""

    op: Any
    inputs: list[int]
    outputs: list[int]
    gradients: list[Gradient] = field(default_factory=list)
    #: The functions that it has called. Taking a gradient changes that.
    callees: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.callees.add(callee_of(self.op.node_def))


@dataclass
class StandIn:
    parts: list[Part]
    #: Takes each part's inputs, and whether a gradient follows, and gives each part's outputs. It
    #: gets a variable's value for its handle, and a stacked tensor for a list.
    compute: Callable[[list[list[Any]], bool], list[list[Any]]]


def callee_of(node: Any) -> str:
    return next((node.attr[name].func.name for name in ("body", "f") if name in node.attr), "")


def in_graph(graph: Any) -> list[StandIn]:
    """The graph's own list, to be added to."""
    if graph not in graphs:
        graph._tfdml_stand_ins = []
        graphs.add(graph)
    stand_ins: list[StandIn] = graph._tfdml_stand_ins
    return stand_ins


def _watched(op: Any, given: Sequence[Any], take_gradient: Callable[[], Any]) -> Any:
    graph = op.graph
    stand_ins = in_graph(graph) if graph in graphs else []
    part = next((part for each in stand_ins for part in each.parts if part.op is op), None)
    if part is None or tf.executing_eagerly() or graph is not tf.compat.v1.get_default_graph():
        return take_gradient()
    count = len(graph.get_operations())
    found = take_gradient()
    added = [each.name for each in graph.get_operations()[count:] if each.op_def.is_stateful]
    # `tf.gradients` gives zeros for an output that has none.
    given = [None if tf.is_tensor(each) and each.op.type == "ZerosLike" else each for each in given]
    part.gradients.append(Gradient(given, list(found), added))
    part.callees.add(callee_of(op.node_def))
    return found


@functools.cache
def watch_gradients() -> None:
    ops: Any = importlib.import_module("tensorflow.python.framework.ops")
    functions = importlib.import_module(
        "tensorflow.python.eager.polymorphic_function.concrete_function"
    )._DelayedRewriteGradientFunctions
    of_call = functions._rewrite_forward_and_call_backward
    entries = [ops._gradient_registry._registry[name] for name in ("While", "StatelessWhile")]
    of_loop = entries[0]["type"]

    @functools.wraps(of_loop)
    def loop_gradient(op: Any, *given: Any) -> Any:
        # A tape's op is a mock, but its outputs are real.
        return _watched(op.outputs[0].op, given, lambda: of_loop(op, *given))

    @functools.wraps(of_call)
    def call_gradient(self: Any, op: Any, *given: Any) -> Any:
        return _watched(op, given, lambda: of_call(self, op, *given))

    functions._rewrite_forward_and_call_backward = call_gradient
    for entry in entries:
        entry["type"] = loop_gradient
