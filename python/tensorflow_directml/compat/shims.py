"""The table of shims. `nox -s table` writes their page in the manual from it."""

from __future__ import annotations

from dataclasses import dataclass

from .table import Span


@dataclass(frozen=True)
class Shim:
    module: str
    """It has `apply(package)`, and its docstring says what is wrong without it."""
    patches: tuple[str, ...]
    """The names that it replaces, each as `module:attribute`, in the newest version that needs it.

    They are within `tensorflow.python`, or within Keras's `src`.
    """
    change: str
    """What a user sees."""
    versions: Span | None = None
    """Of its package. None for all."""


def _shim(module: str, patches: str, change: str, versions: Span | None = None) -> Shim:
    return Shim(module, tuple(patches.split()), change, versions)


_STARTS = """pywrap_tfe:TFE_ContextOptionsSetConfig client.pywrap_tf_session:TF_NewSessionOptions
    client.pywrap_tf_session:TF_NewServer"""
_SESSION_GRAPHS = "client.session:BaseSession._extend_graph framework.ops:Graph._as_graph_def"
_SAVED_FILES = "If the GPU is lost during `save` or `save_weights`, the earlier file stays whole"

_FUSED_RNN = "Keras's own LSTM or GRU runs as [one op](performance.md#fusion)"

TENSORFLOW = (
    _shim(
        "for_tensorflow.layout_check",
        _STARTS,
        "The plugin [checks their private layouts](architecture.md#private-layouts) before the "
        "first op, in the builds that lack the variable API",
    ),
    _shim(
        "xla.calls",
        f"""pywrap_tfe:TFE_Py_Execute pywrap_tfe:TFE_Py_ExecuteCancelable
        pywrap_tfe:TFE_ContextRemoveFunction {_SESSION_GRAPHS}
        eager.polymorphic_function.polymorphic_function:Function.experimental_get_compiler_ir""",
        "On the GPU, `jit_compile=True` [runs without XLA](migrating.md#from-cuda), and says so "
        'once. Under `tf.device("CPU")`, and in what is saved, it keeps XLA',
    ),
    _shim(
        "for_tensorflow.submission",
        "pywrap_tfe:TFE_Py_Execute",
        "A function's work is sent to the GPU as its call returns",
    ),
    _shim(
        "for_tensorflow.eager_ops",
        "pywrap_tfe:TFE_ContextOptionsSetRunEagerOpAsFunction",
        "An eager op runs as itself, and not as a function, so that threads cannot get each "
        "other's inputs",
    ),
    _shim(
        "for_tensorflow.ctc",
        "ops.ctc_ops:_ctc_loss_op_cudnn",
        "Eager `tf.nn.ctc_loss` takes the plain op, and not cuDNN's",
    ),
    _shim(
        "for_tensorflow.dlpack",
        "pywrap_tfe:TFE_ToDlpackCapsule pywrap_tfe:TFE_FromDlpackCapsule",
        "DLPack gives a copy in host memory, and refuses CUDA's",
    ),
    _shim(
        "for_tensorflow.device_details",
        "eager.context:Context.get_device_details",
        "`get_device_details` gives the adapter's name",
    ),
    _shim(
        "for_tensorflow.memory",
        f"""eager.context:Context.get_memory_info eager.context:Context.reset_memory_stats
        eager.context:Context.set_logical_device_configuration {_STARTS}""",
        "`get_memory_info`, `reset_memory_stats`, a logical device's `memory_limit` and "
        "`per_process_gpu_memory_fraction` reach the plugin's allocator",
    ),
    _shim(
        "for_tensorflow.listed_memory",
        "client._pywrap_device_lib:list_devices client.session:BaseSession.list_devices",
        "`list_local_devices` and a session's `list_devices` give the GPU's memory",
    ),
    _shim(
        "for_tensorflow.logical_devices",
        "eager.context:Context.set_logical_device_configuration",
        "A GPU splits into logical ones, which share its memory limit. Before 2.22 that is refused",
    ),
    _shim("for_tensorflow.shutdown", "", "The GPU's work is finished before the process exits"),
    _shim(
        "for_tensorflow.forks",
        "eager.context:Context.call_function eager.context:Context.ensure_initialized",
        "A [forked child](reliability.md#after-a-fork) stays on the CPU",
    ),
    _shim(
        "for_tensorflow.large_arrays",
        """framework.constant_op:convert_to_eager_tensor data.util.structure:normalize_element
        pywrap_tfe:TFE_Py_FastPathExecute pywrap_tfe:TFE_Py_Execute""",
        "[Large arrays](reliability.md#memory), the eager ops on them, and datasets stay on the "
        "host",
    ),
    _shim(
        "for_tensorflow.float64",
        """framework.constant_op:convert_to_eager_tensor
        ops.resource_variable_ops:_variable_handle_from_shape_and_dtype""",
        "Where `GPU:0` has no float64, float64 variables and constants are made on the CPU, unless "
        "a device is named",
    ),
    _shim(
        "for_tensorflow.tensor_arrays",
        _SESSION_GRAPHS,
        "In a session, a `TensorArray` is on the host even if it is pinned to the GPU, and does "
        "not draw the op that feeds it there",
    ),
    _shim(
        "for_tensorflow.auto_mixed_precision",
        f"{_STARTS} eager.context:Context.set_optimizer_experimental_options",
        "The `auto_mixed_precision` graph option says once that it does nothing",
    ),
    _shim(
        "for_tensorflow.partial_runs",
        "client.session:BaseSession.partial_run_setup",
        "The graph of a session's `partial_run` is not fused",
    ),
    _shim(
        "for_tensorflow.eager_conditions",
        """ops.gen_math_ops:equal ops.gen_math_ops:not_equal ops.gen_math_ops:logical_and
        ops.gen_math_ops:logical_or ops.gen_math_ops:logical_not ops.gen_math_ops:_all
        ops.gen_math_ops:_any ops.gen_math_ops:cast ops.math_ops:logical_and""",
        "Eager logic on a few int32 or bools of the host stays there",
    ),
    _shim(
        "for_tensorflow.float8_graphs",
        "ops.gen_math_ops:cast",
        "Once a cast to `float8_e5m2` is traced, the MLIR graph optimizer is off, as it fails on "
        "that type",
        Span("2.12"),
    ),
    _shim(
        "for_tensorflow.session_variables",
        _SESSION_GRAPHS,
        "On Windows, a session's variables are placed on the CPU",
        Span("2.20", "2.22"),
    ),
    _shim(
        "for_tensorflow.no_nccl",
        "ops.gen_collective_ops:collective_reduce_v2",
        "In the CUDA build, a collective that asks for NCCL gets TensorFlow's own ring",
        Span("2.18"),
    ),
)

