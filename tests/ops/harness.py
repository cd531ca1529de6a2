"""Runs a sample on the CPU and on the GPU, and compares. `sample.py` says how to write one."""

import functools
import re

import numpy as np
import tensorflow as tf
import tensorflow_directml
from tensorflow.compiler.tf2xla.ops import gen_xla_ops
from tensorflow.python.eager import context
from tensorflow.python.framework import op_def_library, op_def_registry

from tests.ops.comparison import HALVES, assert_matches
from tests.ops.sample import Variable
from tests.ops.sessions import in_session, needs_session
from tests.ops.windows_cpu import make_comparable, stand_in_for
from tests.overrides import has_float64, has_small_buffers, no_fallback
from tools.op_table import OPS

CPU, GPU = "/CPU:0", "/GPU:0"
HOST_ARGUMENTS = {row.name: row.host for row in reversed(OPS)}
WHERE_IT_RAN = re.compile(r"\{\{.*?\}\}|\[\[.*?\]\]|\[Op:\w+\]( name: ?)?")
ALIAS_BYTES = 64
"""A slice along the first axis that starts at a multiple of this shares its input's buffer."""


class Call:
    """A sample's arguments, made into tensors and variables on one device."""

    def __init__(self, op, sample, device, *, widened=False, interior=False):
        self.device, self._widened, self._interior = device, widened, interior
        self._made, self._variables, self._buffers = {}, [], []
        self.device_tensors = []
        self.arguments = {
            name: self._convert(value, name in HOST_ARGUMENTS.get(op, ()))
            for name, value in sample.arguments.items()
        }

    def run(self, function):
        """The outputs, then the variables' values."""
        if "seed2" in self.arguments:
            tf.random.set_seed(None)  # Starts the streams of stateful random ops afresh.
        with tf.device(self.device):
            outputs = tf.nest.flatten(function(**self.arguments))
            results = [output for output in outputs if output is not None]
            return [_download(result) for result in results + self._variables]

    def assert_inputs_unchanged(self):
        for tensor, data in self._buffers:
            # A new tensor, as `numpy()` could answer from a host copy that the old one keeps.
            with tf.device(self.device):
                alias = tf.raw_ops.Reshape(tensor=tensor, shape=[-1])
            assert_matches(alias.numpy(), data.ravel(), None, "an input's buffer")

    def _convert(self, value, on_host):
        if isinstance(value, list):
            return [self._convert(item, on_host) for item in value]
        if isinstance(value, (np.ndarray, np.generic, Variable)):
            if (id(value), on_host) not in self._made:
                self._made[id(value), on_host] = self._make(value, on_host)
            return self._made[id(value), on_host]
        if (
            self._widened
            and isinstance(value, (str, tf.DType))
            and getattr(value, "name", value) in HALVES
        ):
            return tf.float32
        return value

    def _make(self, value, on_host):
        data = np.asarray(value.value if isinstance(value, Variable) else value)
        if self._widened and data.dtype.name in HALVES:
            data = data.astype(np.float32)
        if isinstance(value, Variable):
            with tf.device(self.device):
                self._variables.append(tf.Variable(_upload(data, self.device)))
            return self._variables[-1].handle
        if on_host or self.device == CPU or data.dtype == np.int32 or data.dtype.kind in "OSU":
            return _upload(data, CPU)
        if self._interior:
            tensor, *buffer = embed(data, ALIAS_BYTES * (1 + len(self._buffers) % 3), self.device)
        else:
            tensor = _upload(data, self.device)
            buffer = tensor, data
        self._buffers.append(buffer)
        self.device_tensors.append(tensor)
        return tensor


def raw_op(op):
    return getattr(tf.raw_ops, op, None) or getattr(gen_xla_ops, op, None)


def _upload(data, device):
    with tf.device(CPU):
        # The copy keeps a CPU kernel that works in place away from the sample's own array.
        tensor = tf.convert_to_tensor(data.copy())
    if device == CPU:
        return tensor
    with tf.device(device):
        return tf.raw_ops.Identity(input=tensor)


def _download(result):
    if not tf.is_tensor(result):
        return np.asarray(result)
    return np.asarray(
        result.numpy(), None if result.dtype == tf.string else result.dtype.as_numpy_dtype
    )


def embed(data, offset, device):
    """A tensor `offset` bytes into a buffer, that buffer, and its contents.

    The rest has every bit set, so that a float read from outside the tensor is NaN.
    """
    fill = 1 if data.dtype == bool else 255
    margin = np.full(offset, fill, np.uint8).view(data.dtype)
    contents = np.concatenate([margin, data.ravel(), margin])
    buffer = _upload(contents, device)
    with tf.device(device):
        inside = tf.raw_ops.Slice(input=buffer, begin=[margin.size], size=[data.size])
        shape = _upload(np.array(data.shape, np.int32), CPU)
        return tf.raw_ops.Reshape(tensor=inside, shape=shape), buffer, contents


