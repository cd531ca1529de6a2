"""What quantised layers are made of: bytes, the fields packed in them, and float8."""

from tools.op_table.rows import ELEMENTWISE, FLOATS, Formula, Op, Row, Types
from tools.op_table.traits import Bounds

INT8: Types = ("int8",)
BYTES: Types = ("int8", "uint8")
WIDER: Types = (*FLOATS, "int64", "int32")
MODULES = ["quantised"]

ARITHMETIC = (
    *("Add", "AddV2", "Sub", "Mul"),
    *("BitwiseAnd", "BitwiseOr", "BitwiseXor", "LeftShift", "RightShift"),
)
ORDERS = ("Less", "LessEqual", "Greater", "GreaterEqual")
VALUES = "int a = byte_value(x, integer(0)); int b = byte_value(y, integer(0));"

ROWS: list[Row] = [
    Op(
        "BatchMatMulV3",
        "batched_matrix_product",
        INT8,
        "Ta",
        also={"Tb": INT8, "Tout": ("int32",)},
    ),
    # The operation is a constant, so that all of these take two shaders.
    *(Op(name, "byte_arithmetic", BYTES) for name in ARITHMETIC),
    *(Op(name, "byte_order", BYTES) for name in ORDERS),
    Formula(
        "ByteArithmetic",
        VALUES + "z = uint(byte_arithmetic(a, b, integer(1)));",
        ("x", "y"),
        ("uint8",),
        ["z"],
        modules=MODULES,
    ),
    Formula(
        "ByteOrder",
        VALUES + "z = a == b ? integer(2) != 0 : (a < b) == (integer(1) != 0);",
        ("x", "y"),
        ("uint8",),
        ["z:bool"],
        modules=MODULES,
    ),
    Op(
        "Cast",
        "cast_int8",
        INT8,
        "SrcT",
        also={"DstT": (*WIDER, "uint8", "bool")},
        traits=ELEMENTWISE,
        bounds=Bounds.CAST,
    ),
    Op(
        "Cast",
        "cast_int8",
        (*FLOATS, "int64", "uint8", "bool"),
        "SrcT",
        also={"DstT": INT8},
        traits=ELEMENTWISE,
        bounds=Bounds.CAST,
    ),
    Op(
        "Cast",
        "cast_int8",
        ("int32",),
        "SrcT",
        host=["x"],
        also={"DstT": INT8},
        traits=ELEMENTWISE,
        bounds=Bounds.CAST,
    ),
    *(
        Formula(f"CastTo_{target}", f"to_{target}(x)", types=INT8, result=target, modules=MODULES)
        for target in WIDER
    ),
    Op("_DmlRoundToFloat8", "round_to_float8", FLOATS),
    Formula(
        "RoundToFormat",
        "round_to_format(x, integer(0), scalar(1), scalar(2), scalar(3))",
        modules=MODULES,
    ),
]
