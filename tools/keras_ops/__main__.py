"""Walks `keras.ops`, and rewrites the table and docs/ops.md."""

import json

import keras

from tools import op_list
from tools.keras_ops import TABLE
from tools.keras_ops.walk import functions, observe

rows = ",\n".join(f"{json.dumps(name)}: {json.dumps(observe(name))}" for name in functions())
text = f'{{"keras": "{keras.__version__}", "calls": {{\n{rows}\n}}}}\n'
TABLE.write_text(text, encoding="utf-8", newline="\n")
op_list.write()
