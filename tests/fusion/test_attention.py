"""Fused attention, against the same graph on the CPU."""

import functools
import re

import keras
import numpy as np
import pytest
import tensorflow as tf
import tensorflow_directml
from tensorflow.python.profiler.internal import _pywrap_profiler

from tests.overrides import (
    ON_WSL,
    forced_gemm,
    has_matrix_units,
    matrix_dispatches,
    override,
)

TOLERANCES = {"float32": 2e-5, "float16": 6e-3, "bfloat16": 4e-2}
FORWARD = {b"_DmlAttention"}
BOTH = {b"_DmlAttention", b"_DmlAttentionGrad"}


def normal(seed, dtype, *shapes):
    random = np.random.default_rng(seed)
    return [tf.cast(random.normal(size=shape).astype("float32"), dtype) for shape in shapes]


def with_gradients(attend):
    def step(q, k, v, *rest):
        with tf.GradientTape() as tape:
            tape.watch([q, k, v])
            output = attend(q, k, v, *rest)
            loss = tf.sin(output)
        return [output, *tape.gradient(loss, [q, k, v])]

    return step


def traced(function, inputs, unknown=0):
    """With the first `unknown` sizes of each input left open."""
    specs = [
        tf.TensorSpec([None] * min(unknown, len(x.shape)) + list(x.shape[unknown:]), x.dtype)
        for x in inputs
    ]
    return tf.function(function, input_signature=specs, autograph=False)


def run_on_gpu(function, *inputs):
    """The results, and which of the fused ops ran. The graph has them whether or not they do."""
    profiler = _pywrap_profiler.ProfilerSession()
    profiler.start("", {})
    try:
        with tf.device("/GPU:0"):
            results = function(*inputs)
    finally:
        profile = profiler.stop()
    return results, set(re.findall(rb":(_DmlAttention(?:Grad)?)(?!Fits|Shape)", profile))


def assert_close(results, expected, dtype):
    for got, want in zip(tf.nest.flatten(results), tf.nest.flatten(expected), strict=True):
        assert (got.shape, got.dtype) == (want.shape, want.dtype)
        got, want = (x.numpy().astype("float32") for x in (got, want))
        largest = np.abs(want[np.isfinite(want)]).max(initial=1)
        np.testing.assert_allclose(got, want, rtol=0, atol=TOLERANCES[dtype] * largest)


def check(function, inputs, fused=BOTH, unknown=0):
    results, ops = run_on_gpu(traced(function, inputs, unknown), *inputs)
    with tf.device("/CPU:0"):
        expected = traced(function, inputs, unknown)(*inputs)
    assert_close(results, expected, inputs[0].dtype.name)
    assert ops == fused


def plain(q, k, v):
    return tf.nn.softmax(tf.matmul(q, k, transpose_b=True) * 0.25) @ v


def everything(noise_dtype, q, k, v, mask, bias, seed):
    scores = tf.cast(tf.einsum("btnh,bsnh->bnts", q, k), tf.float32) / 4 + bias
    weights = tf.cast(tf.nn.softmax(tf.where(mask, scores, -1e9)), v.dtype)
    noise = tf.random.stateless_uniform(tf.shape(weights), seed, dtype=noise_dtype, alg="philox")
    return tf.einsum("bnts,bsnh->btnh", tf.where(noise >= 0.25, weights * 1.25, 0), v)


