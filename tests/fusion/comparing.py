"""Runs one function with fusion and without."""

import contextlib
import os
from dataclasses import dataclass

import numpy as np
import tensorflow as tf
import tensorflow_directml
from tensorflow.python.eager import context

from tests.overrides import override


@dataclass
class Run:
    results: list
    dispatches: int


@contextlib.contextmanager
def without_reassociation():
    """TensorFlow's own passes reorder sums and products, and not always in the same way."""
    passes = ("arithmetic_optimization", "constant_folding")
    tf.config.optimizer.set_experimental_options(dict.fromkeys(passes, False))
    try:
        yield
    finally:
        tf.config.optimizer.set_experimental_options(dict.fromkeys(passes, None))


def run(function, inputs, initial_values, fusion):
    """`function(variables, *inputs)` in a new graph: its results, then the variables' values."""
    # On a busy machine, the usual budget would split dispatches and so add to the count.
    budget = override("submit_budget_ms", os.environ.get("TF_DIRECTML_SUBMIT_BUDGET_MS", "1e6"))
    with tf.device("/GPU:0"), override("fusion", str(int(fusion))), budget:
        variables = [tf.Variable(value) for value in initial_values]
        tensors = [tf.identity(value) for value in inputs]
        traced = tf.function(lambda *given: function(variables, *given), autograph=False)
        before = tensorflow_directml.stats().dispatches
        results = [np.asarray(each.numpy()) for each in tf.nest.flatten(traced(*tensors))]
        dispatches = tensorflow_directml.stats().dispatches - before
        return Run(results + [variable.numpy() for variable in variables], dispatches)


def compare(function, inputs, initial_values=()):
    """Fusion changes no bit of any number. Returns the dispatches without it and with it."""
    with without_reassociation():
        plain, fused = (run(function, inputs, initial_values, fusion) for fusion in (False, True))
    for got, want in zip(fused.results, plain.results, strict=True):
        np.testing.assert_array_equal(got, want, strict=True)
    return plain.dispatches, fused.dispatches


def ops_after_fusion(function, inputs):
    """The ops of the graph that runs."""
    with without_reassociation(), context.collect_graphs(optimized=True) as graphs:
        context.export_run_metadata()  # Drops what was gathered before.
        run(function, inputs, (), fusion=True)
    return {node.op for graph in graphs for node in graph.node}
