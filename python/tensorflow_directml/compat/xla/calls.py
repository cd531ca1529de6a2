"""`tf.function(jit_compile=True)` fails on a device that XLA does not know.

Programs ask for it, and every Keras hard-codes it in places. Such a function is traced as ever, and
as it is called on the GPU, a copy that needs no XLA runs in its place. On the CPU it keeps XLA.
"""

from __future__ import annotations

import functools
import importlib
import threading
from types import ModuleType
from typing import Any, Callable

from .. import session_graphs
from ..internals import require
from .library import CALLS, CONTROL_FLOW, Library


def apply(tf: ModuleType) -> None:
    native: Any = importlib.import_module("tensorflow.python.pywrap_tfe")
    contexts = importlib.import_module("tensorflow.python.eager.context")
    require(contexts.Context, "get_function_def", "add_function_def", "has_function")
    require(native, "TFE_Py_Execute", "TFE_Py_ExecuteCancelable")
    remove = native.TFE_ContextRemoveFunction
    lock = threading.RLock()

    def library_of(context: Any) -> Library:
        if "_tfdml_library" not in vars(context):
            has_gpu = bool(context.list_logical_devices("GPU"))

            def find(name: str) -> Any:
                found = has_gpu and context.has_function(name)
                return context.get_function_def(name) if found else None

            context._tfdml_library = Library(find, context.add_function_def)
        library: Library = context._tfdml_library
        return library

    def choose(device: str, name: str, inputs: Any) -> tuple[str, str]:
        with lock:
            library = library_of(contexts.context())
            is_for_gpu = not device or "GPU" in device or "/device:" not in device
            # XLA cannot reach the GPU's variables, and would itself run where they are.
            handles = () if is_for_gpu else (each for each in inputs if each.dtype == tf.resource)
            beside = next((each.device for each in handles if "GPU" in each.device), "")
            copy = library.runnable(name) if is_for_gpu or beside else name
            if is_for_gpu:
                return device, copy
            return (beside, copy) if beside and name in library.compiled else (device, name)

    def choosing(execute: Callable[..., Any]) -> Callable[..., Any]:
        def run(handle: Any, device: str, name: Any, inputs: Any, *rest: Any) -> Any:
            if type(name) is str:  # An op's is bytes.
                device, name = choose(device, name, inputs)
            return execute(handle, device, name, inputs, *rest)

        return run

    def remove_with_copies(handle: Any, name: Any) -> None:
        remove(handle, name)
        if library := vars(contexts.context()).get("_tfdml_library"):
            for copy in library.forget(tf.compat.as_str(name)):
                remove(handle, copy)

    session_graphs.edit_with(_redirect_in_session)
    native.TFE_Py_Execute = choosing(native.TFE_Py_Execute)
    native.TFE_Py_ExecuteCancelable = choosing(native.TFE_Py_ExecuteCancelable)
    native.TFE_ContextRemoveFunction = remove_with_copies
    _describe_for_the_cpu(tf)


def _redirect_in_session(op: Any, edits: session_graphs.Edits) -> None:
    if op.type not in CALLS | CONTROL_FLOW:
        return
    if not hasattr(op.graph, "_tfdml_library"):
        op.graph._tfdml_library = Library(edits.find_function, edits.add_function)
    node = type(op.node_def)()
    node.CopyFrom(op.node_def)
    if op.graph._tfdml_library.redirect(node):
        for name, value in node.attr.items():
            edits.set_attribute(op, name, value)


def _describe_for_the_cpu(tf: ModuleType) -> None:
    function = type(tf.function(lambda: None))
    get_compiler_ir = function.experimental_get_compiler_ir

    @functools.wraps(get_compiler_ir)
    def experimental_get_compiler_ir(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        with tf.device("/CPU:0"):
            describe = get_compiler_ir(self, *args, **kwargs)

        def describe_for_cpu(*arguments: Any, **options: Any) -> Any:
            with tf.device("/CPU:0"):
                return describe(*arguments, **options)

        return describe_for_cpu

    function.experimental_get_compiler_ir = experimental_get_compiler_ir