@pytest.mark.parametrize(
    ("form", "dtype"),
    [
        ("direct", "float32"),
        ("direct", "float16"),
        ("matrix", "float16"),
        ("intel", "float32"),
        ("paired", "float16"),
        *(("tiled", dtype) for dtype in TOLERANCES),
    ],
)
def test_forms_agree_with_the_graph(form, dtype):
    random = np.random.default_rng(0)
    with override("features", form) if form == "intel" else forced_gemm(form):
        on_units = form == "matrix" and has_matrix_units()
        sizes = [(70, 133, 20, 9), (65, 40, 72, 128)] if dtype == "float16" else [(133, 70, 7, 24)]
        for queries, keys, depth, width in sizes:
            shapes = (2, queries, 2, depth), (2, keys, 2, depth), (2, keys, 2, width)
            # Causal, with some rows and some whole tiles hidden.
            mask = np.tri(queries, keys, dtype=bool) & (random.random((2, 1, queries, keys)) < 0.8)
            mask[1, :, 5] = False
            inputs = [*normal(1, dtype, *shapes), tf.constant(mask)]
            inputs += [*normal(2, "float32", (2, 1, keys)), tf.constant([1, 2])]
            step = with_gradients(functools.partial(everything, dtype))
            before = matrix_dispatches()
            results, ops = run_on_gpu(traced(step, inputs), *inputs)
            assert (ops, matrix_dispatches() > before) == (BOTH, on_units)
            # The CPU's own 16-bit products keep their sums in 16 bits.
            with tf.device("/CPU:0"):
                expected = step(*[tf.cast(x, "float32") for x in inputs[:3]], *inputs[3:])
                assert_close(results, [tf.cast(x, dtype) for x in expected], dtype)


@pytest.mark.parametrize("form", ["direct", "tiled"])
@pytest.mark.parametrize("spoilt", range(3))
def test_a_mask_hides_no_nan_that_the_cpu_keeps(form, spoilt):
    def causal(q, k, v):
        scores = tf.where(np.tri(200, dtype=bool), tf.matmul(q, k, transpose_b=True), -1e9)
        return tf.nn.softmax(scores) @ v

    inputs = [each.numpy() for each in normal(0, "float32", *[(1, 200, 4)] * 3)]
    inputs[spoilt][0, 190 if spoilt else 3, 1] = np.nan
    inputs, step = list(map(tf.constant, inputs)), with_gradients(causal)
    with forced_gemm(form):
        results, ops = run_on_gpu(traced(step, inputs), *inputs)
    assert ops == BOTH
    with tf.device("/CPU:0"):
        for got, want in zip(results, step(*inputs), strict=True):
            assert np.isnan(got)[np.isnan(want)].all()


def test_matrix_units_pass_their_trial():
    inputs = normal(3, "float16", *[(1, 9, 8)] * 3)
    with override("features", "hardware" if has_matrix_units() else "hardware,bare"):
        check(plain, inputs, fused=FORWARD)
        before = matrix_dispatches()
        check(plain, inputs, fused=FORWARD)
        assert (matrix_dispatches() > before) == has_matrix_units()


@pytest.mark.parametrize("form", ["direct", "tiled"])
@pytest.mark.parametrize(("queries", "keys"), [(9, 4200), (4200, 9)])
def test_long_sums_take_several_dispatches(form, queries, keys):
    with forced_gemm(form):
        check(with_gradients(plain), normal(3, "float32", (1, queries, 4), *[(1, keys, 4)] * 2))


def keras_attention(layers, name, *args, **options):
    layer = getattr(layers, name)(*args, **options)
    layer(tf.ones((1, 2, 8)), tf.ones((1, 2, 8)))
    return layer


@pytest.mark.parametrize("unknown", [0, 2])
@pytest.mark.parametrize("kind", ["causal", "masked", "grouped", "mixed", "tf_keras"])
def test_layers(kind, unknown):
    layers = pytest.importorskip("tf_keras").layers if kind == "tf_keras" else keras.layers
    # With any dropout, Keras spells attention out in another way.
    options = {"dropout": 0.1} if kind in ("masked", "mixed") else {}
    dtype = "float16" if kind == "mixed" else "float32"
    with tf.device("/CPU:0"):
        if kind == "grouped":
            layer = keras_attention(layers, "GroupQueryAttention", 8, 4, 2)
        else:
            policy = "mixed_float16" if kind == "mixed" else None
            layer = keras_attention(layers, "MultiHeadAttention", 2, 8, dtype=policy, **options)
    mask = np.random.default_rng(0).random((3, 11, 11)) < 0.7
    mask[0, 3] = False

    def attend(q, k, v, mask):
        given = {} if kind == "causal" else {"attention_mask": mask}
        return layer(q, v, k, use_causal_mask=kind != "masked", **given)

    inputs = [*normal(4, dtype, *[(3, 11, 8)] * 3), tf.constant(mask)]
    check(with_gradients(attend), inputs, unknown=unknown)