def _in_graph(op, call):
    """The op inside a function, on temporaries that its kernel is free to overwrite."""

    def run(**arguments):
        leaves = tf.nest.flatten(arguments)
        tensors = {id(leaf): leaf for leaf in leaves if tf.is_tensor(leaf)}
        on_device = set(map(id, call.device_tensors))

        @tf.function(autograph=False)
        def function(*parameters):
            fed = {
                key: tf.raw_ops.DeepCopy(x=parameter) if key in on_device else parameter
                for key, parameter in zip(tensors, parameters, strict=True)
            }
            with tf.device(call.device):
                result = raw_op(op)(
                    **tf.nest.map_structure(lambda leaf: fed.get(id(leaf), leaf), arguments)
                )
            return None if isinstance(result, tf.Operation) else result

        return function(*tensors.values())

    return run


def _in_rewritten_graph(op, **arguments):
    """An op that only TensorFlow's graph rewrites make, and that `tf.raw_ops` therefore lacks."""
    device = context.context().device_name
    for attribute in op_def_registry.get(op).attr:
        if attribute.HasField("default_value") and attribute.type in ("float", "bool", "string"):
            default = attribute.default_value
            arguments.setdefault(attribute.name, getattr(default, default.WhichOneof("value")))

    @tf.function(autograph=False)
    def function():
        with tf.device(device):
            if op == "_ParallelConcatUpdate":  # It writes to its input.
                arguments["value"] = tf.raw_ops.DeepCopy(x=arguments["value"])
            return op_def_library.apply_op(op, name="rewritten", **arguments)

    return function()


def _error_of(call, function):
    try:
        call.run(function)
    except tf.errors.OpError as error:
        message = re.sub(WHERE_IT_RAN, "", error.message)
        return type(error).__name__, message.strip()
    return None


def _fallbacks():
    return dict(tensorflow_directml.stats().fallbacks)


def lacks_float64(op, dtypes):
    """Whether the op works in float64, on a device that has none. Poisson's always does."""
    return ("Poisson" in op or "float64" in dtypes) and not has_float64()


def _dtypes_of(sample, results):
    return [
        leaf.dtype
        for leaf in [*tf.nest.flatten(sample.arguments), *results]
        if hasattr(leaf, "dtype")
    ]


def _leaves_it_to_the_cpu(call, kernel, sample):
    """What cannot be cut falls back. It then has the rounding and the refusals of the CPU's own
    kernel, and not those of the sample's reference."""
    with no_fallback():
        refusal = _error_of(call(GPU), kernel)
    if refusal is None:
        return False
    on_the_cpu = _error_of(call(CPU), kernel)
    if refusal[0] != "UnimplementedError":
        return on_the_cpu is not None and refusal[0] == on_the_cpu[0]
    if not (sample.reference or on_the_cpu):
        for got, want in zip(call(GPU).run(kernel), call(CPU).run(kernel), strict=True):
            assert_matches(got, want, sample.tolerance, "(on the host) an output")
    return True


def check(op, sample, *, graph=False):
    """Fails unless the GPU does what the CPU does. Returns how many dispatches the op made."""
    kernel = raw_op(op)
    if op.startswith("_"):
        kernel, graph = functools.partial(_in_rewritten_graph, op), False
    elif needs_session(op):
        kernel, graph = functools.partial(in_session, op), False
    make_comparable(op, sample)
    call = functools.partial(Call, op, sample)
    if sample.invalid:
        want, got = _error_of(call(CPU), kernel), _error_of(call(GPU), kernel)
        if want is None or want[0] == "NotFoundError":
            raise AssertionError(f"the CPU kernel does not reject this sample: {want}")
        if got != want:
            raise AssertionError(f"raised {got}, not {want}")
        return 0

    if has_small_buffers() and _leaves_it_to_the_cpu(call, kernel, sample):
        return 1

    reference = sample.reference or stand_in_for(op, sample) or kernel
    expected = call(CPU, widened=sample.widened).run(reference)
    dispatches = 0
    for way in ("whole buffers", "interior pointers", "graph")[: 3 if graph else 2]:
        on_gpu = call(GPU, interior=way == "interior pointers")
        fallbacks, before = _fallbacks(), tensorflow_directml.stats().dispatches
        results = on_gpu.run(_in_graph(op, on_gpu) if way == "graph" else kernel)
        if way == "whole buffers":
            dispatches = tensorflow_directml.stats().dispatches - before
        on_host = [name for name, count in _fallbacks().items() if count != fallbacks.get(name)]
        if on_host != ([op] if sample.on_host else []) and not (
            on_host == [op]
            and (lacks_float64(op, _dtypes_of(sample, expected)) or has_small_buffers())
        ):
            raise AssertionError(f"({way}) the host fallback ran {on_host or 'nothing'}")
        for index, (got, want) in enumerate(zip(results, expected, strict=True)):
            assert_matches(got, want, sample.tolerance, f"({way}) output {index}")
        if way == "interior pointers" and not sample.writes_input:
            on_gpu.assert_inputs_unchanged()
    return dispatches
