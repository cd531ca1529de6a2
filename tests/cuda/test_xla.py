"""Every way of asking for XLA gives the CPU's results."""

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.compiler.tf2xla.ops import gen_xla_ops
from tensorflow.compiler.tf2xla.python import xla

from tests.counting import counting

pytestmark = pytest.mark.usefixtures("gpu")
X = np.linspace(-1, 1, 9, dtype="float32").reshape(3, 3)
EXPECTED = 2 * np.tanh(X @ X + 1) - X.sum()


def formula(x):
    return 2 * tf.tanh(x @ x + 1) - tf.reduce_sum(x)


def in_jit_scope(x):
    with tf.xla.experimental.jit_scope():
        return formula(x)


def in_cluster(x):
    return tf.xla.experimental.compile(formula, [x])[0]


def traced_for_the_cpu():
    with tf.device("CPU"):
        return tf.function(formula, jit_compile=True).get_concrete_function(tf.TensorSpec([3, 3]))


def in_session(function, x, jit_level=0):
    config = tf.compat.v1.ConfigProto()
    config.graph_options.optimizer_options.global_jit_level = jit_level
    with tf.Graph().as_default(), tf.compat.v1.Session(config=config) as session:
        fed = tf.compat.v1.placeholder("float32", [3, 3])
        return session.run(function(fed), {fed: X})


def imported(x):
    inner = traced_for_the_cpu()
    outer = tf.function(lambda x: inner(x)).get_concrete_function(tf.TensorSpec([3, 3]))
    graph, output = outer.graph.as_graph_def(), outer.outputs[0].name
    assert "_XlaMustCompile" in str(graph)
    return in_session(lambda fed: tf.import_graph_def(graph, {"x": fed}, [output])[0], x)


WAYS = {
    "jit_compile": lambda x: tf.function(formula, jit_compile=True)(x),
    "experimental_compile": lambda x: tf.function(formula, experimental_compile=True)(x),
    "jit_scope": lambda x: tf.function(in_jit_scope)(x),
    "compile": in_cluster,
    "compile in a function": lambda x: tf.function(in_cluster)(x),
    "compile in a session": lambda x: in_session(in_cluster, x),
    "global_jit_level": lambda x: in_session(formula, x, jit_level=2),
    "traced for the CPU": lambda x: traced_for_the_cpu()(x),
    "an imported graph": imported,
}


@pytest.mark.parametrize("way", WAYS)
def test_asking_for_compilation_runs_on_the_gpu(way):
    with counting() as work:
        np.testing.assert_allclose(WAYS[way](tf.constant(X)), EXPECTED, atol=1e-5)
    assert work.dispatches and not work.fallbacks


ROW, BAD, SQUARE = [1.0, 2, 3], [-1, 1, 7], [[1.0, 2], [3, 4]]
WHOLE = np.int64([5, -5, 0])


def summed_in_a_loop(x):
    return tf.while_loop(lambda i, _: i < 5, lambda i, s: (i + 1, s * 10 + x[i]), (0, 0.0))[1]


def with_a_variable(rows):
    variable = tf.Variable(ROW)

    def update(rows):
        variable.scatter_add(tf.IndexedSlices(tf.ones(3), rows))
        return tf.gather(variable, rows)

    return tf.function(update, jit_compile=True)(rows)


def compiled(function):
    return lambda *inputs: tf.function(function, jit_compile=True, autograph=False)(*inputs)


