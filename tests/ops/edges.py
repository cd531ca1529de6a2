"""An op's first sample with an empty axis in each place, and with each number out of range."""

import copy

import numpy as np
from tensorflow.python.framework import op_def_registry

from tests.ops.sample import Variable

WINDOW_SIZES = ("strides", "ksize", "dilations")
"""No positive value of these is out of range."""
OUT_OF_RANGE = {"int": (-99, -1, 0, 99), "float": (-1.0, 0.0), "string": ("NONSENSE",)}


def _arrays(value):
    if isinstance(value, list):
        return [array for item in value for array in _arrays(item)]
    value = value.value if isinstance(value, Variable) else value
    return [value] if isinstance(value, np.ndarray) else []


def _changed(value, change):
    if isinstance(value, list):
        return [_changed(item, change) for item in value]
    if isinstance(value, Variable):
        return Variable(change(value.value))
    return change(value) if isinstance(value, np.ndarray) else value


def _with(sample, /, **arguments):
    edge = copy.copy(sample)
    edge.arguments = {**sample.arguments, **arguments}
    return edge


def _emptied(sample, is_emptied):
    def change(array):
        cuts = [0 if is_emptied(array, axis) else None for axis in range(array.ndim)]
        return array[tuple(map(slice, cuts))] if 0 in cuts else array

    return _with(sample, **{k: _changed(value, change) for k, value in sample.arguments.items()})


def with_empty_axes(sample):
    arrays = _arrays(list(sample.arguments.values()))
    for one in arrays:
        for place in range(one.ndim):
            yield _emptied(sample, lambda a, axis, at=(one, place): a is at[0] and axis == at[1])
    # Axes of one size most often have to agree, and only then is the input valid.
    sizes = [size for array in arrays for size in array.shape]
    for size in sorted({size for size in sizes if sizes.count(size) > 1}):
        yield _emptied(sample, lambda array, axis, size=size: array.shape[axis] == size)


def with_numbers_out_of_range(op, sample):
    """Attributes, and the sizes and axes that are given as Python numbers."""
    given = dict(sample.arguments)
    for attribute in op_def_registry.get(op).attr:
        if attribute.HasField("default_value") and attribute.type in OUT_OF_RANGE:
            default = attribute.default_value
            given.setdefault(attribute.name, getattr(default, default.WhichOneof("value")))
    for name, value in given.items():
        if name.startswith("seed"):
            continue
        if type(value) in (int, float, bytes, str):
            kind = {int: "int", float: "float"}.get(type(value), "string")
            yield from (_with(sample, **{name: each}) for each in OUT_OF_RANGE[kind])
        elif isinstance(value, list) and value and all(type(item) is int for item in value):
            yield _with(sample, **{name: value[1:]})
            yield _with(sample, **{name: [*value, 1]})
            for place in range(len(value)):
                for each in (-1, 0) if name in WINDOW_SIZES else (-1, 0, 19):
                    yield _with(sample, **{name: [*value[:place], each, *value[place + 1 :]]})
