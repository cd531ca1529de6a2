"""Times the cases in another environment's TensorFlow, such as CUDA's or ROCm's."""

import functools
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

_MARK = "peer: "


class Peer:
    def __init__(self, python: str) -> None:
        try:
            self._process = subprocess.Popen(
                [Path(python).absolute() if Path(python).exists() else python, "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=Path(__file__).parents[1],
                text=True,
            )
        except OSError as error:
            sys.exit(f"--peer should be a Python program: {python}: {error.strerror}")
        self.description = self._answer()

    def seconds(self, case: str) -> float:
        print(case, file=self._process.stdin, flush=True)
        return float(self._answer())

    def _answer(self) -> str:
        for line in self._process.stdout or ():
            if line.startswith(_MARK):
                return line.removeprefix(_MARK).strip()
        sys.exit("the peer has failed, and its error is above")


def serve() -> None:
    import tensorflow as tf

    from benchmarks.cases import CASES
    from benchmarks.runs import tensorflow_runs, timed

    gpus, experimental = tf.config.list_physical_devices("GPU"), tf.config.experimental
    for gpu in gpus:  # The plugin has the same card.
        experimental.set_memory_growth(gpu, True)

    @functools.lru_cache(1)
    def warmed(name: str) -> Callable[[], Any]:
        [case] = [each for each in CASES if each.name == name]
        run = tensorflow_runs(case.build(), "/GPU:0" if gpus else "/CPU:0", case.dtype)[0]
        run()
        return run

    device = (
        experimental.get_device_details(gpus[0]).get("device_name", "a GPU") if gpus else "the CPU"
    )
    tf32 = "on" if experimental.tensor_float_32_execution_enabled() else "off"
    print(
        f"{_MARK}TensorFlow {tf.__version__} on {device}, with TF32 {tf32} where it exists",
        flush=True,
    )
    for line in sys.stdin:
        print(f"{_MARK}{timed(warmed(line.strip()))}", flush=True)


if __name__ == "__main__":
    serve()