# TensorFlow's own kernels raise an error for each of these.
BAD_DATA = {
    "gather": (compiled(tf.gather), ROW, BAD),
    "gather_nd": (compiled(tf.gather_nd), SQUARE, [[5, 0], [-1, 1]]),
    "scatter_nd": (compiled(lambda x, i: tf.scatter_nd(i[:, None], x, [3])), ROW, BAD),
    "scatter": (compiled(lambda x, i: tf.tensor_scatter_nd_add(x, i[:, None], x)), ROW, BAD),
    "segments": (compiled(lambda x, i: tf.math.unsorted_segment_sum(x, i, 3)), ROW, BAD),
    "labels": (compiled(tf.nn.sparse_softmax_cross_entropy_with_logits), [1, -100], SQUARE),
    "index in a loop": (compiled(summed_in_a_loop), ROW),
    "division": (compiled(lambda a, b: (a // b, a % b)), WHOLE, WHOLE * 0),
    "power": (compiled(tf.pow), WHOLE // 5, WHOLE * 0 - 1),
    "check": (compiled(lambda x: tf.debugging.check_numerics(x, "x")), [np.nan]),
    "list": (compiled(lambda x, i: tf.TensorArray("float32", 3).unstack(x).read(i)), ROW, 7),
    "variable": (with_a_variable, BAD),
}


@pytest.mark.parametrize("name", BAD_DATA)
def test_bad_data_gives_xlas_result(name):
    function, *inputs = BAD_DATA[name]
    with tf.device("CPU"):
        expected = function(*map(tf.constant, inputs))
    np.testing.assert_allclose(function(*map(tf.constant, inputs)), expected, rtol=1e-6)


def test_a_saved_function_keeps_asking_for_xla_and_runs_on_the_gpu(tmp_path):
    module = tf.Module()
    module.function = tf.function(tf.gather, jit_compile=True)
    module.function(tf.constant(ROW), tf.constant(BAD))
    tf.saved_model.save(module, str(tmp_path))
    saved = (tmp_path / "saved_model.pb").read_bytes()
    assert b"_XlaMustCompile" in saved and b"_for_gpu" not in saved
    result = tf.saved_model.load(str(tmp_path)).function(tf.constant(ROW), tf.constant(BAD))
    assert "GPU" in result.device and result.numpy().tolist() == [1, 2, 3]


def test_a_dataset_keeps_xla():
    gather = tf.function(tf.gather, jit_compile=True)
    data = tf.data.Dataset.from_tensors((ROW, BAD)).map(gather)
    assert next(iter(data)).numpy().tolist() == [1, 2, 3]
    assert tf.function(lambda: next(iter(data)) * 2)().numpy().tolist() == [2, 4, 6]


def test_flags_and_optimizer_options(run_python):
    code = """
    import numpy as np, tensorflow as tf
    from tests.cuda.test_xla import EXPECTED, X, formula
    np.testing.assert_allclose(tf.function(formula)(X), EXPECTED, atol=1e-5)
    tf.config.optimizer.set_jit(True)
    tf.config.experimental.enable_mlir_bridge()
    passes = "auto_mixed_precision pin_to_host_optimization layout_optimizer remapping"
    tf.config.optimizer.set_experimental_options(dict.fromkeys(passes.split(), True))
    np.testing.assert_allclose(tf.function(lambda x: formula(x))(X), EXPECTED, atol=1e-5)
    """
    run_python(code, TF_XLA_FLAGS="--tf_xla_auto_jit=2 --tf_xla_cpu_global_jit")


def test_the_compilers_text_is_the_cpus():
    function = tf.function(formula, jit_compile=True)
    function(X)
    assert "tanh" in function.experimental_get_compiler_ir(tf.constant(X))("hlo")


@pytest.mark.parametrize("nested", [False, True])
def test_a_compiled_function_under_the_cpu_reaches_the_gpus_variables(nested):
    captured, given = tf.Variable(2.0), tf.Variable(3.0)
    inner = tf.function(
        lambda other: captured.assign_add(1) * 0 + captured * other, jit_compile=True
    )
    function = tf.function(lambda other: inner(other)) if nested else inner
    with tf.device("CPU"), tf.GradientTape() as tape:
        product = function(given)
    assert [float(each) for each in (product, *tape.gradient(product, [captured, given]))] == [
        9,
        3,
        3,
    ]


@pytest.mark.parametrize("data_format", ["channels_last", "channels_first"])
def test_a_model_of_the_gpu_trains_under_the_cpu_and_exports_for_it(
    data_format, run_python, tmp_path
):
    import keras

    layers = [
        keras.layers.Conv2D(4, 2, groups=2, data_format=data_format),
        keras.layers.Conv2D(4, 2, data_format=data_format),
        keras.layers.DepthwiseConv2D(2, data_format=data_format),
    ]
    model = keras.Sequential([keras.Input((4, 4, 4)), *layers, keras.layers.Flatten()])
    model.compile("sgd", "mse")
    x, y = np.ones((2, 4, 4, 4), "float32"), np.ones((2, 4), "float32")
    before = model.evaluate(x, y, verbose=0)
    with tf.device("CPU"):
        np.testing.assert_allclose(model.train_on_batch(x, y), before, rtol=1e-5)
    model.export(tmp_path, verbose=False)
    np.save(tmp_path / "expected.npy", model(x))
    code = """
    import sys, numpy as np, tensorflow as tf
    loaded = tf.saved_model.load(sys.argv[1])
    result = loaded.serve(tf.ones([2, 4, 4, 4]))
    np.testing.assert_allclose(result, np.load(sys.argv[1] + "/expected.npy"), atol=1e-5)
    """
    run_python(code, tmp_path, DML_VISIBLE_DEVICES="-1", TF_ENABLE_ONEDNN_OPTS="0")


def test_other_xla_ops_run_on_the_host_and_are_counted():
    with counting() as work:
        padded = xla.pad(gen_xla_ops.xla_einsum(X, X, "ij,jk->ik"), 0.0, [1, 0], [0, 0], [0, 0])
    np.testing.assert_allclose(padded, np.pad(X @ X, [(1, 0), (0, 0)]), atol=1e-6)
    assert work.fallbacks == {"XlaEinsum": 1, "XlaPad": 1}


def test_an_xla_op_that_calls_a_function_needs_a_graph():
    add = tf.function(lambda a, b: a + b).get_concrete_function(*[tf.TensorSpec([])] * 2)

    def total(x):
        return xla.reduce(x * 2, 0.0, [0], add)

    np.testing.assert_allclose(tf.function(total)(X), 2 * X.sum(0), atol=1e-6)
    with pytest.raises(tf.errors.UnimplementedError, match=r'tf\.device\("CPU"\)'):
        total(tf.constant(X))


def test_a_window_too_large_gets_the_cpus_error():
    def error(device):
        with tf.device(device), pytest.raises(tf.errors.OpError) as caught:
            xla.dynamic_update_slice(tf.zeros([2, 2]), tf.ones([3, 1]), [0, 0])
        return type(caught.value)

    assert error("GPU") is error("CPU")


def test_a_cache_is_updated_in_place_and_the_loop_never_waits():
    @tf.function
    def fill(cache, count):
        for index in tf.range(count):
            cache = xla.dynamic_update_slice(cache, cache[:1] + 1, [index, 0])
        return cache

    def dispatches(count):
        cache, count = tf.zeros([64, 16]), tf.constant(count)
        with counting() as work:
            filled = fill(cache, count)
        assert work.readbacks == 0 and not work.fallbacks and not cache.numpy().any()
        assert filled[count - 1, 0] == 2
        return work.dispatches

    dispatches(2)
    assert dispatches(30) - dispatches(20) == 10 * 2  # The sum, and the copy of one row.
