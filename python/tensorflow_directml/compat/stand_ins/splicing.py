"""Puts stand-ins into a FunctionDef.

Every tensor that one gives takes the place of the op's. The op goes only if nothing then needs it,
so a gradient that was not noted, or one of a higher order, leaves the function as it was.
"""

from __future__ import annotations

import graphlib
import importlib
from collections.abc import Iterator
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from .notes import Part, StandIn, callee_of, graphs, in_graph


class _UnrecognisedError(Exception):
    pass


def put_in(function: Any) -> bool:
    """Whether it has changed the function."""
    if not graphs:
        return False
    callees = {node.name: callee_of(node) for node in function.node_def}
    changed = False
    for stand_in in [each for graph in list(graphs) for each in in_graph(graph)]:
        if all(callees.get(part.op.name) in part.callees for part in stand_in.parts):
            edited = type(function)()
            edited.CopyFrom(function)
            try:
                _Splice(edited, stand_in).apply()
            except (_UnrecognisedError, graphlib.CycleError):
                continue
            function.CopyFrom(edited)
            changed = True
    if changed:
        needed = _needed_nodes(function)
        kept = [node for node in function.node_def if node.name in needed]
        del function.node_def[:]
        function.node_def.extend(kept)
    return changed


class _Splice:
    def __init__(self, function: Any, stand_in: StandIn) -> None:
        self._function, self._stand_in, self._parts = function, stand_in, stand_in.parts
        self._nodes = {node.name: node for node in function.node_def}
        self._first = self._parts[0].op
        if len({len(part.gradients) for part in self._parts}) > 1:
            raise _UnrecognisedError

    def apply(self) -> None:
        taken, replaced = self._boundary()
        specs = [tf.TensorSpec(each.shape, each.dtype) for each in taken]
        traced = tf.function(self._compute, autograph=False).get_concrete_function(*specs)
        results = self._inline(traced.function_def, [self._name_of(each) for each in taken])
        renamed = dict(zip(map(self._name_of, replaced), results))
        for loop in (part.op for part in self._parts if part.op.type.endswith("While")):
            for given, returned in zip(loop.inputs, loop.outputs):
                if given.dtype == tf.resource:  # A loop hands a variable on.
                    renamed[self._name_of(returned)] = self._name_of(given)
        for node in self._function.node_def:
            node.input[:] = [renamed.get(each, each) for each in node.input]
        for key, source in list(self._function.ret.items()):
            self._function.ret[key] = renamed.get(source, source)

        forward = results[: sum(len(part.outputs) for part in self._parts)]
        retired = set()
        for part in self._parts:
            self._retire(part.op.name, forward)
            for name in (name for each in part.gradients for name in each.stateful_ops):
                self._retire(name, [])
                retired.add(name)
            retired.add(part.op.name)
        needed = _needed_nodes(self._function)
        sources = [each for name in needed for each in needed[name]]
        if any(
            each.partition(":")[0] in retired for each in [*sources, *self._function.ret.values()]
        ):
            raise _UnrecognisedError
        edges = {name: list(map(_node_of, inputs)) for name, inputs in needed.items()}
        graphlib.TopologicalSorter(edges).prepare()

    def _gradients(self) -> Iterator[tuple[dict[Any, Any], dict[Any, Any]]]:
        """What each was given and has found, by the part and the place among the stand-in's."""
        for alike in zip(*(part.gradients for part in self._parts)):
            given, found = {}, {}
            for number, (part, each) in enumerate(zip(self._parts, alike)):
                given.update(_present(number, part.outputs, each.given))
                found.update(_present(number, part.inputs, each.found))
            yield given, found

    def _boundary(self) -> tuple[list[Any], list[Any]]:
        """The graph's tensors that the stand-in takes, and those that it replaces."""
        taken = [part.op.inputs[index] for part in self._parts for index in part.inputs]
        replaced = [part.op.outputs[index] for part in self._parts for index in part.outputs]
        for given, found in self._gradients():
            taken += given.values()
            replaced += found.values()
        if not all(isinstance(each, tf.Tensor) for each in taken + replaced):
            raise _UnrecognisedError
        return list(map(_before_listing, taken)), list(map(_after_stacking, replaced))

    def _compute(self, *arguments: Any) -> list[Any]:
        rest = iter(arguments)
        inputs = [
            [_value(next(rest), part, index) for index in part.inputs] for part in self._parts
        ]
        outputs = self._stand_in.compute(inputs, bool(self._parts[0].gradients))
        results = [each for own in outputs for each in own]
        for given, found in self._gradients():
            results += tf.gradients(
                [outputs[number][place] for number, place in given],
                [inputs[number][place] for number, place in found],
                [next(rest) for _ in given],
                unconnected_gradients=tf.UnconnectedGradients.ZERO,
            )
        return results

    def _inline(self, helper: Any, arguments: list[str]) -> list[str]:
        """Gives the names of its results."""
        prefix = f"{self._first.name}/stand_in/"
        given = dict(zip((each.name for each in helper.signature.input_arg), arguments))
        # A variable is read after all that the op would have waited for.
        waits = [each for part in self._parts for each in self._waits(part.op.name)]

        def renamed(source: str) -> str:
            mark = "^" * source.startswith("^")
            return given.get(source) or f"{mark}{prefix}{source.removeprefix(mark)}"

        for original in helper.node_def:
            node = self._function.node_def.add()
            node.CopyFrom(original)
            node.name, node.device = prefix + node.name, self._nodes[self._first.name].device
            node.input[:] = [*map(renamed, original.input), *waits * (node.op == "ReadVariableOp")]
            node.attr.pop("_class", None)
        return [renamed(helper.ret[each.name]) for each in helper.signature.output_arg]

    def _waits(self, name: str) -> list[str]:
        if name not in self._nodes:
            raise _UnrecognisedError
        return [each for each in self._nodes[name].input if each.startswith("^")]

    def _retire(self, name: str, successors: list[str]) -> None:
        """Leaves a NoOp, for whatever was to wait for it."""
        waits, node = self._waits(name), self._nodes[name]
        node.op = "NoOp"
        node.input[:] = [*waits, *(f"^{_node_of(each)}" for each in successors)]
        node.ClearField("attr")
        node.ClearField("experimental_type")

    def _name_of(self, tensor: Any) -> str:
        for argument, each in zip(self._function.signature.input_arg, self._first.graph.inputs):
            if each is tensor:
                return str(argument.name)
        op, index = tensor.op, tensor.value_index
        node = self._nodes.get(op.name)
        if node is None or node.op != op.type or op.graph is not self._first.graph:
            raise _UnrecognisedError
        for output in op.op_def.output_arg:
            count = 1
            if output.number_attr:
                count = op.get_attr(output.number_attr)
            elif output.type_list_attr:
                count = len(op.get_attr(output.type_list_attr))
            if index < count:
                return f"{op.name}:{output.name}:{index}"
            index -= count
        raise _UnrecognisedError


