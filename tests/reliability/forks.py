"""Gives a test a process of its own, without the seconds that importing TensorFlow takes.

A server imports TensorFlow, opens no device, and forks for each call. Its processes have two
lavapipe adapters and the fault layer, and end as any Python program does.
"""

import atexit
import functools
import importlib
import inspect
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.defects import DEFECT
from tests.native.build import ROOT
from tests.reliability import layer
from tests.runtime.drivers import lavapipes

PATIENCE_SECONDS = 900


@dataclass
class Outcome:
    code: int
    output: str
    value: object

    def result(self):
        assert self.code == 0, f"exit code {self.code}\n{self.output}"
        assert DEFECT not in self.output, self.output
        return self.value


@functools.cache
def _server(validate):
    scratch = tempfile.TemporaryDirectory(prefix="forks-")
    folder = Path(scratch.name)
    environment = {**os.environ, **lavapipes(2, folder), **layer.variables(folder, validate)}
    server = subprocess.Popen(
        [sys.executable, "-m", __name__],
        env={name: value for name, value in environment.items() if value is not None},
        cwd=ROOT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    atexit.register(scratch.cleanup)
    atexit.register(server.communicate)
    return server


def run_together(*calls, validate=True):
    """Runs each `(function, *arguments)` in a process of its own, all at once."""
    server = _server(validate)
    with tempfile.TemporaryDirectory() as folder:
        stems = [Path(folder, str(index)) for index in range(len(calls))]
        named = [(call[0].__module__, call[0].__name__, call[1:]) for call in calls]
        pickle.dump(list(zip(stems, named)), server.stdin)
        server.stdin.flush()
        reply = next(line for line in server.stdout if line.startswith(b"exits"))
        return [_outcome(stems[i], int(code)) for i, code in enumerate(reply.split()[1:])]


def _outcome(stem, code):
    value = pickle.loads(stem.read_bytes()) if stem.exists() else None
    return Outcome(code, stem.with_suffix(".log").read_text(errors="replace"), value)


def run(function, *arguments, validate=True):
    return run_together((function, *arguments), validate=validate)[0]


def forked(test):
    """Runs the body of a test in a process of its own."""

    @functools.wraps(test)
    def in_a_fork(**arguments):
        run(test, *inspect.signature(test).bind(**arguments).args).result()

    return in_a_fork


def _be_the_child(stem, module, name, arguments):
    log = os.open(stem.with_suffix(".log"), os.O_WRONLY | os.O_CREAT)
    os.dup2(log, 1)
    os.dup2(log, 2)
    signal.alarm(PATIENCE_SECONDS)
    # A forked child gets no GPU unless it asks. lavapipe is safe here, where a card may not be.
    config = sys.modules["tensorflow"].config
    config.set_visible_devices(config.list_physical_devices("GPU"), "GPU")
    function = inspect.unwrap(getattr(importlib.import_module(module), name))
    stem.write_bytes(pickle.dumps(function(*arguments)))
    sys.exit()


def _serve():
    import gc

    import pytest  # noqa: F401
    import tensorflow  # noqa: F401

    gc.freeze()  # Or each child would spend a second collecting TensorFlow as it exits.
    while sys.stdin.buffer.peek(1):
        children = []
        for stem, call in pickle.load(sys.stdin.buffer):
            children.append(os.fork() or _be_the_child(stem, *call))
        codes = [os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) for child in children]
        print("\nexits", *codes, flush=True)


if __name__ == "__main__":
    _serve()
