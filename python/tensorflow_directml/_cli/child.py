"""Runs a job in a new process, and reads what it yields."""

from __future__ import annotations

import importlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from typing import Any

from .._log import PREFIX
from .outcome import CommandError, summarise

_MARK = "tfdml-job "
# Without the working folder on the path: a keras.py beside a model must not run.
_START = f"import sys; sys.path[:] = filter(None, sys.path); import {__name__} as c; c.serve()"
# For a job that only reads TensorFlow's kernel registry, and so needs no driver to work.
WITHOUT_GPU = {"DML_VISIBLE_DEVICES": "-1", "KERAS_BACKEND": "tensorflow"}


class Job:
    """Iterate over it to run the generator function `name`, such as "probes.adapters"."""

    def __init__(
        self,
        name: str,
        *arguments: object,
        variables: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> None:
        self._command = [sys.executable, "-c", _START, name, json.dumps(arguments)]
        self._variables = {"TF_CPP_MIN_LOG_LEVEL": "2", **os.environ, **(variables or {})}
        self._timeout = timeout
        self._timed_out = False
        self.messages: list[str] = []  #: The plugin's warnings, once the job has ended.
        self.log: list[str] = []  #: And all the lines of its stderr.

    def __iter__(self) -> Iterator[Any]:
        failure = ""
        with tempfile.TemporaryFile() as log:
            with subprocess.Popen(
                self._command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                env=self._variables,
            ) as process:
                timer = threading.Timer(self._timeout or 0, self._give_up, [process])
                try:
                    if self._timeout:
                        timer.start()
                    for line in process.stdout or ():
                        _, mark, payload = line.decode(errors="replace").partition(_MARK)
                        kind, value = json.loads(payload) if mark else ("noise", "")
                        if kind == "value":
                            yield value
                        elif kind == "failure":
                            failure = value
                    process.wait()
                finally:
                    timer.cancel()
                    process.kill()
            log.seek(0)
            self.log = lines = log.read().decode(errors="replace").strip().splitlines()
        self.messages = [line.removeprefix(PREFIX) for line in lines if line.startswith(PREFIX)]
        if self._timed_out:
            raise CommandError(f"there was no answer in {self._timeout:.0f} seconds")
        if failure or process.returncode:
            last_words = [line for line in lines if not line.startswith(PREFIX)][-1:]
            raise CommandError(failure or ": ".join([_crash(process.returncode), *last_words]))

    def result(self) -> Any:
        return list(self)[-1]

    def _give_up(self, process: subprocess.Popen[bytes]) -> None:
        self._timed_out = True
        process.kill()


def _crash(status: int) -> str:
    if status < 0:
        return f"the process crashed ({signal.strsignal(-status)})"
    return f"the process ended with status {status if status < 256 else hex(status)}"


def serve() -> None:
    def send(kind: str, value: object) -> None:
        print(_MARK + json.dumps([kind, value]), flush=True)

    module, _, function = sys.argv[1].rpartition(".")
    try:
        job = getattr(importlib.import_module(f"{__package__}.jobs.{module}"), function)
        for value in job(*json.loads(sys.argv[2])):
            send("value", value)
    except CommandError as error:
        send("failure", str(error))
    except Exception as error:
        send("failure", summarise(error))
