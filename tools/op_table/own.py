"""The ops that graph passes make, but for attention's and the recurrent ones."""

from tools.op_table.rows import FLOATS, Formula, Op, Part, Row
from tools.op_table.traits import Trait

ROWS: list[Row] = [
    Op("_DmlFused", "fused_program", host=["sizes"], traits=Trait.MAKES_NEW_VALUES),
    Op(
        "_DmlSummedProduct",
        "summed_product",
        FLOATS,
        fusion=Part("Product"),
        traits=Trait.MAKES_NEW_VALUES,
    ),
    Formula(
        "Disagreement",
        """
        bool is_same = x == y || (is_nan(x) && is_nan(y));
        error = is_same ? 0 : is_finite(x) && is_finite(y) ? abs(x - y) : infinity();
        size = is_finite(y) ? abs(y) : 0;
        """,
        ("x", "y"),
        FLOATS,
        ("error:float32", "size:float32"),
    ),
    Op("_DmlUpdateIf", "update_if"),
    Op("_DmlCountTrip", "count_trip", where="metadata", traits=Trait.LEAVES_NO_TRACE),
    Op("_DmlAwaitChecks", "await_checks", where="metadata", traits=Trait.LEAVES_NO_TRACE),
    Op(
        "_DmlBroadcastShape",
        "broadcast_shape",
        host=["shape"],
        where="metadata",
        traits=Trait.MEASURES,
    ),
]
