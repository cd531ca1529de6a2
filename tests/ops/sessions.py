"""Runs the ops that eager execution cannot: those on references, and those since withdrawn."""

import re

import tensorflow as tf
from tensorflow.python.eager import context
from tensorflow.python.framework import op_def_registry
from tensorflow.python.ops.resource_variable_ops import get_eager_safe_handle_data


def needs_session(op):
    definition = op_def_registry.get(op)
    return definition.deprecation.version or any(each.is_ref for each in definition.input_arg)


def unoptimised_session(graph):
    """It runs each op as written, on the device that the graph asks for."""
    config = tf.compat.v1.ConfigProto(allow_soft_placement=False)
    config.graph_options.optimizer_options.opt_level = tf.compat.v1.OptimizerOptions.L0
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    return tf.compat.v1.Session(graph=graph, config=config)


def _read(handle):
    dtype = get_eager_safe_handle_data(handle).shape_and_type[0].dtype
    return tf.raw_ops.ReadVariableOp(resource=handle, dtype=dtype).numpy()


def in_session(op, **arguments):
    """Takes eager arguments. A reference variable stands in for each handle, and is copied back."""
    device, leaves = context.context().device_name, tf.nest.flatten(arguments)
    given = {
        id(leaf): _read(leaf) if leaf.dtype == tf.resource else leaf.numpy()
        for leaf in filter(tf.is_tensor, leaves)
    }
    feeds, variables, initializers = {}, [], []

    def stand_in(leaf):
        if not tf.is_tensor(leaf):
            return leaf
        value = given[id(leaf)]
        placeholder = tf.compat.v1.placeholder(value.dtype)
        feeds[placeholder] = value
        if leaf.dtype != tf.resource:
            return placeholder
        variable = tf.raw_ops.VariableV2(shape=None, dtype=value.dtype)
        initializers.append(
            tf.raw_ops.Assign(ref=variable, value=placeholder, validate_shape=False)
        )
        variables.append((leaf, variable))
        return variable

    with tf.Graph().as_default() as graph, tf.device(device):
        if withdrawn := op_def_registry.get(op).deprecation.version:
            tf.graph_util.import_graph_def(
                tf.compat.v1.GraphDef(versions={"producer": withdrawn - 1})
            )
        outputs = getattr(tf.raw_ops, op)(**tf.nest.map_structure(stand_in, arguments))
    with unoptimised_session(graph) as session:
        session.run(initializers, feeds)
        try:
            results = session.run(outputs, feeds)
        except tf.errors.OpError as error:
            # The kernel's own words, without the stack trace and the echoes from other devices.
            message = error.__context__.message
            first = re.search(r"\(0\) [A-Z_]+: (.*)", message)
            raise type(error)(None, None, first[1] if first else message) from None
        finals = session.run([variable for _, variable in variables])
    for (handle, _), final in zip(variables, finals, strict=True):
        tf.raw_ops.AssignVariableOp(resource=handle, value=final)
    return results
