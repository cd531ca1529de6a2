"""Ops on lists, and the kernels that TensorFlow brings for every device, on this one's memory."""

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.ops import while_loop as loops

from tests.builds.facts import HAS_VARIABLE_API
from tests.counting import counting
from tests.ops.comparison import assert_matches
from tests.ops.harness import CPU, GPU
from tests.ops.sample import LONG, reseed, values
from tests.ops.sessions import unoptimised_session
from tests.overrides import has_float64, has_small_buffers
from tools.op_table.built_in import BUILT_IN
from tools.op_table.lists import UNLISTED

raw = tf.raw_ops
ROWS = 4
CASES = []


def program(*dtypes):
    """Registers a function of a placeholder of ROWS rows, which returns the tensors to compare."""

    def register(function):
        CASES.extend((function, dtype) for dtype in dtypes)
        return function

    return register


@program("float32", "bool", "complex128")
def relabelling(x):
    same = raw.PreventGradient(input=tf.stop_gradient(tf.identity(x)))
    same = raw.PlaceholderWithDefault(input=tf.identity_n([same, x])[0], shape=None)
    squeezed = tf.squeeze(tf.expand_dims(tf.ensure_shape(same, [ROWS, None]), 1), 1)
    sizes = [raw.Shape(input=x), raw.ShapeN(input=[x, x]), raw.Size(input=x), raw.Rank(input=x)]
    return tf.reshape(squeezed, [-1, 2]), sizes, tf.constant(np.ones(3, x.dtype.as_numpy_dtype))


@program("float32")
def control_flow(x):
    def loop(body):
        return loops.while_loop(lambda i, _: i < 3, lambda i, y: (i + 1, body(y)), (0, x))

    def reading(y):
        return y + tf.ensure_shape(raw.ReadVariableOp(resource=handle, dtype=x.dtype), x.shape)

    handle, wide = raw.VarHandleOp(dtype=x.dtype, shape=None, shared_name="v"), tf.size(x) > 1
    with tf.control_dependencies([raw.AssignVariableOp(resource=handle, value=x), tf.no_op()]):
        results = [loop(tf.negative), loop(reading), tf.function(tf.negative)(x)]
        results.append(tf.function(reading)(x))
        results.append(tf.cond(wide, lambda: -x, lambda: x))
        results.append(tf.cond(wide, lambda: reading(x), lambda: x))
        results.append(tf.switch_case(tf.rank(x) - 1, [lambda: x, lambda: reading(x)]))
    return results


@program("float32")
def dataflow(x):
    def enter(value):
        return raw.Enter(data=value, frame_name="loop")

    step = raw.Enter(data=1, frame_name="loop", is_constant=True)
    merged = [raw.Merge(inputs=[enter(start)] * 2).output for start in (0, x)]
    going = raw.LoopCond(input=merged[0] < step + step + step)
    (_, count), (last, value) = (raw.Switch(data=each, pred=going) for each in merged)
    for merge, following in zip(merged, (count + step, -value), strict=True):
        merge.op._update_input(1, raw.NextIteration(data=following))
    return raw.Exit(data=last)


@program("float32", "int64", "complex64")
def variables(x):
    handle = raw.VarHandleOp(dtype=x.dtype, shape=None, shared_name="v")
    with tf.control_dependencies([raw.AssignVariableOp(resource=handle, value=x)]):
        results = [raw.ReadVariableOp(resource=handle, dtype=x.dtype)]
        results += [raw.VarIsInitializedOp(resource=handle), raw.VariableShape(input=handle)]
    with tf.control_dependencies(results):
        destroyed = raw.DestroyResourceOp(resource=handle)
    with tf.control_dependencies([destroyed]):
        return results, raw.VarIsInitializedOp(resource=handle)


@program("float32", "int64", "complex64")
def reference_variables(x):
    variable = raw.Assign(ref=raw.VariableV2(shape=x.shape, dtype=x.dtype), value=x)
    results = [raw.IsVariableInitialized(ref=variable)]
    results.append(tf.identity(raw.RefSwitch(data=raw.RefIdentity(input=variable), pred=True)[1]))
    temporary = raw.TemporaryVariable(shape=x.shape, dtype=x.dtype, var_name="t")
    return results, raw.DestroyTemporaryVariable(
        ref=raw.Assign(ref=temporary, value=x), var_name="t"
    )


def list_of(x):
    return raw.TensorListFromTensor(tensor=x, element_shape=x.shape[1:])


@program("float32", "int64", *UNLISTED)
def list_items(x):
    kind = {"element_dtype": x.dtype, "element_shape": x.shape[1:]}
    items = raw.TensorListResize(input_handle=list_of(x), size=ROWS + 2)
    second = raw.TensorListGetItem(input_handle=items, index=1, **kind)
    items = raw.TensorListSetItem(input_handle=items, index=ROWS, item=second)
    items, never_set = raw.TensorListPopBack(input_handle=items, **kind)
    items = raw.TensorListPushBack(input_handle=items, tensor=never_set)
    shape = raw.TensorListElementShape(input_handle=items, shape_type=tf.int32)
    each = [raw.TensorListGetItem(input_handle=items, index=i, **kind) for i in range(ROWS + 2)]
    return each, shape, raw.TensorListLength(input_handle=items)