KERAS_3 = (
    _shim(
        "for_keras.keras3_auto_jit",
        "models.model:Model._resolve_auto_jit_compile",
        '`jit_compile="auto"` means off, as on the CPU',
    ),
    _shim(
        "for_keras.keras3_rnn",
        """backend.tensorflow.rnn:_is_gpu_available layers.rnn.lstm:LSTM.inner_loop
        layers.rnn.gru:GRU.inner_loop""",
        "LSTM and GRU never emit cuDNN's ops, even with `use_cudnn=True`",
    ),
    _shim(
        "for_keras.keras3_fused_rnn",
        """layers.rnn.lstm:LSTM.inner_loop layers.rnn.gru:GRU.inner_loop
        layers.rnn.bidirectional:Bidirectional.call""",
        _FUSED_RNN,
    ),
    _shim(
        "for_keras.keras3_convolutions",
        "backend.tensorflow.ops.nn:_cpu_only",
        'In graphs, and under `tf.device("CPU")`, convolutions are spelt as for a CPU',
    ),
    _shim(
        "for_keras.keras3_logs",
        "utils.python_utils:pythonify_logs",
        "A step's float32 logs are read in one trip, which does not swallow Ctrl-C",
    ),
    _shim(
        "for_keras.saved_files",
        """saving.saving_lib:save_model saving.saving_lib:save_weights_only
        legacy.saving.legacy_h5_format:save_model_to_hdf5""",
        _SAVED_FILES,
    ),
)

KERAS_2 = (
    _shim(
        "for_keras.keras2_gpu_paths",
        """layers.rnn.lstm:tf layers.rnn.gru:tf layers.rnn.legacy_cells:tf optimizers.optimizer:tf
        layers.rnn.gru_lstm_utils:get_context_device_type backend:_has_nchw_support""",
        "Recurrent layers, optimizers and convolutions trace the graphs that they would on the CPU",
    ),
    _shim(
        "for_keras.keras2_fused_rnn",
        """layers.rnn.lstm:standard_lstm layers.rnn.lstm:lstm_with_backend_selection
        layers.rnn.gru:standard_gru layers.rnn.gru:gru_with_backend_selection""",
        _FUSED_RNN,
        Span("2.15"),
    ),
    _shim(
        "for_keras.keras2_mixed_precision",
        "mixed_precision.device_compatibility_check:_logged_compatibility_check",
        "`mixed_float16` gives no warning about CUDA compute capability",
    ),
    _shim(
        "for_keras.keras2_arrays",
        "engine.data_adapter:_process_tensorlike",
        "The arrays given to `fit` stay on the host",
    ),
    _shim(
        "for_keras.saved_files",
        """saving.saving_lib:save_model saving.saving_lib:save_weights_only
        saving.legacy.hdf5_format:save_model_to_hdf5 saving.legacy.save:save_weights""",
        _SAVED_FILES,
    ),
)
