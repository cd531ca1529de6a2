"""Rounding to a grid of levels and back."""

import numpy as np

from tests.ops.sample import Sample, array, between, samples, values
from tools.op_table.fake_quantisation import FAKE

KINDS = ("Args", "Vars", "VarsPerChannel")
RANGES = ((-1.0, 1.0), (-0.3, 2.0), (0.5, 1.5), (-2.0, -0.25), (0.0, 0.0))


@samples(*(FAKE + kind + end for kind in KINDS for end in ("", "Gradient")))
def fake(op, dtype):
    def sample(shape, low, high, **options):
        if "Args" not in op:
            size = shape[-1:] if "PerChannel" in op else ()
            low, high = (
                array(end * between(1, 2, size, "float32"), "float32") for end in (low, high)
            )
        tensors = {"inputs": values(shape, "float32"), "min": low, "max": high}
        if "Gradient" not in op:
            return Sample(**tensors, **options)
        return Sample(gradients=values(shape, "float32"), **tensors, **options).close(terms=400)

    for low, high in RANGES[: -1 if "Args" in op else None]:
        yield sample((67, 6), low, high)
        yield sample((2, 3, 9), low, high, num_bits=3, narrow_range=True)
    yield sample((0, 2), -1.0, 1.0)
    yield sample((2,), -1.0, 1.0, num_bits=17).raises()


@samples("QuantizeAndDequantizeV2", "QuantizeAndDequantizeV4", "QuantizeAndDequantizeV4Grad")
def there_and_back(op, dtype):
    def sample(low, high, axis=-1, **options):
        x = values((5, 6, 7), dtype)
        size = () if axis < 0 else x.shape[axis : axis + 1]
        ends = {"input_min": np.full(size, low, dtype), "input_max": np.full(size, high, dtype)}
        rest = {"gradients": values(x.shape, dtype)} if "Grad" in op else options
        return Sample(input=x, **ends, axis=axis, **rest)

    for low, high in RANGES[:-1]:
        yield sample(low, high, range_given=True)
        axis = 1 if "Grad" in op else -1
        yield sample(low, high, axis, range_given=True, round_mode="HALF_UP", narrow_range=True)
    yield sample(0, 0, num_bits=4)
    yield sample(0, 0, 2, signed_input=False)
    if "Grad" not in op:
        yield sample(1, -1, range_given=True).raises()
