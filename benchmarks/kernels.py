"""Single ops."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import tensorflow as tf

from benchmarks.case import Array, Case, Layer, Workload, normal

FLOAT_BYTES = 4
NCNN_SAME_PADDING = -233
SIDE = 4096
"""A square of this side holds 16M floats, which no cache does."""


def matmul(name: str, m: int, k: int, n: int, batch: int = 0, flip: str = "") -> Case:
    def build() -> Workload:
        batches = (batch,) if batch else ()
        a = normal(*batches, *((k, m) if flip == "a" else (m, k)))
        b = normal(*batches, *((n, k) if flip == "b" else (k, n)), seed=1)
        product = functools.partial(tf.matmul, transpose_a=flip == "a", transpose_b=flip == "b")
        gemm = Layer("Gemm", {2: int(flip == "a"), 3: int(flip == "b")}, [a, b])
        return Workload(lambda: product, [a, b], {} if batch else {"ncnn": gemm})

    return Case(f"matmul/{name}", 2 * m * k * n * max(batch, 1), "GFLOPS", build)


def channels_first(image: Array) -> Array:
    return image[0].transpose(2, 0, 1)


def channels_last(image: Array) -> Array:
    return image.transpose(1, 2, 0)[None]


def convolutions(side: int, size: int, inputs: int, outputs: int, stride: int = 1) -> list[Case]:
    """One image, as ncnn has no batches."""
    image, kernel = (1, side, side, inputs), (size, size, inputs, outputs)
    result = (1, side // stride, side // stride, outputs)
    strides = [1, stride, stride, 1]
    padding = size // 2 if stride == 1 else NCNN_SAME_PADDING

    def forward() -> Workload:
        x, weights = normal(*image), normal(*kernel, seed=1)

        def prepare(resident: Any) -> Callable[..., Any]:
            return lambda x: tf.nn.conv2d(x, resident, stride, "SAME")

        def layer(winograd: bool) -> Layer:
            return Layer(
                "Convolution",
                {0: outputs, 1: size, 3: stride, 4: padding, 6: weights.size},
                [channels_first(x)],
                weights.transpose(3, 2, 0, 1),
                {"use_winograd_convolution": winograd},
                channels_last,
            )

        winograd = {"ncnn Winograd": layer(True)} if (size, stride) == (3, 1) else {}
        return Workload(prepare, [x], {"ncnn": layer(False), **winograd}, constants=[weights])

    def input_gradient() -> Workload:
        def run(weights: Any, dy: Any) -> Any:
            return tf.compat.v1.nn.conv2d_backprop_input(image, weights, dy, strides, "SAME")

        return Workload(lambda: run, [normal(*kernel), normal(*result, seed=1)])

    def filter_gradient() -> Workload:
        def run(x: Any, dy: Any) -> Any:
            return tf.compat.v1.nn.conv2d_backprop_filter(x, kernel, dy, strides, "SAME")

        return Workload(lambda: run, [normal(*image), normal(*result, seed=1)])

    name = f"{size}x{size}-{side}-{inputs}-{outputs}" + (f"-stride{stride}" * (stride > 1))
    work = 2 * (side // stride) ** 2 * size**2 * inputs * outputs
    return [
        Case(f"conv/{name}", work, "GFLOPS", forward),
        Case(f"conv-input-gradient/{name}", work, "GFLOPS", input_gradient),
        Case(f"conv-filter-gradient/{name}", work, "GFLOPS", filter_gradient),
    ]


def depthwise(side: int, channels: int) -> Case:
    def build() -> Workload:
        x, weights = normal(1, side, side, channels), normal(3, 3, channels, 1, seed=1)

        def prepare(resident: Any) -> Callable[..., Any]:
            return lambda x: tf.nn.depthwise_conv2d(x, resident, [1] * 4, "SAME")

        layer = Layer(
            "ConvolutionDepthWise",
            {0: channels, 1: 3, 4: 1, 6: weights.size, 7: channels},
            [channels_first(x)],
            weights.transpose(2, 3, 0, 1),
            restore=channels_last,
        )
        return Workload(prepare, [x], {"ncnn": layer}, constants=[weights])

    return Case(f"depthwise/3x3-{side}-{channels}", 18 * side**2 * channels, "GFLOPS", build)


def streaming(
    name: str,
    function: Callable[..., Any],
    reads: int,
    writes: int,
    ncnn: tuple[str, dict[int, int]] | None = None,
) -> Case:
    """An op bound by memory, which reads and writes so many 16M-float tensors."""

    def build() -> Workload:
        inputs = [normal(SIDE, SIDE, seed=seed) for seed in range(reads)]
        return Workload(lambda: function, inputs, {"ncnn": Layer(*ncnn, inputs)} if ncnn else {})

    return Case(name, (reads + writes) * SIDE**2 * FLOAT_BYTES, "GB/s", build)


def round_trip() -> Case:
    def build() -> Workload:
        x = normal(SIDE, SIDE)
        return Workload(lambda: lambda: tf.identity(x).numpy(), [])

    return Case("copy/to-device-and-back", 2 * SIDE**2 * FLOAT_BYTES, "GB/s", build)


def chained_ops(count: int) -> Case:
    def run(x: Any, step: Any) -> Any:
        for _ in range(count):
            x = tf.raw_ops.AddV2(x=x, y=step)
        return x

    def build() -> Workload:
        return Workload(lambda: run, [normal(16), normal(16, seed=1)])

    return Case(f"latency/{count}-eager-ops", count, "kops/s", build)


def in_halves(case: Case) -> list[Case]:
    """In each 16-bit float and, for a product, with and without the matrix units."""
    is_product = case.unit == "GFLOPS"
    return [
        replace(
            case,
            name=f"{dtype}{suffix}/{case.name}",
            work=case.work if is_product else case.work / 2,
            tolerance=tolerance,
            dtype=dtype,
            matrix_units=units,
        )
        for dtype, tolerance in (("float16", 2e-3), ("bfloat16", 2e-2))
        for suffix, units in (("", "0"), ("-matrix-units", "1"))[: 1 + is_product]
    ]


CASES = [
    matmul("1024", 1024, 1024, 1024),
    matmul("odd", 1001, 999, 1003),
    matmul("skinny", 8, 2048, 2048),
    matmul("deep", 64, 32768, 64),
    matmul("batched", 128, 64, 128, batch=96),
    matmul("transposed-a", 1024, 1024, 1024, flip="a"),
    matmul("transposed-b", 1024, 1024, 1024, flip="b"),
    # The layers of ResNet-50.
    *convolutions(56, 3, 64, 64),
    *convolutions(224, 7, 3, 64, stride=2),
    *convolutions(56, 1, 64, 256),
    *convolutions(28, 3, 128, 128),
    *convolutions(14, 1, 1024, 256),
    *convolutions(7, 3, 512, 512),
    depthwise(112, 32),
    depthwise(14, 576),
    streaming("elementwise/add", tf.add, 2, 1, ("BinaryOp", {0: 0})),
    streaming("elementwise/tanh", tf.tanh, 1, 1, ("TanH", {})),
    streaming("reduce/rows", lambda x: tf.reduce_sum(x, 1), 1, 0),
    streaming("reduce/columns", lambda x: tf.reduce_sum(x, 0), 1, 0),
    streaming("reduce/all", tf.reduce_max, 1, 0),
    streaming("reduce/softmax", tf.nn.softmax, 1, 1, ("Softmax", {0: 1, 1: 1})),
    streaming("transpose/square", tf.transpose, 1, 1, ("Permute", {0: 1})),
    streaming("copy/on-device", lambda x: tf.raw_ops.DeepCopy(x=x), 1, 1),
    round_trip(),
    chained_ops(1000),
]
ALSO_IN_HALVES = ("/1024", "/odd", "/3x3-56-64-64", "/add", "/rows", "/softmax")
CASES += [each for case in CASES if case.name.endswith(ALSO_IN_HALVES) for each in in_halves(case)]
