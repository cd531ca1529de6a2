"""An op that has a shader has its gradient on the device too."""

import pytest
import tensorflow as tf
from tensorflow.python.framework import op_def_registry, ops
from tensorflow.python.ops import gen_linalg_ops

from tests.ops.harness import CPU, GPU, Call
from tests.ops.samples import source_of
from tests.overrides import no_fallback_unless_cut
from tools.op_table import OPS


def has_gradient(op):
    registry = ops._gradient_registry
    withdrawn = op_def_registry.get(op).deprecation.version
    return (
        op in registry.list()
        and registry.lookup(op) is not None
        and not withdrawn
        and op != "QuantizeAndDequantizeV4Grad"  # TensorFlow's gradient of it raises a TypeError.
        and bool(source_of(op))
    )


def on_the_cpu(function):
    def run(*arguments, **options):
        with tf.device(CPU):
            return function(*arguments, **options)

    return run


def differentiate(op, sample, device):
    """The gradients of the op's float outputs with respect to its float inputs."""

    def floats(structure):
        leaves = tf.nest.flatten(structure)
        return [leaf for leaf in leaves if tf.is_tensor(leaf) and leaf.dtype.is_floating]

    call = Call(op, sample, device)
    with tf.device(device):
        with tf.GradientTape() as tape:
            tape.watch(floats(call.arguments))
            outputs = floats(getattr(tf.raw_ops, op)(**call.arguments))
        if not (outputs and floats(call.arguments)):
            return []
        gradients = tape.gradient(outputs, floats(call.arguments), output_gradients=outputs)
        return [tf.convert_to_tensor(found).numpy() for found in gradients if found is not None]


@pytest.mark.usefixtures("strict_placement")
@pytest.mark.parametrize(
    "op",
    sorted(
        {
            r.name
            for r in OPS
            if r.where == "shader" and "float32" in r.types and has_gradient(r.name)
        }
    ),
)
def test_gradient_stays_on_the_device(op, monkeypatch):
    if "Determinant" in op:  # In TensorFlow 2.22 these go through an SVD, which has no shader.
        monkeypatch.setattr(gen_linalg_ops, "svd", on_the_cpu(gen_linalg_ops.svd))
    sample = next(iter(source_of(op).generate(op, "float32")))
    with no_fallback_unless_cut():
        gradients = differentiate(op, sample, GPU)
    if sample.reference is None:
        for got, want in zip(gradients, differentiate(op, sample, CPU), strict=True):
            assert got == pytest.approx(want, rel=1e-3, abs=1e-3, nan_ok=True)
