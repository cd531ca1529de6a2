"""Records the kit's checks or steps. It takes a folder, and `checks`, `quick` or `full`."""

import ctypes
import gzip
import itertools
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow_directml._cli.jobs.gpu import forced
from tensorflow_directml._native import library

from benchmarks.field import cases, steps
from benchmarks.field.kit.workloads import PRECISIONS, SIZES, recording_name


def record(work: Callable[[], Any], file: Path, keeps_values: bool) -> None:
    finish, size = library().tfdml_finish_recording, ctypes.c_size_t()
    finish.restype = ctypes.c_void_p
    library().tfdml_start_recording(keeps_values)
    try:
        work()
    finally:
        address = finish(ctypes.byref(size))
    if not address:
        sys.exit(f"{file.name} could not be recorded")
    file.write_bytes(gzip.compress(ctypes.string_at(address, size.value), 6))


def results_of(compute: Callable[[], Any]) -> list[Any]:
    """In dtypes that Python's own arrays have, and that are never in host memory."""

    def widened(tensor: Any) -> Any:
        if tensor.dtype == tf.int32 and "GPU" in tensor.backing_device:
            return tensor  # A cast of a few would run on the host.
        is_half = tensor.dtype.is_floating and tensor.dtype.size == 2
        wide = tf.float32 if is_half else tensor.dtype if tensor.dtype.is_floating else tf.int64
        return tf.cast(tensor, wide)

    return [each.numpy() for each in list(map(widened, tf.nest.flatten(compute())))]


def record_check(check: cases.Check, folder: Path, name: str) -> dict[str, Any]:
    with tf.device("/CPU:0"):
        expected = results_of(check.prepare("float64" if check.dtype == "float64" else "float32"))
    compute = check.prepare(check.dtype)
    recorded: list[Any] = []
    record(lambda: recorded.extend(results_of(compute)), folder / f"{name}.gz", keeps_values=True)
    expected = [each.astype(ours.dtype) for each, ours in zip(expected, recorded, strict=True)]
    (folder / f"{name}.expected.gz").write_bytes(
        gzip.compress(b"".join(each.tobytes() for each in expected), 6)
    )
    codes = {"float32": "f", "float64": "d", "int32": "i", "int64": "q"}
    results = [(codes[each.dtype.name], each.size) for each in expected]
    return {key: getattr(check, key) for key in ("name", "dtype", "tolerance", "is_product")} | {
        "results": results
    }


def record_step(sizes: dict[str, Any], precision: str, file: Path) -> None:
    """No step is computed, so that a large one takes no longer than a small one."""
    step = steps.make(sizes, precision)
    with forced(skip_dispatches="1"):
        step.run()
        record(step.run, file, keeps_values=False)


def main(folder: Path, part: str) -> None:
    if not tf.config.list_physical_devices("GPU"):
        sys.exit("TensorFlow sees no GPU: run `tensorflow-directml doctor`")
    # So that the ops come in the same order every time.
    tf.config.threading.set_inter_op_parallelism_threads(1)
    with forced(matrix_units="0", directml="0"):
        if part == "checks":
            named = ((f"check-{index}", check) for index, check in enumerate(cases.all_checks()))
            index = {name: record_check(check, folder, name) for name, check in named}
            (folder / "checks.json").write_text(json.dumps(index))
        for name, precision in itertools.product(SIZES.get(part, ()), PRECISIONS):
            file = folder / f"{recording_name(part, name, precision)}.gz"
            print("Recording", file.stem, flush=True)
            record_step(SIZES[part][name], precision, file)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
