"""Rewrites table.json. Run it with a Python that has Linux's `tensorflow`, and not the plugin."""

import json
import sys
from pathlib import Path

import tensorflow as tf
from tensorflow.python.framework import kernels

if not tf.test.is_built_with_cuda() or "tensorflow_directml" in sys.modules:
    sys.exit("this needs TensorFlow's CUDA build, without the plugin")
registered = kernels.get_all_registered_kernels().kernel
on_gpu, on_any = (
    {each.op for each in registered if each.device_type == kind} for kind in ("GPU", "DEFAULT")
)
names = sorted(on_gpu - on_any)
table = {"tensorflow": tf.__version__, "ops": [name for name in names if not name.startswith("_")]}
text = json.dumps(table, indent=0) + "\n"
Path(__file__).with_name("table.json").write_text(text, encoding="utf-8", newline="\n")
