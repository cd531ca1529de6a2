"""What XLA makes of data that TensorFlow's own kernels raise an error for.

It clamps an index that is read from, drops one that is written to, and checks nothing. Each rule
is given the op as a function, its node, and its inputs, and spells XLA's result in plain ops.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

import tensorflow as tf

Op = Callable[..., Any]
Rule = Callable[..., Any]


def _shape(tensor: Any, dtype: Any) -> Any:
    if tensor.dtype == tf.resource:
        return tf.raw_ops.VariableShape(input=tensor, out_type=_wide_enough(dtype))
    return tf.shape(tensor, _wide_enough(dtype))


def _wide_enough(dtype: Any) -> Any:
    return tf.int32 if dtype.size < 4 or dtype == tf.int32 else tf.int64


def _clamp(indices: Any, sizes: Any) -> Any:
    wide = tf.cast(indices, sizes.dtype)
    return tf.cast(tf.maximum(tf.minimum(wide, sizes - 1), 0), indices.dtype)


def _is_within(indices: Any, sizes: Any) -> Any:
    return (indices >= 0) & (tf.cast(indices, sizes.dtype) < sizes)


def _gather(op: Op, node: Any, table: Any, indices: Any, *axis: Any) -> Any:
    along = axis[0] if axis else node.attr["batch_dims"].i if "batch_dims" in node.attr else 0
    return op(table, _clamp(indices, _shape(table, indices.dtype)[along]), *axis)


def _gather_nd(op: Op, node: Any, table: Any, indices: Any) -> Any:
    return op(table, _clamp(indices, _shape(table, indices.dtype)[: tf.shape(indices)[-1]]))


def _without_bad_rows(sizes: Any, indices: Any, updates: Any) -> tuple[Any, Any]:
    """For indices whose last axis holds coordinates."""
    kept = tf.where(tf.reduce_all(_is_within(indices, sizes[: tf.shape(indices)[-1]]), -1))
    return tf.gather_nd(indices, kept), tf.gather_nd(updates, kept)


def _scatter_nd(op: Op, node: Any, table: Any, indices: Any, updates: Any) -> Any:
    return op(table, *_without_bad_rows(_shape(table, indices.dtype), indices, updates))


def _scatter_into_zeros(op: Op, node: Any, indices: Any, updates: Any, shape: Any) -> Any:
    return op(*_without_bad_rows(shape, indices, updates), shape)


def _scatter_rows(op: Op, node: Any, table: Any, indices: Any, updates: Any) -> Any:
    sizes = _shape(table, indices.dtype)
    whole = tf.broadcast_to(updates, tf.concat([_shape(indices, sizes.dtype), sizes[1:]], 0))
    rows, whole = _without_bad_rows(sizes, indices[None, ..., None], whole[None])
    return op(table, rows[:, 0], whole)


def _segments(op: Op, node: Any, data: Any, ids: Any, count: Any) -> Any:
    return op(data, tf.where(ids < tf.cast(count, ids.dtype), ids, -tf.ones([], ids.dtype)), count)


def _cross_entropy(op: Op, node: Any, logits: Any, labels: Any) -> Any:
    classes = _shape(logits, labels.dtype)[1]
    loss, slope = op(logits, _clamp(labels, classes))
    nan = tf.constant(float("nan"), logits.dtype)
    good = _is_within(labels, classes)
    return tf.where(good, loss, nan), tf.where(good[:, None], slope, nan)


def _bincount(op: Op, node: Any, values: Any, size: Any, weights: Any) -> Any:
    return op(tf.where(values < 0, size, values), size, weights)


def _division(op: Op, node: Any, x: Any, y: Any) -> Any:
    one, by_zero = tf.ones([], x.dtype), tf.equal(y, 0)
    all_bits = tf.bitwise.invert(tf.zeros([], x.dtype))
    if node.op.endswith("Mod"):
        result = x
    elif node.op == "FloorDiv" and not x.dtype.is_unsigned:
        result = all_bits - tf.cast(x < 0, x.dtype)
    else:
        result = all_bits
    return tf.where(by_zero, result, op(x, tf.where(by_zero, one, y)))


def _power(op: Op, node: Any, x: Any, y: Any) -> Any:
    return tf.where((y < 0) & tf.not_equal(tf.abs(x), 1), tf.zeros([], x.dtype), op(x, tf.abs(y)))


def _list_item(op: Op, node: Any, items: Any, index: Any, other: Any) -> Any:
    return op(items, _clamp(index, tf.raw_ops.TensorListLength(input_handle=items)), other)


def _slice(op: Op, node: Any, x: Any, begin: Any, size: Any) -> Any:
    return op(x, _clamp(begin, _shape(x, begin.dtype) - tf.maximum(size, 0) + 1), size)


def _strided_slice(op: Op, node: Any, first: Any, begin: Any, end: Any, *rest: Any) -> Any:
    sizes = first if node.op.endswith("Grad") else _shape(first, begin.dtype)
    places = tf.range(tf.size(begin))

    def bits(mask: str) -> Any:
        return tf.bitwise.right_shift(tf.constant(node.attr[mask].i, tf.int32), places) % 2

    taken = 1 - bits("new_axis_mask")
    is_after_ellipsis = tf.cumsum(bits("ellipsis_mask")) > 0
    axes = tf.where(
        is_after_ellipsis,
        tf.size(sizes) - tf.cumsum(taken, reverse=True),
        tf.cumsum(taken, exclusive=True),
    )
    sizes = tf.gather(sizes, _clamp(axes, tf.size(sizes)))
    index = _clamp(tf.where(begin < 0, begin + sizes, begin), sizes)
    picks = bits("shrink_axis_mask") > 0
    return op(first, tf.where(picks, index, begin), tf.where(picks, index + 1, end), *rest)


def _each(stem: str, endings: str) -> list[str]:
    return [stem + ending for ending in endings.split()]


_RULES: dict[str, Rule] = {
    **dict.fromkeys(("Gather", "GatherV2", "ResourceGather"), _gather),
    **dict.fromkeys(("GatherNd", "ResourceGatherNd"), _gather_nd),
    **dict.fromkeys(_each("TensorScatter", "Update Add Sub Min Max"), _scatter_nd),
    **dict.fromkeys(_each("ResourceScatterNd", "Update Add Sub"), _scatter_nd),
    **dict.fromkeys(_each("ResourceScatter", "Update Add Sub Mul Div Min Max"), _scatter_rows),
    **dict.fromkeys(_each("UnsortedSegment", "Sum Prod Min Max"), _segments),
    **dict.fromkeys(("TensorListGetItem", "TensorListSetItem"), _list_item),
    "ScatterNd": _scatter_into_zeros,
    "SparseSoftmaxCrossEntropyWithLogits": _cross_entropy,
    "DenseBincount": _bincount,
    "CheckNumerics": lambda op, node, x: x,
    "Assert": lambda op, node, *_: None,
}
_FOR_INTEGERS: dict[str, Rule] = {
    **dict.fromkeys(("Div", "FloorDiv", "TruncateDiv"), _division),
    **dict.fromkeys(("Mod", "FloorMod", "TruncateMod"), _division),
    "Pow": _power,
}
# Elsewhere XLA works these positions out as it compiles, and raises as TensorFlow does.
_IN_LOOPS: dict[str, Rule] = {
    "Slice": _slice,
    "StridedSlice": _strided_slice,
    "StridedSliceGrad": _strided_slice,
}


def rule_for(node: Any, constant_inputs: Sequence[bool], in_loop: bool) -> Rule | None:
    """None where the node has XLA's meaning as it is."""
    attributes = node.attr
    if "resize_if_index_out_of_bounds" in attributes:
        return None if attributes["resize_if_index_out_of_bounds"].b else _list_item
    if node.op in _RULES:
        return _RULES[node.op]
    if node.op in _FOR_INTEGERS and tf.as_dtype(attributes["T"].type).is_integer:
        return None if constant_inputs[1] else _FOR_INTEGERS[node.op]
    if node.op in _IN_LOOPS and in_loop and not constant_inputs[1]:
        picks_an_index = node.op == "Slice" or attributes["shrink_axis_mask"].i
        return _IN_LOOPS[node.op] if picks_an_index else None
    return None
