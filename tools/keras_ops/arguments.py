"""Ordinary arguments for each function of `keras.ops`. Arrays become tensors on the GPU."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from keras import ops

NOT_GRAPH_OPS = ("convert_to_numpy", "custom_gradient", "dtype", "grad", "is_tensor", "vectorize")
"""They give functions or Python's values."""


def floats(*shape: int) -> Any:
    return np.random.default_rng(shape).uniform(0.1, 0.9, shape).astype("float32")


def integers(*shape: int, below: int = 4) -> Any:
    return np.random.default_rng(shape).integers(below, size=shape, dtype="int32")


N = 12
"""Enough that a matrix of int32 is not taken for a shape."""
MATRIX = floats(N, N) @ floats(N, N).T / N + np.eye(N, dtype="float32")
VECTOR, IMAGES, WHOLE = floats(N * N), floats(2, N, N, 3), integers(N, N) + 1
CORNERS = np.array([[[0, 0], [0, 9], [9, 0], [9, 9]]] * 2, "float32")

BY_PARAMETER: dict[str, Any] = {
    **dict.fromkeys(("images", "image1", "image2", "inputs"), IMAGES),
    **dict.fromkeys(("query", "key", "value"), floats(2, N, 2, 4)),
    **dict.fromkeys(("shape", "newshape"), (N, N)),
    **dict.fromkeys(("size", "output_size"), (4, 4)),
    **dict.fromkeys(("kernel", "depthwise_kernel"), floats(3, 3, 3, 3)),
    **dict.fromkeys(("axis", "axis1", "source"), 0),
    **dict.fromkeys(("axis2", "destination", "order", "shift", "start"), 1),
    **dict.fromkeys(("k", "kth", "n", "N", "block_size", "pool_size", "kernel_size"), 2),
    **dict.fromkeys(("indices_or_sections", "repeats", "sequence_stride"), 2),
    **dict.fromkeys(("sequence_length", "fft_length", "num_classes", "stop"), 4),
    **dict.fromkeys(("q", "x_min", "threshold", "default_value", "fill_value", "beta"), 0.5),
    **dict.fromkeys(("x_max", "max_val"), 1.0),
    **dict.fromkeys(("indices", "segment_ids", "targets"), integers(N)),
    "axes": [0],
    "dtype": "float16",
    "pad_width": [[1, 1], [1, 1]],
    "pointwise_kernel": floats(1, 1, 9, 2),
    "xs": [MATRIX, MATRIX],
}
"""For a parameter that has no default. Any other gets a positive definite matrix."""

Call = tuple[list[Any], dict[str, Any]]


def call(*arguments: Any, **options: Any) -> Call:
    return list(arguments), options


def each(names: str, *arguments: Any, **options: Any) -> dict[str, Call]:
    return dict.fromkeys(names.split(), call(*arguments, **options))


BY_FUNCTION: dict[str, Call] = {
    **each("bitwise_and bitwise_or bitwise_xor gcd lcm left_shift right_shift", WHOLE, WHOLE),
    **each("bitwise_left_shift bitwise_right_shift", WHOLE, WHOLE),
    **each("bitwise_invert bitwise_not", WHOLE),
    **each("bartlett blackman hamming hanning", N),
    **each("fft fft2 ifft2 irfft", (MATRIX, MATRIX)),
    **each("correlate searchsorted", np.sort(VECTOR), np.sort(VECTOR)),
    **each("one_hot multi_hot", WHOLE, num_classes=5),
    **each("segment_max segment_min segment_prod segment_sum", MATRIX, integers(N), 4),
    "dsplit": call(IMAGES, 3),
    "vander": call(floats(N)),
    "associative_scan": call(ops.add, MATRIX),
    "batch_normalization": call(MATRIX, floats(N), floats(N), -1),
    "bincount": call(integers(N * N)),
    "cond": call(np.array(True), lambda: ops.ones(N), lambda: ops.zeros(N)),
    "cross": call(IMAGES, IMAGES),
    "ctc_decode": call(floats(2, N, 5), integers(2) + 4),
    "ctc_loss": call(
        integers(2, 3) + 1, floats(2, N, 5), integers(2, below=3) + 1, integers(2) + 8
    ),
    "depth_to_space": call(floats(2, N, N, 4), 2),
    "digitize": call(MATRIX, [0.25, 0.5]),
    "einsum": call("ij,jk->ik", MATRIX, MATRIX),
    "fold": call(floats(2, N, 9), (4, 4), 2),
    "fori_loop": call(0, 3, lambda _, x: x * x, MATRIX),
    "get_item": call(MATRIX, 1),
    "histogram": call(VECTOR),
    "istft": call((floats(N, 3), floats(N, 3)), 4, 2, 4),
    "jvp": call(ops.square, [MATRIX], [MATRIX]),
    "kaiser": call(N, 0.5),
    "ldexp": call(MATRIX, WHOLE),
    "map": call(ops.square, MATRIX),
    "meshgrid": call(floats(N), floats(N)),
    "rearrange": call(MATRIX, "a b -> b a"),
    "scan": call(lambda total, x: (total + x, total), floats(N), MATRIX),
    "scatter": call(integers(N, 1), MATRIX, (N, N)),
    "scatter_update": call(MATRIX, integers(N, 1), MATRIX),
    "select": call([MATRIX > 0.3], [MATRIX]),
    "slice": call(MATRIX, (1, 1), (4, 4)),
    "slice_update": call(MATRIX, (1, 1), floats(4, 4)),
    "sparse_categorical_crossentropy": call(integers(N), MATRIX),
    "space_to_depth": call(IMAGES, 2),
    "stack": call([MATRIX, MATRIX]),
    "switch": call(1, [ops.square, ops.negative], MATRIX),
    "take_along_axis": call(MATRIX, WHOLE, 1),
    "unfold": call(floats(2, 3, N, N), 2),
    "unravel_index": call(integers(N * N), (N, N)),
    "vectorized_map": call(ops.square, MATRIX),
    "view": call(MATRIX, "int32"),
    "view_as_complex": call(floats(N, N, 2)),
    "view_as_real": call(MATRIX.astype("complex64")),
    "where": call(MATRIX > 0.3, MATRIX, MATRIX),
    "while_loop": call(lambda i, _: i < 3, lambda i, x: (i + 1, x * x), (0, MATRIX)),
    "image.affine_transform": call(IMAGES, floats(2, 8)),
    "image.crop_images": call(IMAGES, 1, 1, 1, 1),
    "image.extract_patches_3d": call(floats(2, 4, 4, 4, 3), 2),
    "image.map_coordinates": call(MATRIX, floats(2, N, N), 1),
    "image.pad_images": call(IMAGES, 1, 1, 1, 1),
    "image.perspective_transform": call(IMAGES, CORNERS, CORNERS + 1),
    "image.reconstruct_patches": call(floats(2, 3, 3, 48), (4, 4), (N, N)),
    "image.scale_and_translate": call(MATRIX, (4, 4), floats(2), floats(2), (0, 1), "linear"),
}


def arguments_for(name: str, function: Callable[..., Any]) -> Call:
    if name in BY_FUNCTION:
        return BY_FUNCTION[name]
    required = [
        parameter.name
        for parameter in inspect.signature(function).parameters.values()
        if parameter.default is parameter.empty and parameter.kind != parameter.VAR_KEYWORD
    ]
    return call(*(BY_PARAMETER.get(parameter, MATRIX) for parameter in required))
