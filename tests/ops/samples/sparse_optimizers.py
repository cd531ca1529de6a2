"""Optimizer steps on some rows of a variable."""

import numpy as np
from tensorflow.python.framework import op_def_registry

from tests.ops.sample import LONG, Sample, array, rng, samples
from tests.ops.samples.optimizers import FLAGS, step_arguments
from tools.op_table.sparse_optimizers import ROWS


@samples(*(row.name for row in ROWS))
def sparse_step(op, dtype):
    def sample(shape=(5, 7), rows=(4, 0, 4, 2, 4), index="int64", **changes):
        changes.setdefault("gradient_shape", (len(rows), *shape[1:]))
        arguments = step_arguments(op, dtype, shape, **changes) | {"indices": array(rows, index)}
        repeats = np.unique(rows, return_counts=True)[1].max(initial=1)
        return Sample(**arguments).close(8, terms=repeats * (32 if "Ftrl" in op else 4))

    yield sample()
    if not op.startswith("Resource"):
        return  # The same kernel, in a session that is slow to start.
    definition = op_def_registry.get(op)
    yield sample((LONG[0],), rng.permutation(LONG[0]), "int32")
    yield sample((3, 2, 2), ())
    for flag in FLAGS.keys() & {each.name for each in definition.attr}:
        yield sample(**{flag: FLAGS[flag]})
    if "Ftrl" in op:
        yield sample(lr_power=-0.3)
        yield sample(l1=-1).raises()
    yield sample(rows=(1, 5)).raises()
    yield sample(gradient_shape=(5, 6)).raises()
    if op.endswith("KerasMomentum") and dtype == "float32":
        # Runs that end on either side of where a later pass takes over. With these factors every
        # step is exact, and counts for more the earlier it comes.
        for lengths in ((2048,), (2049,), (1023, 1026, 5), (1024, 3073, 2100)):
            rows = rng.permutation(np.repeat(np.arange(len(lengths)), lengths))
            made = sample((3, 2), rows, lr=1, momentum=1).arguments
            made["grad"] = np.sign(made["grad"])
            made["var"].value[:] = made["accum"].value[:] = 0
            yield Sample(**made)
