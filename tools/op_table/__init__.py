"""The op table. It drives kernel registration, elementwise shaders, the op list and the tests.

Each module of this package with a `ROWS` list is one family.
"""

import importlib
import pkgutil

from tools.op_table import int32
from tools.op_table.rows import Formula, Map, Op, Row

ROWS: list[Row] = [
    row
    for module in pkgutil.iter_modules(__path__)
    for row in getattr(importlib.import_module(f"{__name__}.{module.name}"), "ROWS", [])
]
FORMULAS: list[Formula] = [int32.with_int32(row) for row in ROWS if isinstance(row, Formula)]
MAPS: dict[str, Map] = {row.name: row for row in ROWS if isinstance(row, Map)}
OPS: list[Op] = [row for row in ROWS if isinstance(row, Op)] + [row.op for row in MAPS.values()]
INT32_OPS: list[Op] = list(int32.on_device(OPS))
