"""Dense optimizer steps, on resource and reference variables."""

from tensorflow.python.framework import op_def_registry

from tests.ops.sample import LONG, Sample, Variable, array, between, samples, values
from tools.op_table.optimizers import ROWS
from tools.op_table.rows import Op

SCALARS = {
    **{"lr": 0.25, "alpha": 0.5, "rho": 0.9, "momentum": 0.8, "epsilon": 0.01},
    **{"beta": 0.7, "beta1": 0.9, "beta2": 0.99, "beta1_power": 0.6, "beta2_power": 0.8},
    **{"sign_decay": 0.3, "logbase": 1.5},
    **{"l1": 0.2, "l2": 0.1, "l2_shrinkage": 0.05, "lr_power": -0.5},
}
SIGNED = ("var", "m", "mom", "linear")
FLAGS = {"use_nesterov": True, "update_slots": False, "multiply_linear_by_lr": True}


def step_arguments(op, dtype, shape, **changes):
    def argument(each):
        if each.name in SCALARS:
            return array(changes.pop(each.name, SCALARS[each.name]), dtype)
        if each.name in ("grad", "delta"):
            return values(changes.pop("gradient_shape", shape), dtype)
        if each.name in SIGNED:
            return Variable(values(shape, dtype))
        # The other slots are sums of squares, which exceed the square of the mean `mg`.
        return Variable(between(*((-0.5, 0.5) if each.name == "mg" else (1, 2)), shape, dtype))

    return {each.name: argument(each) for each in op_def_registry.get(op).input_arg} | changes


@samples(*(row.name for row in ROWS if isinstance(row, Op)))
def step(op, dtype):
    def sample(shape=(5, 7), **changes):
        # FTRL divides a difference of roots by the rate, and multiplies that by a weight.
        terms = 32 if "Ftrl" in op else 4
        return Sample(**step_arguments(op, dtype, shape, **changes)).close(8, terms=terms)

    definition = op_def_registry.get(op)
    names = [each.name for each in (*definition.input_arg, *definition.attr)]
    yield sample(LONG[2:])
    if not op.startswith("Resource"):
        return  # The same kernel, in a session that is slow to start.
    for shape in ((5, 7), (), (0, 3)):
        yield sample(shape)
    for flag in FLAGS.keys() & names:
        yield sample(**{flag: FLAGS[flag]})
    yield sample(gradient_shape=(7, 5)).raises()
    yield sample(**{"lr" if "lr" in names else "alpha": [0.1, 0.2]}).raises()
    if "l1" in names:
        yield sample(l1=0)
    if "Ftrl" in op:
        yield sample(lr_power=-0.3)
    if "ProximalAdagrad" in op:
        yield sample(lr=0).raises()
        yield sample(l2=-1).raises()
