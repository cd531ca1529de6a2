"""A process that answers each line with one of JSON. It may crash, or hang, and the kit goes on."""

import contextlib
import functools
import gzip
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

KIT = Path(__file__).resolve().parent


class ContenderError(Exception):
    pass


class Contender:
    def __init__(self, command: Sequence[Any], deadline: float, **variables: str) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={**os.environ, **variables},
            encoding="utf-8",
            errors="replace",
        )
        self._deadline = deadline
        self._timer = threading.Timer(deadline - time.monotonic(), self._process.kill)
        self._timer.start()

    def ask(self, request: str) -> Any:
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(OSError):
            print(request, file=self._process.stdin, flush=True)
        for line in self._process.stdout:
            if line.startswith("{"):
                return json.loads(line)
        status = self._process.wait()
        if time.monotonic() >= self._deadline:
            raise TimeoutError
        self._log.seek(0)
        last_words = self._log.read().decode(errors="replace").strip().splitlines()[-1:]
        raise ContenderError(": ".join([f"it ended with status {status}", *last_words]))

    def close(self) -> None:
        self._timer.cancel()
        self._process.kill()
        with contextlib.suppress(OSError):
            self._process.communicate()
        self._log.close()


@functools.cache
def unpacked_player() -> Path:
    program = KIT / "bin" / ("tfdml-play.exe" if sys.platform == "win32" else "tfdml-play")
    program.write_bytes(gzip.decompress(Path(f"{program}.gz").read_bytes()))
    program.chmod(0o755)
    return program


@contextlib.contextmanager
def player(recording: str, backend: str, deadline: float, *settings: str) -> Iterator[Contender]:
    program = unpacked_player()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, recording)
        file.write_bytes(gzip.decompress((KIT / "recordings" / f"{recording}.gz").read_bytes()))
        contender = Contender([program, file, *settings], deadline, TF_DIRECTML_BACKEND=backend)
        with contextlib.closing(contender):
            yield contender