@pytest.mark.parametrize("unknown", [0, 2])
def test_llama_style_casts(unknown):
    def attend(q, k, v, mask):
        k, v = (keras.ops.repeat(x, 2, axis=2) for x in (k, v))
        scores = keras.ops.einsum("bquh,bkuh->buqk", q, k) * tf.cast(0.35, q.dtype)
        weights = softmax(tf.cast(scores, "float32"), mask[:, None])
        return keras.ops.einsum("buqk,bkuh->bquh", tf.cast(weights, q.dtype), v)

    softmax = keras.layers.Softmax(dtype="float32")
    inputs = normal(5, "float16", (2, 13, 4, 8), *[(2, 13, 2, 8)] * 2)
    mask = tf.constant(np.tri(13, dtype=bool)[None].repeat(2, 0))
    check(with_gradients(attend), [*inputs, mask], unknown=unknown)


def test_queries_that_share_keys():
    def attend(q, k, v):
        weights = tf.nn.softmax(tf.einsum("btkgh,bskh->bkgts", q, k))
        return tf.einsum("bkgts,bskh->btkgh", weights, v)

    check(with_gradients(attend), normal(6, "float32", (2, 9, 2, 3, 4), *[(2, 10, 2, 4)] * 2))
    check(with_gradients(plain), normal(6, "float32", (2, 3, 9, 4), *[(2, 1, 10, 4)] * 2))


@pytest.mark.parametrize("layers", ["keras", "tf_keras"])
def test_dropout_draws_what_the_unfused_graph_does(layers):
    def two_steps(fusion):
        package = pytest.importorskip(layers)
        package.utils.set_random_seed(7)
        layer = keras_attention(package.layers, "MultiHeadAttention", 2, 8, dropout=0.5)
        step = with_gradients(lambda q, k, v: layer(q, v, k, training=True))
        inputs = normal(7, "float32", *[(2, 11, 8)] * 3)
        with override("fusion", fusion):
            function = traced(step, inputs, unknown=1)
            return [run_on_gpu(function, *inputs) for _ in range(2)]

    for (results, ops), (expected, _) in zip(two_steps(1), two_steps(0), strict=True):
        assert_close(results, expected, "float32")
        assert ops == BOTH


@pytest.mark.parametrize("form", ["direct", "tiled"])
@pytest.mark.parametrize("fill", [-1e9, -np.inf])
@pytest.mark.parametrize("way", ["added", "selected", "zeroed"])
def test_rows_that_are_wholly_masked(way, fill, form):
    def attend(q, k, v, mask):
        scores = tf.matmul(q, k, transpose_b=True)
        hidden = (
            scores + tf.where(mask, 0.0, fill) if way == "added" else tf.where(mask, scores, fill)
        )
        weights = tf.nn.softmax(hidden)
        return (tf.where(mask, weights, 0.0) if way == "zeroed" else weights) @ v

    mask = np.tri(70, dtype=bool)[None].repeat(2, 0)
    mask[1, 2] = False
    with forced_gemm(form):
        check(with_gradients(attend), [*normal(8, "float32", *[(2, 70, 4)] * 3), tf.constant(mask)])


def test_other_shapes_get_the_graphs_own_values_and_errors():
    def attend(q, k, v, bias):
        return tf.nn.softmax(tf.matmul(q, k, transpose_b=True) + bias) @ v

    step = with_gradients(attend)
    specs = [tf.TensorSpec([None] * 3)] * 3 + [tf.TensorSpec(None)]
    on_gpu, on_cpu = (tf.function(step, input_signature=specs, autograph=False) for _ in range(2))
    for shapes, fused in [
        ([(2, 9, 4), (2, 5, 4), (2, 5, 3), (9, 1)], BOTH),
        ([(1, 9, 4), (1, 5, 4), (1, 5, 3), (3, 2, 9, 5)], set()),
        ([(2, 1, 4), (2, 5, 4), (2, 5, 3), (9, 5)], set()),
        ([(0, 9, 4), (0, 5, 4), (0, 5, 3), ()], set()),
        ([(1, 9, 200), (1, 5, 200), (1, 5, 3), ()], set()),
    ]:
        inputs = [x / 2 for x in normal(9, "float32", *shapes)]
        results, ops = run_on_gpu(on_gpu, *inputs)
        with tf.device("/CPU:0"):
            assert_close(results, on_cpu(*inputs), "float32")
        assert ops == fused
    with pytest.raises(tf.errors.InvalidArgumentError, match="Matrix size-incompatible"):
        run_on_gpu(on_gpu, *normal(9, "float32", (2, 9, 4), (2, 5, 3), (2, 5, 3), ()))
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"(?i)incompatible shapes"):
        run_on_gpu(on_gpu, *normal(9, "float32", (2, 9, 4), (2, 5, 4), (2, 5, 3), (9, 4)))


