"""What is fused, what must not be, and that nothing of it is ever saved."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from tests.defects import DEFECT
from tests.fusion.comparing import compare, run
from tests.ops.sample import reseed, values

pytestmark = pytest.mark.usefixtures("gpu")


def floats(*shapes):
    reseed(0)
    return [values(shape, "float32") for shape in shapes]


def test_a_chain_is_one_dispatch():
    def chain(_, x, y):
        return tf.tanh(x * y + 1) - tf.sqrt(tf.abs(x))

    assert compare(chain, floats((5, 8), (8,))) == (6, 1)


@pytest.mark.parametrize("activation", [tf.identity, tf.nn.relu, tf.nn.relu6])
def test_bias_and_activation_join_the_product(activation):
    def dense(_, x, weights, bias):
        return activation(tf.nn.bias_add(x @ weights, bias))

    def convolution(_, x, weights, bias):
        return activation(tf.nn.bias_add(tf.nn.conv2d(x, weights, 1, "VALID"), bias))

    assert compare(dense, floats((5, 70), (70, 9), (9,)))[1] == 1
    assert compare(convolution, floats((2, 5, 5, 3), (3, 3, 3, 8), (8,)))[1] == 1


@pytest.mark.parametrize(
    ("kind", "options", "in_one_dispatch"), [("Adam", {}, 3), ("SGD", {"momentum": 0.9}, 5)]
)
def test_an_optimizer_updates_several_variables_in_one_dispatch(kind, options, in_one_dispatch):
    def dispatches(count):
        with tf.device("/GPU:0"):
            variables = [tf.Variable(value) for value in floats(*[(n + 2,) for n in range(count)])]
            optimizer = getattr(keras.optimizers, kind)(**options)
            optimizer.build(variables)
        return run(
            lambda _, *slopes: optimizer.apply(slopes, variables) or 0,
            [variable.numpy() for variable in variables],
            (),
            fusion=True,
        ).dispatches

    assert dispatches(10 + 2 * in_one_dispatch) - dispatches(10) == 2


@pytest.mark.parametrize(
    ("repeat", "dispatches"),
    [
        (lambda x: tf.tile(x, [6, 1]), 1),
        (lambda x: tf.broadcast_to(x, [6, 4]), 1),
        (lambda x: tf.tile(x[:, :2], [6, 2]), 2),  # No strides can repeat two columns.
    ],
)
def test_a_repeated_input_is_not_written_out(repeat, dispatches):
    assert compare(lambda _, x, y: repeat(x) * y, floats((1, 4), (6, 4)))[1] <= dispatches


def test_repetitions_may_change_and_be_wrong():
    @tf.function(input_signature=[tf.TensorSpec(None), *[tf.TensorSpec(None, tf.int32)] * 2])
    def function(x, multiples, shape):
        return tf.tile(x, multiples) * 2 - tf.broadcast_to(x[:1, :1], shape)

    [x] = floats((1, 3))
    for multiples in ([1, 1], [4, 1], [2, 3], [0, 2]):
        want = np.tile(x, multiples) * 2 - x[0, 0]
        np.testing.assert_array_equal(function(x, multiples, want.shape), want, strict=True)
    for multiples, shape, cause in (
        ([2], [1, 3], r"Expected multiples argument to be a vector"),
        ([-1, 1], [1, 3], r">= 0, but got -1"),
        ([1, 1], [3], r"must be no greater than rank of output"),
        ([1, 1], [1, -3], "-3"),
    ):
        with pytest.raises(tf.errors.InvalidArgumentError, match=cause):
            function(x, multiples, shape)


def test_the_gradient_of_a_variance_is_one_dispatch():
    def function(_, x, slope):
        with tf.GradientTape() as tape:
            tape.watch(x)
            variance = tf.reduce_mean(tf.square(x), 0, keepdims=True)
        return tape.gradient(variance, x, slope)

    inputs = floats((6, 4), (1, 4))
    fused = run(function, inputs, (), fusion=True)
    np.testing.assert_allclose(fused.results[0], inputs[0] * inputs[1] / 3, rtol=1e-6)
    assert fused.dispatches == 1


def test_an_output_takes_the_place_of_an_input_that_is_done_with():
    @tf.function
    def function(x):
        return tf.tanh(tf.reverse(x, [0]) * 2)

    with tf.device("/GPU:0"):
        x = tf.identity(*floats((1 << 20,)))
        function(x)
        tf.config.experimental.reset_memory_stats("GPU:0")
        before = tf.config.experimental.get_memory_info("GPU:0")["current"]
        function(x)
    assert tf.config.experimental.get_memory_info("GPU:0")["peak"] - before < 1.5 * 4 * x.shape[0]


def test_a_read_keeps_the_value_from_before_an_update():
    def function(variables, x):
        [total] = variables
        before = total.read_value()
        total.assign_add(x * x)
        between = total * 2
        total.assign_sub(before * 0.5)
        return before, between, before + tf.ones((2, 1)) * x

    compare(function, floats((6,)), floats((6,)))


def test_two_handles_to_one_variable():
    @tf.function
    def add_twice(first, second, x):
        square = x * x
        tf.raw_ops.AssignAddVariableOp(resource=first, value=square)
        tf.raw_ops.AssignAddVariableOp(resource=second, value=square + 1)

    with tf.device("/GPU:0"):
        total = tf.Variable([1.0, 2.0])
        add_twice(total.handle, total.handle, tf.constant([2.0, 3.0]))
    assert total.numpy().tolist() == [10, 21]


@pytest.mark.parametrize("choice", [False, True])
def test_branches(choice):
    def function(variables, x, flag):
        y = tf.exp(x) * 2

        def update():
            variables[0].assign_add(y * y)
            return tf.tanh(y) + 1

        return y + 1, tf.cond(flag, update, lambda: -x * 3) * y

    plain, fused = compare(function, [*floats((7,)), np.bool_(choice)], floats((7,)))
    assert fused < plain


@pytest.mark.parametrize("rounds", [0, 3])
def test_loops(rounds):
    def function(_, x, count):
        scale = tf.sigmoid(x) + 1
        # Fusing `scale` with its use after the loop would leave each waiting for the other.
        _, result = tf.while_loop(
            lambda i, _: i < count, lambda i, y: (i + 1, tf.tanh(y * scale) + 0.5), (0, x)
        )
        return result * scale - 1

    plain, fused = compare(function, [*floats((7,)), np.int32(rounds)])
    assert fused < plain


def test_shapes_may_change_and_clash():
    @tf.function(input_signature=[tf.TensorSpec(None)] * 2)
    def function(x, y):
        return tf.abs(x + y) * 2 - y

    for shapes in (((3,), (3,)), ((2, 1), (5,)), ((), (0, 2))):
        x, y = floats(*shapes)
        np.testing.assert_array_equal(function(x, y), np.abs(x + y) * 2 - y)
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"Incompatible shapes: \[3\] vs. \[4"):
        function(*floats((3,), (4,)))


def test_a_session_may_feed_and_fetch_within_a_chain():
    with tf.Graph().as_default(), tf.device("/GPU:0"):
        x = tf.compat.v1.placeholder(tf.float32, [2])
        doubled = tf.abs(x) * 2
        shifted = tf.square(doubled) + 1
        result = tf.abs(shifted - 3) * 5
        with tf.compat.v1.Session() as session:
            fetched = session.run([shifted, result], {x: [1, -2]})
            assert np.array(fetched).tolist() == [[5, 17], [10, 70]]
            assert session.run(result, {doubled: [0, 3]}).tolist() == [10, 35]


def test_a_product_that_is_written_to_an_old_tensor_array_stays_on_the_gpu():
    x, weights = floats((3, 4), (4, 5))
    with tf.Graph().as_default():
        fed = tf.compat.v1.placeholder(tf.float32, x.shape)
        with tf.device("/GPU:0"):
            scaled = tf.compat.v1.placeholder_with_default(weights, None) * 2
        product = tf.matmul(fed, scaled)
        handle, flow = tf.raw_ops.TensorArrayV3(size=1, dtype=tf.float32)
        with tf.compat.v1.colocate_with(product):
            flow = tf.raw_ops.TensorArrayWriteV3(
                handle=handle, index=0, value=product, flow_in=flow
            )
        read = tf.raw_ops.TensorArrayReadV3(handle=handle, index=0, flow_in=flow, dtype=tf.float32)
        options = tf.compat.v1.RunOptions(output_partition_graphs=True)
        metadata = tf.compat.v1.RunMetadata()
        with tf.compat.v1.Session() as session:
            result = session.run(read, {fed: x}, options, metadata)
    nodes = [node for graph in metadata.partition_graphs for node in graph.node]
    assert [node.device[-5:] for node in nodes if "MatMul" in node.op] == ["GPU:0"]
    np.testing.assert_allclose(result, x @ (2 * weights), atol=1e-5)


def test_a_tensor_array_moves_nothing_that_the_program_has_placed():
    with tf.Graph().as_default():
        with tf.device("/GPU:0"):
            weights = tf.compat.v1.placeholder_with_default(tf.eye(2), None) * 2
        with tf.device("/CPU:0"):
            product = tf.matmul(weights, weights)
        handle, flow = tf.raw_ops.TensorArrayV3(size=1, dtype=tf.float32)
        flow = tf.raw_ops.TensorArrayWriteV3(handle=handle, index=0, value=product, flow_in=flow)
        options = tf.compat.v1.RunOptions(output_partition_graphs=True)
        metadata = tf.compat.v1.RunMetadata()
        with tf.compat.v1.Session() as session:
            session.run(flow, {weights.op.inputs[0]: np.eye(2)}, options, metadata)
    nodes = [node for graph in metadata.partition_graphs for node in graph.node]
    assert [node.device[-5:] for node in nodes if "MatMul" in node.op] == ["CPU:0"]


def test_a_graph_with_a_queue_is_fused_without_a_deadlock():
    with tf.Graph().as_default():
        x = tf.compat.v1.placeholder(tf.float32, [2])
        queue = tf.queue.FIFOQueue(1, tf.float32, shapes=[[2]])
        sent = tf.abs(x) * 2
        # Fused with what follows the queue, `sent` would wait for itself.
        enqueue, result = queue.enqueue(sent), tf.square(queue.dequeue() + sent) - 1
        options = tf.compat.v1.RunOptions(output_partition_graphs=True, timeout_in_ms=60_000)
        metadata = tf.compat.v1.RunMetadata()
        with tf.compat.v1.Session() as session:
            got, _ = session.run([tf.identity(result), enqueue], {x: [1, -2]}, options, metadata)
    assert got.tolist() == [15, 63]
    assert "_DmlFused" in [node.op for graph in metadata.partition_graphs for node in graph.node]


def test_saved_and_frozen_graphs_hold_no_fused_op(tmp_path):
    with tf.device("/GPU:0"):
        module = tf.Module()
        module.weights = tf.Variable(np.eye(3, dtype="float32"))

        @tf.function(input_signature=[tf.TensorSpec([2, 3])])
        def serve(x):
            with tf.device(module.weights.device):
                return tf.tanh(tf.nn.bias_add(x @ module.weights, [1.0, 2, 3]) * 2) + x

        module.serve = serve
        serve(tf.ones([2, 3]))
        tf.saved_model.save(module, str(tmp_path))
        frozen = convert_variables_to_constants_v2(serve.get_concrete_function())
    for saved in (
        (tmp_path / "saved_model.pb").read_bytes(),
        frozen.graph.as_graph_def().SerializeToString(),
    ):
        assert b"Tanh" in saved
        assert b"_Dml" not in saved and b"_Fused" not in saved


def test_the_setting_turns_fusion_off(run_python):
    code = """
        import tensorflow as tf, tensorflow_directml
        tf.function(lambda x: tf.exp(tf.tanh(x) * x) + x)(tf.constant([1.0, 2.0])).numpy()
        print(tensorflow_directml.stats().dispatches)
    """
    assert run_python(code, TF_DIRECTML_FUSION="0").stdout.split()[-1] == "4"


def test_a_fault_in_fusion_leaves_a_graph_that_runs(run_python):
    code = """
    import os, tensorflow as tf
    from tests.overrides import override
    os.dup2(1, 2)
    with override("break_fusion", 1):
        assert tf.function(lambda x: tf.cast(tf.cast(x, "float8_e4m3fn"), "float32") + 1)(2.0) == 3
    """
    assert DEFECT in run_python(code).stdout
