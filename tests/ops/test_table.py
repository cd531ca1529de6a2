"""Every op of the table, in every dtype, against TensorFlow's CPU kernel."""

import contextlib
import itertools

import pytest
import tensorflow as tf

from tests.ops.harness import check
from tests.ops.sample import FEW
from tests.ops.samples import source_of
from tests.overrides import GEMM_VARIANTS, override
from tools.op_table import OPS
from tools.op_table.built_in import BUILT_IN
from tools.op_table.lists import VARIANT

ONE_OF_EACH_WIDTH = ("bool", "float16", "float32", "int64", "complex128")


def cases():
    seen = set()
    for row in OPS:
        source = source_of(row.name)
        if source is None or row.types == VARIANT:
            continue
        for dtype in row.types or source.dtypes or [None]:
            for gemm in GEMM_VARIANTS if source.gemm else [None]:
                name = "-".join(filter(None, [row.name, dtype, gemm]))
                if name not in seen:
                    seen.add(name)
                    yield pytest.param(row, dtype, gemm, id=name)


def test_every_row_has_samples():
    # test_built_in.py covers the ops on lists.
    assert {row.name for row in OPS if source_of(row.name) is None} <= set(BUILT_IN)


@pytest.mark.usefixtures("strict_placement")
@pytest.mark.parametrize(("row", "dtype", "gemm"), list(cases()))
def test_op(row, dtype, gemm):
    only_moved = "complex128" in row.types and dtype not in ONE_OF_EACH_WIDTH
    generated = source_of(row.name).generate(row.name, dtype)
    samples = list(itertools.islice(generated, FEW if only_moved else None))
    assert any(not (sample.invalid or sample.on_host) for sample in samples)

    first_dtype = dtype == (row.types or [dtype])[0]
    failures, dispatches = [], 0
    with override("gemm", gemm) if gemm else contextlib.nullcontext():
        for index, sample in enumerate(samples):
            try:
                dispatches += check(row.name, sample, graph=first_dtype and index == 0)
            except (AssertionError, tf.errors.OpError) as error:
                failures.append(f"{index}: {sample}\n    {error}")
    if failures:
        pytest.fail("\n".join(failures), pytrace=False)
    assert dispatches or row.where != "shader", "no sample ran a shader"
