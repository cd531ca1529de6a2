"""Every op of the table, in every dtype, against TensorFlow's CPU kernel."""

import itertools
import zlib

import pytest
import tensorflow as tf

from tests.builds.facts import RELEASE, needs_reference_variables, stays_on_cpu
from tests.ops.harness import check, lacks_float64
from tests.ops.sample import FEW
from tests.ops.samples import source_of
from tests.overrides import GEMM_VARIANTS, forced_gemm, override
from tools.op_table import OPS
from tools.op_table.built_in import BUILT_IN
from tools.op_table.lists import VARIANT

ONE_OF_EACH_WIDTH = ("bool", "float16", "float32", "int64", "complex128")


def ways(source, dtype):
    """Each variant of the matrix product, or None, with the features that the device is given."""
    for gemm in GEMM_VARIANTS if source.gemm and dtype != "float64" else [None]:
        if gemm != "matrix" or dtype == "float16":
            yield gemm, ""
    # The plans for real GPUs, and the shaders for one that has no optional feature.
    if dtype in ("float32", "float16") and not (source.gemm and dtype == "float32"):
        yield None, "hardware" if dtype == "float32" else "hardware,bare"


def marks_of(op):
    if op in ("Digamma", "SeluGrad") and RELEASE < (2, 22):
        return [pytest.mark.xfail(reason="2.22 changed the CPU's result at 0 or NaN", strict=True)]
    return [needs_reference_variables] if stays_on_cpu(op) else []


def main_dtype(row, otherwise):
    return "float32" if "float32" in row.types else (row.types or [otherwise])[0]


def is_sampled(name, row, dtype, features):
    """Without --thorough, a shader runs in its row's main dtype, and in an eighth of the rest."""
    return (dtype == main_dtype(row, dtype) and not features) or zlib.crc32(name.encode()) % 8 == 0


def cases():
    seen = set()
    for row in OPS:
        source = source_of(row.name)
        if source is None or row.types == VARIANT:
            continue
        for dtype in row.types or source.dtypes or [None]:
            for gemm, features in ways(source, dtype):
                name = "-".join(filter(None, [row.name, dtype, gemm, features]))
                if name not in seen and (row.where == "shader" or not features):
                    seen.add(name)
                    marks = marks_of(row.name)
                    if row.where == "shader" and not is_sampled(name, row, dtype, features):
                        marks.append(pytest.mark.thorough)
                    yield pytest.param(row, dtype, gemm, features, id=name, marks=marks)


def test_every_row_has_samples():
    # test_built_in.py covers the ops on lists, and test_cudnn.py and tests/fusion these.
    networks = {row.name for row in OPS if row.name.startswith(("CudnnRNN", "_Dml"))}
    assert {row.name for row in OPS if source_of(row.name) is None} <= {*BUILT_IN, *networks}


@pytest.mark.usefixtures("strict_placement")
@pytest.mark.parametrize(("row", "dtype", "gemm", "features"), list(cases()))
def test_op(row, dtype, gemm, features):
    only_moved = "complex128" in row.types and dtype not in ONE_OF_EACH_WIDTH
    generated = source_of(row.name).generate(row.name, dtype)
    samples = list(itertools.islice(generated, FEW if only_moved else None))
    assert any(not (sample.invalid or sample.on_host) for sample in samples)

    in_a_graph_too = dtype == main_dtype(row, dtype) and not features
    failures, dispatches = [], 0
    with forced_gemm(gemm or ""), override("features", features):
        for index, sample in enumerate(samples):
            try:
                dispatches += check(row.name, sample, graph=in_a_graph_too and index == 0)
            except (AssertionError, tf.errors.OpError) as error:
                failures.append(f"{index}: {sample}\n    {error}")
    if failures:
        pytest.fail("\n".join(failures), pytrace=False)
    if row.where == "shader" and not lacks_float64(row.name, [dtype]):
        assert dispatches, "no sample ran a shader"
