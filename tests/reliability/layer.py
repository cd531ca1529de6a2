"""Steers the layer of tests/native/layer.h, which sits between the plugin and the Vulkan driver."""

import ctypes
import json
import os

from tests.native.build import built

NAME = "VK_LAYER_TFDML_faults"
MANNERS = ("at submit", "at wait", "silently", "by hanging")
CARDS = ("itself", "APU", "small BAR", "incoherent cache")
MATRIX_FAULTS = ("sound", "adds nothing", "does not compile")


class Controls(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_int64)
        for name in (
            *("submissions_left", "manner"),
            *("allocations_left", "failures_left", "any_call_allocates"),
            *("opening_fails", "budget", "matrix_fault"),
            *("timing", "timed", "longest_nanoseconds", "most_processor_nanoseconds"),
            *("dispatch_nanoseconds", "busy_nanoseconds", "idle_nanoseconds"),
            *("card", "largest_allocation", "lacks_float_controls"),
            *("reports_faults", "tells_of_closing", "first_driver", "later_driver"),
            *("own_heap_bytes", "host_heap_bytes", "bar_heap_bytes", "invalidations"),
            *("keeps_modules", "spoils_halves", "is_harsh", "has_strayed", "missing_bytes"),
        )
    ]


def variables(folder, validate):
    """The environment of a process that has the layer, above the validation layer if any."""
    library = str(built("fault_layer") / "libfault_layer.so")
    layer = {
        "name": NAME,
        "type": "GLOBAL",
        "library_path": library,
        "api_version": "1.4.0",
        "implementation_version": "1",
        "description": "Injects faults, and plays other cards",
        "device_extensions": [{"name": "VK_EXT_device_fault", "spec_version": "2"}],
    }
    (folder / "layers").mkdir()
    manifest = {"file_format_version": "1.1.0", "layer": layer}
    (folder / "layers" / "faults.json").write_text(json.dumps(manifest))
    return {
        "FAULT_LAYER": library,
        "VK_ADD_LAYER_PATH": f"{folder / 'layers'}:{os.environ.get('VK_ADD_LAYER_PATH', '')}",
        "VK_LOADER_LAYERS_ENABLE": None,
        "VK_INSTANCE_LAYERS": NAME + ":VK_LAYER_KHRONOS_validation" * validate,
    }


def _library():
    return ctypes.CDLL(os.environ["FAULT_LAYER"])


def controls():
    return Controls.in_dll(_library(), "controls")


def lose_device(submission, manner="at wait"):
    controls().manner = MANNERS.index(manner)
    controls().submissions_left = submission


def kept_modules():
    """The code that the driver has been given while `keeps_modules` was set."""
    read, words, modules = _library().kept_module, ctypes.c_size_t(), []
    read.restype = ctypes.c_void_p
    while address := read(ctypes.c_size_t(len(modules)), ctypes.byref(words)):
        modules.append(ctypes.string_at(address, 4 * words.value))
    return modules
