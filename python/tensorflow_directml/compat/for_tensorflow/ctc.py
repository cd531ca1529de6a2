"""Beside a GPU, `tf.nn.ctc_loss` takes cuDNN's op, which has only float32.

The plain op runs on the GPU too, and has the CPU's dtypes and errors.
"""

import importlib
from types import ModuleType
from typing import Any

from ..internals import replace


def apply(tf: ModuleType) -> None:
    ctc: Any = importlib.import_module("tensorflow.python.ops.ctc_ops")
    for_cudnn = ctc._ctc_loss_op_cudnn

    def _ctc_loss_op_cudnn(
        labels: Any, logits: Any, logit_length: Any, logits_time_major: Any, blank_index: Any
    ) -> Any:
        # A graph holds both forms, and only CUDA runs this one.
        loss = ctc._ctc_loss_op_standard if tf.executing_eagerly() else for_cudnn
        return loss(labels, logits, logit_length, logits_time_major, blank_index)

    replace(ctc, "_ctc_loss_op_cudnn", _ctc_loss_op_cudnn)
