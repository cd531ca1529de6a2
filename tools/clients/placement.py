"""Finds the costly ops that ran on the host, whether placed there or through the fallback."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

import tensorflow as tf
import tensorflow_directml
from tensorflow.python.eager import context

COSTLY = re.compile(r"Conv([23]D|$)|DepthwiseConv|MatMul|Einsum|(Max|Avg)Pool")


class Placement:
    """Watches from its creation on."""

    def __init__(self, costly: re.Pattern[str] = COSTLY) -> None:
        self._costly = costly
        self._fallbacks_before = tensorflow_directml.stats().fallbacks
        self._on_cpu: set[str] = set()
        self._on_gpu: set[str] = set()

    def add(self, partition_graphs: Iterable[Any]) -> None:
        for graph in partition_graphs:
            for node in graph.node:
                (self._on_gpu if "GPU:" in node.device else self._on_cpu).add(node.op)

    @contextlib.contextmanager
    def of_functions(self) -> Iterator[None]:
        context.enable_run_metadata()
        try:
            # The next function to run reports the graphs of earlier ones too.
            tf.function(lambda: tf.constant(0))()
            context.export_run_metadata()
            yield
            for function in context.export_run_metadata().function_graphs:
                self.add(function.partition_graphs)
        finally:
            context.disable_run_metadata()

    def fallbacks(self) -> list[str]:
        counts = tensorflow_directml.stats().fallbacks
        return sorted(op for op, count in counts.items() if count != self._fallbacks_before.get(op))

    def check(self) -> None:
        if on_host := sorted(filter(self._costly.search, {*self._on_cpu, *self.fallbacks()})):
            raise RuntimeError(f"ran on the host: {', '.join(on_host)}")
        if not any(map(self._costly.search, self._on_gpu)):
            raise RuntimeError("no costly op ran on the GPU")