def _present(number: int, indices: list[int], tensors: Any) -> dict[tuple[int, int], Any]:
    picked = enumerate(tensors[index] for index in indices)
    return {(number, place): each for place, each in picked if each is not None}


def _before_listing(tensor: Any) -> Any:
    if tensor.dtype != tf.variant:
        return tensor
    if tensor.op.type != "TensorListFromTensor":
        raise _UnrecognisedError
    return tensor.op.inputs[0]


def _after_stacking(tensor: Any) -> Any:
    if tensor.dtype != tf.variant:
        return tensor
    stacks = [op for op in tensor.consumers() if op.type == "TensorListStack"]
    if len(stacks) != 1:
        raise _UnrecognisedError
    return stacks[0].outputs[0]


def _value(argument: Any, part: Part, index: int) -> Any:
    if argument.dtype != tf.resource:
        return argument
    handles = importlib.import_module("tensorflow.python.ops.handle_data_util")
    [content] = handles.get_resource_handle_data(part.op.inputs[index]).shape_and_type
    value = tf.raw_ops.ReadVariableOp(resource=argument, dtype=content.dtype)
    value.set_shape(tf.TensorShape(content.shape))
    return value


def _node_of(source: str) -> str:
    return source.removeprefix("^").partition(":")[0]


def _needed_nodes(function: Any) -> dict[str, list[str]]:
    """With the inputs of each."""
    nodes = {node.name: node for node in function.node_def}
    wanted = [*function.ret.values(), *function.control_ret.values()]
    for name, node in nodes.items():
        definition = op_def_registry.get(node.op)
        if definition is None or definition.is_stateful:
            wanted.append(name)
    needed: dict[str, list[str]] = {}
    while wanted:
        name = _node_of(wanted.pop())
        if name in nodes and name not in needed:
            needed[name] = list(nodes[name].input)
            wanted += needed[name]
    return needed
