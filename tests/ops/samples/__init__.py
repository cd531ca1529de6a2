"""The samples of each op, a module a family. `tests/ops/sample.py` says how to write them."""

import importlib
import pkgutil

from tests.ops.sample import SOURCES, Source
from tests.ops.samples.maps import map_samples
from tools.op_table import MAPS

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")


def source_of(op):
    return SOURCES.get(op) or (Source(map_samples) if op in MAPS else None)
