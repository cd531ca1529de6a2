"""Gathers and scatters."""

import numpy as np

from tests.ops.sample import LONG, Sample, Variable, array, between, rng, samples, values
from tools.op_table.rows import REALS


def indices(limit, shape, dtype="int64"):
    return between(0, limit, shape, dtype)


def coordinates(sizes, shape, dtype="int64"):
    return np.stack([indices(size, shape, dtype) for size in sizes], axis=-1)


def terms(op, shape, dtype):
    """Values whose sums or products, as `op` forms them, are exact in any order and any dtype."""
    if any(word in op for word in ("Mul", "Div", "Prod")):
        factors = rng.choice([1, -1], shape)
        if factors.size:
            factors.flat[rng.integers(factors.size, size=6)] *= 2
        return array(factors, dtype)
    if any(word in op for word in ("Update", "Max", "Min")):
        return values(shape, dtype)
    return array(rng.integers(-1, 2, shape), dtype)


def table_argument(op, table):
    if op.startswith("Resource"):
        return {"ref" if "ScatterNd" in op else "resource": Variable(table)}
    if op == "ScatterNdNonAliasingAdd":
        return {"input": table}
    if op.startswith("Scatter"):
        return {"ref": Variable(table)}
    return {"tensor" if op.startswith("Tensor") else "params": table}


def lookup(op, dtype, shape, rows, **options):
    if op == "GatherV2":
        options.setdefault("axis", 0)
    if op.startswith("Resource"):
        options["dtype"] = dtype
    return Sample(**table_argument(op, values(shape, dtype)), indices=rows, **options)


@samples("Gather", "GatherV2", "ResourceGather")
def gathers(op, dtype):
    yield lookup(op, dtype, (9, 5), indices(9, (3, 4)))
    yield lookup(op, dtype, (9, 2, 4), indices(9, 7, "int32"))
    yield lookup(op, dtype, (9,), indices(9, ()))
    yield lookup(op, dtype, (9, 3), indices(9, (2, 0)))
    yield lookup(op, dtype, (9, 0), indices(9, 2))
    yield lookup(op, dtype, (LONG[2],), indices(LONG[2], LONG[0]))
    yield lookup(op, dtype, (3, LONG[1]), indices(3, 2))
    for bad in (9, -1, 2**32):
        yield lookup(op, dtype, (9, 3), array([1, bad], "int64")).raises()
    yield lookup(op, dtype, (0, 3), array([0], "int32")).raises()
    if op != "Gather":
        axis = {"axis": 2} if op == "GatherV2" else {}
        yield lookup(op, dtype, (2, 3, 5, 3), indices(5, (2, 3, 4)), batch_dims=2, **axis)
    if op == "GatherV2":
        yield lookup(op, dtype, (4, 5, 3), indices(3, (2, 2)), axis=-1)
        yield lookup(op, dtype, (2, 3, 5, 2), indices(5, (2, 7)), axis=2, batch_dims=-1)
        yield lookup(op, dtype, (4, 5), indices(5, 4), axis=1, batch_dims=1)
        yield lookup(op, dtype, (4, 5), indices(5, (3, 2)), axis=1, batch_dims=1).raises()
        yield lookup(op, dtype, (4, 5), indices(4, 2), axis=2).raises()


@samples("GatherNd", "ResourceGatherNd")
def coordinate_gathers(op, dtype):
    yield lookup(op, dtype, (4, 5, 3), coordinates((4, 5), (2, 3)))
    yield lookup(op, dtype, (4, 5, 3), coordinates((4, 5, 3), (), "int32"))
    yield lookup(op, dtype, (2, 3), indices(1, (4, 0)))
    yield lookup(op, dtype, (2, 3), indices(1, (0, 1)))
    yield lookup(op, dtype, (2, LONG[0]), coordinates((2, LONG[0]), LONG[2]))
    outside = array([[1, 1], [0, 5], [-1, 0]], "int64")
    yield lookup(op, dtype, (4, 5, 3), outside).raises()
    yield lookup(op, dtype, (4,), outside).raises()
    if op == "GatherNd":
        yield lookup(op, dtype, (4, 5, 3), outside, bad_indices_policy="IGNORE")


def row_update(op, dtype, shape, rows, update_shape=None):
    if update_shape is None:
        update_shape = rows.shape + shape[1:]
    table, updates = (terms(op, each, dtype) for each in (shape, update_shape))
    return Sample(**table_argument(op, table), indices=rows, updates=updates)