@program("float32", "float16", "bfloat16", "int64")
def whole_lists(x):
    kind, shape = {"element_dtype": x.dtype}, {"element_shape": x.shape[1:]}
    scattered = {"tensor": x, "indices": [3, 0, 5, 1]}
    reserved = raw.TensorListReserve(num_elements=7, **kind, **shape)
    lists = [
        raw.TensorListScatter(**scattered, **shape),
        raw.TensorListScatterV2(**scattered, **shape, num_elements=8),
        raw.TensorListScatterIntoExistingList(input_handle=reserved, **scattered),
        raw.TensorListConcatLists(input_a=list_of(x), input_b=reserved, **kind),
    ]
    with tf.device(CPU):
        empty = raw.EmptyTensorList(max_num_elements=-1, **kind, **shape)
        batch = tf.stack([empty] * ROWS)
    batch = raw.TensorListPushBackBatch(input_handles=batch, tensor=x)
    with tf.device(CPU):
        lists.append(tf.unstack(batch, ROWS)[2])
    split = raw.TensorListSplit(tensor=x, element_shape=[-1, x.shape[1]], lengths=[1, 0, 3])
    return (
        [raw.TensorListStack(input_handle=each, **kind, **shape) for each in lists],
        raw.TensorListGather(input_handle=lists[0], indices=[5, 2, 0], **kind, **shape),
        raw.TensorListConcat(input_handle=split, **kind),
        raw.TensorListConcatV2(input_handle=split, **kind, element_shape=-1, leading_dims=[]),
    )


@program("float32", "float16", "bfloat16", "int64", "float64")
def sums_and_zeros(x):
    kind = {"element_dtype": x.dtype, "element_shape": x.shape[1:]}
    full, unset = list_of(x), raw.TensorListReserve(num_elements=ROWS, **kind)
    lists = [tf.add_n([full, unset, full]), raw.ZerosLike(x=full), raw.ZerosLike(x=unset)]
    outer = raw.EmptyTensorList(element_shape=-1, max_num_elements=-1, element_dtype=tf.variant)
    outer = raw.TensorListPushBack(input_handle=outer, tensor=full)
    for nested in (tf.add_n([outer, outer]), raw.ZerosLike(x=outer)):
        popped = raw.TensorListPopBack(
            input_handle=nested, element_shape=-1, element_dtype="variant"
        )
        lists.append(popped.tensor)
    results = [raw.TensorListStack(input_handle=each, **kind) for each in lists]

    optional = raw.OptionalFromValue(components=[x])
    for each in (tf.add_n([optional, optional]), raw.ZerosLike(x=optional)):
        results += raw.OptionalGetValue(optional=each, output_types=[x.dtype], output_shapes=[None])
    return results, raw.OptionalHasValue(optional=raw.OptionalNone())


@program("float32", "int64")
def containers(x):
    queue = raw.FIFOQueueV2(component_types=[x.dtype])
    stack = raw.StackV2(max_size=-1, elem_type=x.dtype)
    pushed = raw.StackPushV2(handle=stack, elem=x, swap_memory=True)
    stored = [pushed, raw.QueueEnqueueV2(handle=queue, components=[x])]
    with tf.control_dependencies([*stored, raw.Stage(values=[x], shared_name="s")]):
        size = raw.QueueSizeV2(handle=queue)
    with tf.control_dependencies([size]):
        results = [size, raw.StackPopV2(handle=stack, elem_type=x.dtype)]
        results += raw.QueueDequeueV2(handle=queue, component_types=[x.dtype])
        results += raw.Unstage(dtypes=[x.dtype], shared_name="s")
    with tf.control_dependencies(results):
        closed = raw.StackCloseV2(handle=stack)
    with tf.control_dependencies([closed]):
        return tf.identity_n(results)


@program("float32", "int64")
def kernels_in_host_memory(x):
    flat, shape = tf.reshape(x, [-1]), raw.Shape(input=x)
    return (
        tf.unique(flat),
        tf.unstack(x),
        raw.LinSpace(start=0.0, stop=4.0, num=5),
        tf.range(tf.size(x)),
        raw.InvertPermutation(x=tf.constant([2, 0, 1], tf.int64)),
        raw.BroadcastGradientArgs(s0=shape, s1=[1]),
    )


def build(function, dtype, device):
    with tf.Graph().as_default() as graph, tf.device(device):
        x = tf.compat.v1.placeholder(dtype, (ROWS, LONG[2]))
        return graph, x, tf.nest.flatten(function(x))


@pytest.mark.parametrize(("function", "dtype"), CASES)
def test_program(gpu, function, dtype):
    if function is reference_variables and not HAS_VARIABLE_API:
        pytest.skip("this build keeps reference variables on the CPU")

    def run(device):
        reseed(0)
        graph, x, outputs = build(function, dtype, device)
        with unoptimised_session(graph) as session:
            return session.run(outputs, {x: values(x.shape, dtype)})

    with counting() as work:
        results = run(GPU)
    expected = {"AddN"} if dtype == "float64" and not has_float64() else set()
    assert set(work.fallbacks) - ({"Unique"} if has_small_buffers() else set()) == expected
    for index, (got, want) in enumerate(zip(results, run(CPU), strict=True)):
        assert_matches(got, want, None, f"output {index}")


def test_the_programs_use_every_listed_op():
    graphs = [build(function, "float32", GPU)[0] for function in dict(CASES)]
    used = {op.type for graph in graphs for op in graph.get_operations() if "GPU" in op.device}
    assert set(BUILT_IN) - used == set()
