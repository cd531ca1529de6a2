"""Runs one layer with ncnn, in float32. Its Python API always copies in and out."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.case import Layer

PARAM_MAGIC = "7767517"
FLOAT32_TAG = bytes(4)
REDUCED_PRECISION = (
    "fp16_packed",
    "fp16_storage",
    "fp16_arithmetic",
    "bf16_packed",
    "bf16_storage",
)


class Unavailable(Exception):
    """ncnn cannot run on the adapter that the plugin uses."""


def find_device(adapter_name: str) -> int:
    try:
        import ncnn
    except ImportError as error:
        raise Unavailable(f"{error}; run `nox -s bench`, which installs it") from error
    for index in range(ncnn.get_gpu_count()):
        if ncnn.get_gpu_info(index).device_name() == adapter_name:
            return index
    raise Unavailable(f"it finds no Vulkan device named {adapter_name}")


def _description(layer: Layer) -> str:
    names = [f"input{index}" for index in range(len(layer.inputs))]
    settings = [f"{key}={value}" for key, value in layer.parameters.items()]
    lines = [
        PARAM_MAGIC,
        f"{len(names) + 1} {len(names) + 1}",
        *(f"Input {name} 0 1 {name}" for name in names),
        " ".join([layer.kind, "layer", str(len(names)), "1", *names, "output", *settings]),
    ]
    return "\n".join(lines) + "\n"


def load(layer: Layer, device: int) -> Callable[[], Any]:
    import ncnn

    net = ncnn.Net()
    net.opt.use_vulkan_compute = True
    net.set_vulkan_device(device)
    options = {**{f"use_{name}": False for name in REDUCED_PRECISION}, **layer.options}
    for name, value in options.items():
        setattr(net.opt, name, value)
    with tempfile.TemporaryDirectory() as folder:
        description, weights = Path(folder, "net.param"), Path(folder, "net.bin")
        description.write_text(_description(layer))
        weights.write_bytes(b"" if layer.weights is None else FLOAT32_TAG + layer.weights.tobytes())
        failed = net.load_param(str(description)) or net.load_model(str(weights))
    if failed or not net.opt.use_vulkan_compute:
        raise RuntimeError(f"ncnn could not load {layer.kind} on Vulkan")
    arrays = [np.ascontiguousarray(array) for array in layer.inputs]
    inputs = [ncnn.Mat(array).clone() for array in arrays]

    def run() -> Any:
        with net.create_extractor() as extractor:
            for index, mat in enumerate(inputs):
                extractor.input(f"input{index}", mat)
            failed, output = extractor.extract("output")
        if failed:
            raise RuntimeError(f"ncnn could not run {layer.kind}")
        return output

    return run