@samples(*(f"ResourceScatter{how}" for how in ("Update", "Add", "Sub", "Mul", "Div", "Max", "Min")))
def scatters(op, dtype):
    yield row_update(op, dtype, (9, 5), indices(9, (3, 4)))
    yield row_update(op, dtype, (9, 2, 4), array([4, 0, 4], "int32"), ())
    yield row_update(op, dtype, (9,), indices(9, ()))
    yield row_update(op, dtype, (9, 3), indices(9, 0))
    yield row_update(op, dtype, (3, 2), indices(3, 700))
    yield row_update(op, dtype, (2, LONG[1]), array([1, 1], "int64"))
    # The CPU applies many updates from several threads, so which is the last is left to chance.
    many = rng.permutation(LONG[2]) if "Update" in op else np.full(LONG[2], 7)
    yield row_update(op, dtype, (LONG[2],), many)
    for bad in (9, -1):
        yield row_update(op, dtype, (9, 3), array([1, bad], "int64")).raises()
    yield row_update(op, dtype, (9, 3), indices(9, 2), (3, 3)).raises()
    if dtype in REALS:
        table, updates = Variable(values((5, 3), dtype)), between(0.5, 2, (9, 3), dtype)
        yield Sample(resource=table, indices=indices(5, 9), updates=updates).close(16, terms=4)


def coordinate_update(op, dtype, shape, places, update_shape=None, **options):
    if update_shape is None:
        update_shape = places.shape[:-1] + shape[places.shape[-1] :]
    if op == "ScatterNd":
        options["shape"] = array(shape, places.dtype)
    else:
        options.update(table_argument(op, terms(op, shape, dtype)))
    return Sample(indices=places, updates=terms(op, update_shape, dtype), **options)


@samples(
    "ScatterNd",
    "ScatterNdNonAliasingAdd",
    *(
        kind + how
        for kind in ("ResourceScatterNd", "TensorScatter")
        for how in ("Update", "Add", "Sub", "Max", "Min")
    ),
)
def coordinate_scatters(op, dtype):
    yield coordinate_update(op, dtype, (3, 2, 5), coordinates((3, 2), (4, 3)))
    yield coordinate_update(op, dtype, (4, 5, 3), coordinates((4, 5, 3), 6, "int32"))
    yield coordinate_update(op, dtype, (4, 3), indices(1, (0, 1)))
    yield coordinate_update(op, dtype, (2, LONG[0]), coordinates((2, 300), LONG[2]))
    outside = array([[1, 1], [0, 5], [-1, 0]], "int64")
    yield coordinate_update(op, dtype, (4, 5, 3), outside).raises()
    yield coordinate_update(op, dtype, (4, 5, 3), outside, bad_indices_policy="IGNORE")
    yield coordinate_update(op, dtype, (4, 5), indices(4, (2, 1)), (2, 4)).raises()


@samples(
    *(f"Scatter{how}" for how in ("Update", "Add", "Sub", "Mul", "Div", "Max", "Min")),
    *(f"ScatterNd{how}" for how in ("Update", "Add", "Sub", "Max", "Min")),
)
def reference_scatters(op, dtype):
    """The kernels of the resource ops, in sessions that are slow to start."""
    if "Nd" in op:
        yield coordinate_update(op, dtype, (3, 2, 5), coordinates((3, 2), (4, 3)))
    else:
        yield row_update(op, dtype, (9, 5), indices(9, (3, 4)))


@samples("InplaceUpdate", "InplaceAdd", "InplaceSub")
def in_place(op, dtype):
    for shape, rows in (((5, 3), [4, -1, 12, -7]), ((2, LONG[2]), [1]), ((4,), []), ((0, 2), [3])):
        x, v = terms(op, shape, dtype), terms(op, (len(rows), *shape[1:]), dtype)
        yield Sample(x=x, i=array(rows, "int32"), v=v).in_place()
    yield Sample(x=values((5, 3), dtype), i=[1], v=values((1, 2), dtype)).raises()


@samples("DynamicPartition")
def partitions(op, dtype):
    for shape, row_shape in (((3, 4), (3,)), ((), (2,)), ((0,), (2,)), (LONG[2:], ())):
        data = values(shape + row_shape, dtype)
        yield Sample(data=data, partitions=indices(3, shape, "int32"), num_partitions=4)
    yield Sample(data=values((2,), dtype), partitions=[0, 2], num_partitions=2).raises()


def stitch_sample(dtype, row_shape, *places):
    places = [array(each, "int32") for each in places]
    return Sample(indices=places, data=[values(each.shape + row_shape, dtype) for each in places])


@samples("DynamicStitch", "ParallelDynamicStitch")
def stitches(op, dtype):
    yield stitch_sample(dtype, (3,), 6, [4, 1], [], [[5, 2], [0, 3]])
    yield stitch_sample(dtype, (2,), [])
    yield stitch_sample(dtype, (), *np.array_split(rng.permutation(LONG[2]), 2))
    if op == "DynamicStitch":
        yield stitch_sample(dtype, (2,), [0, 1, 2], [1, 1])
    yield stitch_sample(dtype, (2,), [0, -1]).raises()