def test_what_is_not_attention_stays_as_it_is():
    def returns_weights(q, k, v):
        weights = tf.nn.softmax(tf.matmul(q, k, transpose_b=True))
        return weights @ v, weights

    def has_another_gradient(q, k, v):
        halved = tf.custom_gradient(lambda x: (tf.identity(x), lambda dy: dy * 0.5))
        return halved(tf.nn.softmax(tf.matmul(q, k, transpose_b=True))) @ v

    def regroups(q, k, v):
        weights = tf.nn.softmax(tf.reshape(tf.matmul(q, k, transpose_b=True), [1, 18, 9]))
        return weights @ v[:1], tf.shape(weights)

    inputs = normal(10, "float32", *[(2, 9, 4)] * 3)
    check(regroups, inputs, fused=set(), unknown=1)
    check(returns_weights, inputs, fused=set())
    check(with_gradients(has_another_gradient), inputs, fused=set())


def test_in_loops_branches_and_jacobians():
    def in_loop(q, k, v):
        def body(i, x):
            return i + 1, tf.cond(i % 2 == 0, lambda: with_gradients(plain)(x, k, v)[1], lambda: -x)

        return tf.while_loop(lambda i, _: i < 3, body, [0, q])[1]

    def jacobian(q, k, v):
        with tf.GradientTape() as tape:
            tape.watch(q)
            output = plain(q, k, v)
        return output, tape.jacobian(output, q)

    inputs = normal(11, "float32", *[(2, 9, 4)] * 3)
    check(in_loop, inputs)
    check(plain, inputs, fused=FORWARD)
    results, _ = run_on_gpu(traced(jacobian, inputs), *inputs)
    with tf.device("/CPU:0"):
        assert_close(results, traced(jacobian, inputs)(*inputs), "float32")


@pytest.mark.skipif(ON_WSL, reason="only a fused program keeps TensorFlow from folding it again")
@pytest.mark.parametrize("is_folded", [False, True])
def test_a_constant_mask_is_kept_once_for_all_heads(is_folded):
    mask = np.broadcast_to(np.tri(200, dtype=bool), (3, 4, 200, 200))

    def causal(q, k, v):
        # What TensorFlow folds, it lists without the run of values at its end.
        kept = tf.ones(mask.shape, tf.bool) & mask[0, 0] if is_folded else mask
        return tf.nn.softmax(tf.where(kept, tf.matmul(q, k, transpose_b=True), -1e9)) @ v

    inputs = normal(0, "float32", *[(3, 4, 200, 4)] * 3)
    before = tensorflow_directml.stats().upload_bytes
    run_on_gpu(traced(causal, inputs), *inputs)
    assert tensorflow_directml.stats().upload_bytes - before < mask.size / 2
    check(with_gradients(causal), inputs)


def test_memory_grows_with_the_length_alone():
    def attend(q, k, v):
        return tf.nn.dropout(tf.nn.softmax(tf.matmul(q, k, transpose_b=True)), 0.1) @ v

    with tf.device("/GPU:0"):
        inputs = normal(12, "float32", *[(1, 1024, 4)] * 3)
        tf.config.experimental.reset_memory_stats("GPU:0")
        before = tf.config.experimental.get_memory_info("GPU:0")["current"]
        traced(with_gradients(attend), inputs)(*inputs)[0].numpy()
    assert tf.config.experimental.get_memory_info("GPU:0")["peak"] - before < 1024 * 1024 // 2
