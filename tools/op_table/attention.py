"""The ops that plugin/fusion/attention/rewrite.cc puts in a graph."""

from tools.op_table.rows import FLOATS, Op, Row
from tools.op_table.traits import Trait

ROWS: list[Row] = [
    Op("_DmlAttention", "attention", FLOATS),
    Op("_DmlAttentionGrad", "attention_gradient", FLOATS),
    Op(
        "_DmlAttentionFits",
        "attention_fits",
        host=("shapes", "fits", "token"),
        where="metadata",
        traits=Trait.MEASURES,
    ),
    Op(
        "_DmlAttentionShape",
        "attention_shape",
        host=("shapes", "shape"),
        where="metadata",
        traits=Trait.MEASURES,
    ),
    Op(
        "_DmlReserveSamples",
        "attention_random_state",
        host=("shape", "alg"),
        where="metadata",
        traits=Trait.LEAVES_NO_TRACE,
    ),
]
