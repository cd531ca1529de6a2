"""In a graph, int32 data stays on the GPU, and shape arithmetic on the host."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from tests.counting import counting
from tests.sweeps import first_of

CPU = "/CPU:0"
ROWS, COLUMNS = 64, 300
LITTLE = 1024
"""Bytes: far less than any tensor of ROWS × COLUMNS."""


def floats(seed=0):
    return np.random.default_rng(seed).standard_normal((ROWS, COLUMNS)).astype("float32")


def compare(gpu, function, *arrays, signature=None):
    """Gives the work that the GPU's run took, once its results have matched the CPU's."""

    def run(device):
        with tf.device(device):
            inputs = [tf.identity(array) for array in arrays]
            traced = tf.function(function, input_signature=signature, autograph=False)
            traced(*inputs)  # Constants are uploaded once.
            with counting() as work:
                return [each.numpy() for each in tf.nest.flatten(traced(*inputs))], work

    (expected, _), (got, work) = run(CPU), run(gpu)
    for ours, theirs in zip(got, expected, strict=True):
        assert np.asarray(ours).dtype == np.asarray(theirs).dtype
        np.testing.assert_array_equal(ours, theirs)
    return work


def bits(x):
    return tf.bitcast(x, tf.int32)


def in_a_loop(x):
    def step(i, ids):
        return i + 1, tf.roll(ids, i, 1) * 31 + i

    return tf.reduce_sum(tf.while_loop(lambda i, _: i < 5, step, [0, bits(x)])[1])


def in_a_branch(x):
    ids = bits(x)
    return tf.reduce_max(tf.cond(x[0, 0] > 0, lambda: ids // 3, lambda: tf.abs(ids) % 7))


def confusion(x):
    classes = tf.reshape(bits(x), [-1]) % 5
    return tf.math.confusion_matrix(classes, classes[::-1], 5)


def reshaped_by_its_own_shape(x):
    ids = tf.expand_dims(bits(x) + 1, 0)
    return tf.reduce_min(tf.reshape(ids, [tf.shape(ids)[1], -1]), 1)


CHAINS = {
    "keras_argmax": lambda x: keras.ops.argmax(x, -1),
    "wrapping_sum": lambda x: tf.reduce_sum(bits(x) * 1103515245 + 12345, 1),
    "mask": lambda x: tf.reduce_sum(tf.cast(tf.cumsum(tf.cast(x > 0, tf.int32), 1) > 9, "float32")),
    "top_k": lambda x: tf.reduce_sum(tf.gather(tf.range(COLUMNS) * 7, tf.math.top_k(x, 99)[1])),
    "bincount": lambda x: tf.math.bincount(bits(x) % 7),
    "one_hot": lambda x: tf.reduce_sum(tf.one_hot(bits(x) % 3, 3, dtype=tf.int32), [0, 1]),
    **{each.__name__: each for each in (in_a_loop, in_a_branch, confusion)},
    "reshaped_by_its_own_shape": reshaped_by_its_own_shape,
}


@pytest.mark.parametrize("shape", [(ROWS, COLUMNS), (None, None)], ids=["known", "unknown"])
@pytest.mark.parametrize("name", CHAINS)
def test_a_chain_stays_on_the_gpu(gpu, name, shape):
    work = compare(gpu, CHAINS[name], floats(), signature=[tf.TensorSpec(shape)])
    assert work.readback_bytes < LITTLE and work.upload_bytes < 2 * LITTLE and not work.fallbacks


def test_a_mask_made_from_a_shape_is_made_on_the_gpu(gpu):
    def causal(x):
        ones = tf.ones(tf.shape(x), tf.int32)
        return tf.reduce_max(tf.where(tf.cumsum(ones, 0) >= tf.cumsum(ones, 1), x, -9.0))

    work = compare(gpu, causal, floats(), signature=[tf.TensorSpec([None, None])])
    assert work.upload_bytes < LITTLE and work.readbacks == 1 and not work.fallbacks


def test_a_loop_on_large_data_reads_back_only_its_condition(gpu):
    work = compare(gpu, lambda x: tf.reduce_sum(keras.ops.gcd(bits(x) % 99, 60)), floats())
    assert work.readback_bytes < LITTLE and not work.fallbacks


def test_what_starts_and_ends_on_the_host_stays_there(gpu):
    work = compare(gpu, lambda ids: tf.reshape(ids * 3 + 1, [-1]) // 2, floats().view("int32"))
    assert work.dispatches == work.uploads == work.readbacks == 0


def test_a_size_from_the_gpu_is_read_back_once(gpu):
    def trimmed(x):
        count = tf.reduce_max(tf.reduce_sum(tf.cast(x > 1, tf.int32), 1))
        return tf.reduce_max(x[:, : count + 1]) + tf.reduce_max(tf.tile(x, [count // 9, 1]))

    assert compare(gpu, trimmed, floats()).readbacks == 2


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda ids: ids // (ids - ids[0, 0]), "Integer division by zero"),
        (lambda ids: ids + ids[:, :7], "Incompatible shapes"),
        (lambda ids: tf.reshape(ids, [7, -1]), "requires a multiple of 7"),
        (lambda ids: tf.gather(ids, ids[0]), "out of range|is not in"),
    ],
)
def test_errors_are_the_cpus(gpu, function, message):
    for device in (CPU, gpu):
        traced = tf.function(
            lambda x: tf.reduce_sum(function(bits(x))), [tf.TensorSpec([None] * 2)]
        )
        with tf.device(device), pytest.raises(tf.errors.InvalidArgumentError, match=message):
            traced(floats()).numpy()


STEPS = [
    *(tf.add, tf.subtract, tf.multiply, tf.maximum, tf.bitwise.bitwise_xor, tf.bitwise.right_shift),
    lambda a, b: a // (b % 9 + 1),
    lambda a, b: a * 1 + tf.zeros_like(b),
    lambda a, b: a * a + b + b,
    lambda a, b: tf.where(a < b, a, 7),
    lambda a, b: a + tf.shape(b)[1],
    lambda a, b: a - tf.reduce_sum(b),
    lambda a, b: a + tf.argmax(b, 0, tf.int32),
    lambda a, b: tf.reshape(tf.transpose(a), tf.shape(b)),
    lambda a, b: tf.concat([a[:, 9:], tf.identity(b)[:, :9]], 1),
    lambda a, b: tf.cast(tf.cast(a, tf.int64) * 3, tf.int32) + tf.cast(b > 0, tf.int32),
    lambda a, b: bits(tf.bitcast(a, tf.uint32)) + tf.squeeze(b[None], 0),
    lambda a, b: tf.truncatemod(a, 11) + b,
    lambda a, b: tf.cond(tf.reduce_max(a) % 2 == 0, lambda: a + b, lambda: b),
    lambda a, b: tf.while_loop(lambda i, _: i < b[0, 0] % 3, lambda i, c: (i + 1, c + b), (0, a))[
        1
    ],
]


@pytest.mark.parametrize("seed", first_of(range(20), 8))
def test_random_graphs(gpu, seed):
    def function(x, ids):
        random, made = np.random.default_rng(seed), [bits(x), ids, tf.cast(x * 99, tf.int32)]
        for step in random.choice(len(STEPS), 9):
            made.append(STEPS[step](*(made[i] for i in random.choice(len(made), 2))))
        return [made[-1], *(tf.reduce_sum(each) for each in made[3::2])]

    shape = (None, COLUMNS) if seed % 2 else (ROWS, COLUMNS)
    signature = [tf.TensorSpec(shape), tf.TensorSpec(shape, tf.int32)]
    compare(gpu, function, floats(seed), floats(seed + 1).view("int32"), signature=signature)


def test_a_session_can_feed_and_fetch_any_of_it(gpu):
    with tf.Graph().as_default(), tf.device(gpu), tf.compat.v1.Session() as session:
        x = tf.compat.v1.placeholder(tf.float32, [None, None])
        flat = tf.reshape(bits(x) + 1, [-1])
        total = tf.reduce_sum(flat * 3)
        want = floats().view("int32").ravel() + 1
        got = session.run([flat, total], {x: floats()})
        np.testing.assert_array_equal(got[0], want)
        assert got[1] == session.run(total, {flat: want}) == (want * 3).sum(dtype="int32")


def classifier(random):
    model = keras.Sequential([keras.Input((8,)), keras.layers.Dense(600)])
    metrics = ["accuracy", keras.metrics.SparseTopKCategoricalAccuracy()]
    return model, metrics, random.random((64, 8), "float32"), random.integers(600, size=64)


def segmenter(random):
    model = keras.Sequential([keras.Input((96, 96, 1)), keras.layers.Conv2D(3, 1)])
    metrics = ["accuracy", keras.metrics.MeanIoU(3, "iou", sparse_y_pred=False)]
    labels = random.integers(3, size=(2, 96, 96), dtype="int32")
    return model, metrics, random.random((2, 96, 96, 1), "float32"), labels


def language_model(random):
    ids = keras.Input((None,), dtype="int32")
    x = keras.layers.Embedding(90, 4, mask_zero=True)(ids)
    x = keras.layers.MultiHeadAttention(1, 4)(x, x, use_causal_mask=True)
    metrics = ["accuracy", keras.metrics.SparseTopKCategoricalAccuracy()]
    text = random.integers(90, size=(8, 33), dtype="int32")
    return keras.Model(ids, keras.layers.Dense(90)(x)), metrics, text[:, :-1], text[:, 1:]


@pytest.mark.parametrize("task", first_of([classifier, segmenter, language_model], 2))
def test_a_step_with_metrics_reads_back_little(gpu, task):
    def fit(device):
        keras.utils.set_random_seed(0)
        with tf.device(device):
            model, metrics, x, y = task(np.random.default_rng(0))
            loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
            model.compile("adam", loss, metrics=metrics, jit_compile=False)
            with tf.device(CPU):
                batches = tf.data.Dataset.from_tensor_slices((x, y)).batch(len(x))
            with counting() as work:
                history = model.fit(batches, shuffle=False, verbose=0).history
        return history, work

    (expected, _), (got, work) = fit(CPU), fit(gpu)
    assert work.readback_bytes < LITTLE and not work.fallbacks
    for name, values in expected.items():
        np.testing.assert_allclose(got[name], values, rtol=1e-4)
