"""Copies of functions that run without XLA, and mean what they would with it, or have stand-ins.

The program's own functions are never changed, so whatever it saves has them as they were traced.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from typing import Any, Callable

import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from ..._log import warn_once
from .. import stand_ins
from . import meaning

NOTICE = "XLA cannot compile for this GPU, so jit_compile=True runs without it."
MUST_COMPILE = "_XlaMustCompile"
CALLS = frozenset({"PartitionedCall", "StatefulPartitionedCall"})
_LOOPS = frozenset({"While", "StatelessWhile"})
CONTROL_FLOW = _LOOPS | {"If", "StatelessIf", "Case", "StatelessCase"}
# Keras asks for XLA in these of its own accord.
_OF_KERAS = ("_conv_xla", "_run_conv", "_jit_compiled_convolution_op", "xla_reduce_mean")

_helpers: dict[bytes, Any] = {}


class Library:
    """The functions of one context or graph. `find` gives a FunctionDef, and `add` takes one."""

    def __init__(self, find: Callable[[str], Any], add: Callable[[Any], None]) -> None:
        self._find, self._add = find, add
        self._copies: dict[str, dict[tuple[bool, bool], str]] = {}
        self._added_helpers: set[str] = set()
        self.compiled: set[str] = set()  #: Those that ask for XLA themselves.

    def runnable(self, name: str, in_xla: bool = False, in_loop: bool = False) -> str:
        """The name of the function to run on the GPU in its place, which may be its own."""
        copies = self._copies.setdefault(name, {})
        if (in_xla, in_loop) not in copies:
            copies[in_xla, in_loop] = self._copy(name, in_xla, in_loop)
        return copies[in_xla, in_loop]

    def forget(self, name: str) -> set[str]:
        """Returns the names of its copies."""
        self.compiled.discard(name)
        return set(self._copies.pop(name, {}).values()) - {name}

    def redirect(self, node: Any, in_xla: bool = False, in_loop: bool = False) -> bool:
        """Points a call, a conditional or a loop at runnable functions. False if it was."""
        if not in_xla and tf.DeviceSpec.from_string(node.device).device_type not in (None, "GPU"):
            return False
        changed = False
        for callee in _callees(node):
            name = self.runnable(callee.name, in_xla, in_xla and (in_loop or node.op in _LOOPS))
            changed |= name != callee.name
            callee.name = name
        if changed and MUST_COMPILE in node.attr:
            node.attr[MUST_COMPILE].b = False
        return changed

    def _copy(self, name: str, in_xla: bool, in_loop: bool) -> str:
        function = self._find(name)
        if function is None:
            return name
        copy_name = f"{name}_for_gpu{'_inner' * in_xla}{'_in_loop' * in_loop}"
        if MUST_COMPILE in function.attr and function.attr[MUST_COMPILE].b:
            in_xla = True
            self.compiled.add(name)
            del function.attr[MUST_COMPILE]
            function.attr.pop("_noinline", None)
            if not any(each in name for each in _OF_KERAS):
                warn_once(NOTICE)
        has_stand_ins = stand_ins.put_in(function)
        callers = [node for node in function.node_def if node.op in CALLS | CONTROL_FLOW]
        redirected = [self.redirect(node, in_xla, in_loop) for node in callers]
        if not (any(redirected) or in_xla or has_stand_ins):
            return name
        if in_xla:
            for node in callers:
                if node.op in CONTROL_FLOW:  # XLA takes them whole, but they are slow to run so.
                    node.attr["_lower_using_switch_merge"].b = True
            self._give_xlas_meaning(function, in_loop)
        function.signature.name = copy_name
        self._add(function)
        return copy_name

    def _give_xlas_meaning(self, function: Any, in_loop: bool) -> None:
        constants = {f"{node.name}:output:0" for node in function.node_def if node.op == "Const"}
        renamed = {}
        for node in function.node_def:
            rule = meaning.rule_for(node, [each in constants for each in node.input], in_loop)
            if rule is None:
                continue
            if "bad_indices_policy" in node.attr and "Scatter" in node.op:
                node.attr["bad_indices_policy"].s = b"IGNORE"
                continue
            for port, output in enumerate(op_def_registry.get(node.op).output_arg):
                renamed[f"{node.name}:{output.name}:0"] = f"{node.name}:output:{port}"
            helper = _helper(node, rule)
            if helper.signature.name not in self._added_helpers:
                self._added_helpers.add(helper.signature.name)
                self._add(helper)
            _become_call(node, helper.signature)
        for node in function.node_def:
            node.input[:] = [renamed.get(each, each) for each in node.input]
        for key, source in list(function.ret.items()):
            function.ret[key] = renamed.get(source, source)


def _callees(node: Any) -> Iterator[Any]:
    for value in node.attr.values():
        if value.HasField("func"):
            yield value.func
        elif value.HasField("list"):
            yield from value.list.func


def _dtypes(arguments: Any, attributes: dict[str, Any]) -> list[Any]:
    codes: list[int] = []
    for each in arguments:
        if each.type_list_attr:
            codes += attributes[each.type_list_attr].list.type
        else:
            codes.append(attributes[each.type_attr].type if each.type_attr else each.type)
    return [tf.as_dtype(code) for code in codes]


def _helper(node: Any, rule: meaning.Rule) -> Any:
    """The FunctionDef that does the node's work by the rule."""
    definition = op_def_registry.get(node.op)
    attributes = {
        each.name: node.attr.get(each.name, each.default_value) for each in definition.attr
    }
    bare = type(node)(op=node.op, attr=attributes)
    key = bare.SerializeToString(deterministic=True)

    def op(*inputs: Any) -> Any:
        graph = tf.compat.v1.get_default_graph()
        dtypes = _dtypes(definition.output_arg, attributes)
        outputs = graph.create_op(bare.op, inputs, dtypes, attrs=attributes).outputs
        return outputs[0] if len(outputs) == 1 else outputs

    if key not in _helpers:
        specs = [tf.TensorSpec(None, each) for each in _dtypes(definition.input_arg, attributes)]
        traced = tf.function(lambda *inputs: rule(op, bare, *inputs), autograph=False)
        helper = type(own := traced.get_concrete_function(*specs).function_def)()
        helper.CopyFrom(own)
        helper.signature.name = f"{node.op}_as_xla_{hashlib.sha256(key).hexdigest()[:12]}"
        helper.arg_attr.clear()
        helper.attr.clear()
        _helpers[key] = helper
    return _helpers[key]


def _become_call(node: Any, signature: Any) -> None:
    node.op = "StatefulPartitionedCall" if signature.is_stateful else "PartitionedCall"
    node.ClearField("experimental_type")
    for name in set(node.attr) - {"_class"}:
        del node.attr[name]
    node.attr["f"].func.name = signature.name
    for name, arguments in (("Tin", signature.input_arg), ("Tout", signature.output_arg)):
        node.attr[name].list.SetInParent()
        node.attr[name].list.type.extend(each.type for each in arguments)
