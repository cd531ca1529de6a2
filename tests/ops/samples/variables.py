"""Assignments to variables."""

from tests.ops.sample import LONG, Sample, Variable, samples, values, with_specials

SHAPES = ((5, 7), (), (0, 3), LONG[2:])


@samples("AssignVariableOp")
def assign(op, dtype):
    for shape in SHAPES:
        yield Sample(resource=Variable(values(shape, dtype)), value=values(shape, dtype))
    variable = Variable(values((3,), dtype))
    yield Sample(resource=variable, value=values((2, 5), dtype))
    yield Sample(resource=variable, value=values((2, 5), dtype), validate_shape=True).raises()


@samples("AssignAddVariableOp", "AssignSubVariableOp")
def update(op, dtype):
    for shape in SHAPES:
        yield Sample(resource=Variable(values(shape, dtype)), value=values(shape, dtype)).close(0)
    x = with_specials(values((9,), dtype))
    yield Sample(resource=Variable(x), value=x).close(0)
    yield Sample(resource=Variable(x), value=values((3,), dtype)).raises()


@samples("Assign")
def assign_reference(op, dtype):
    for shape in SHAPES:
        yield Sample(ref=Variable(values(shape, dtype)), value=values(shape, dtype))
    variable = Variable(values((3,), dtype))
    yield Sample(ref=variable, value=values((2, 5), dtype), validate_shape=False)
    yield Sample(ref=variable, value=values((2, 5), dtype)).raises()


@samples("AssignAdd", "AssignSub")
def update_reference(op, dtype):
    for shape in SHAPES:
        yield Sample(ref=Variable(values(shape, dtype)), value=values(shape, dtype)).close(0)


@samples("RefSelect")
def select_reference(op, dtype):
    for index in (0, 2):
        yield Sample(index=index, inputs=[Variable(values((3,), dtype)) for _ in range(3)])
