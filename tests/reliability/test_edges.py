"""Walks the op table with empty axes and numbers out of range, beside the CPU.

Some of these crash the CPU's kernel, so they run in processes that are started again after that.
"""

import functools
import json
import re
import signal

import numpy as np
import pytest
import tensorflow as tf

from tests.counting import counting
from tests.ops import harness
from tests.ops.comparison import assert_matches
from tests.ops.edges import with_empty_axes, with_numbers_out_of_range
from tests.ops.samples import source_of
from tests.ops.sessions import needs_session
from tests.reliability.forks import run
from tests.sweeps import first_of
from tools.op_table import OPS
from tools.op_table.lists import VARIANT

# Each with its first dtype. Those that need a session share their kernels with ops that do not.
DTYPES = {
    row.name: "float32" if "float32" in row.types else (row.types or source.dtypes or [None])[0]
    for row in sorted(reversed(OPS), key=lambda row: "float32" in row.types)
    if (source := source_of(row.name)) and row.types != VARIANT
    if hasattr(tf.raw_ops, row.name) and not needs_session(row.name)
}
NAMES = sorted(DTYPES)
UNWRITTEN = re.compile(r"BackpropFilter|SparseSegment.*Grad|BlockLSTM")
"""With nothing to add up, the CPU's kernels for these leave their outputs unwritten."""


def edges_of(op):
    samples = source_of(op).generate(op, DTYPES[op])
    plain = (each for each in samples if not (each.invalid or each.on_host or each.reference))
    if (sample := next(plain, None)) is None:
        return []
    return [*with_empty_axes(sample), *with_numbers_out_of_range(op, sample)]


def outcome(op, sample, device):
    try:
        return harness.Call(op, sample, device).run(getattr(tf.raw_ops, op))
    except (tf.errors.OpError, TypeError, ValueError) as error:
        return error


def compare(op, sample, note):
    note("CPU")
    want = outcome(op, sample, harness.CPU)
    note("GPU")
    with counting() as work:
        got = outcome(op, sample, harness.GPU)
    if isinstance(want, Exception) or isinstance(got, Exception):
        assert type(got) is type(want), f"gave {got!r:.200}, not {want!r:.200}"
        return
    # The fallback is the CPU's kernel, which may read outside such inputs and never agree twice.
    if op in work.fallbacks or (UNWRITTEN.search(op) and not any(map(np.any, got))):
        assert [each.shape for each in got] == [each.shape for each in want]
        return
    for index, pair in enumerate(zip(got, want, strict=True)):
        assert_matches(*pair, sample.tolerance, f"output {index}")


def walk(ops, first, journal):
    def note(*entry):
        with journal.open("a") as file:
            print(json.dumps(entry), file=file)

    for op in ops:
        for index, sample in list(enumerate(edges_of(op)))[first:]:
            signal.alarm(60)
            try:
                compare(op, sample, functools.partial(note, op, index, repr(sample)))
            except AssertionError as error:
                note(op, index, repr(sample), str(error))
        first = 0


def differences(ops, journal):
    first, found = 0, []
    while True:
        journal.write_text("")
        ended = run(walk, ops, first, journal)
        entries = [json.loads(line) for line in journal.read_text().splitlines()]
        found += [entry for entry in entries if entry[3] not in ("CPU", "GPU")]
        if ended.code >= 0:
            ended.result()
            return found
        op, index, _, device = entries[-1]
        if device != "CPU":
            found.append([*entries[-1][:3], f"ended the process with signal {-ended.code}"])
        ops, first = ops[ops.index(op) :], index + 1


@pytest.mark.parametrize("part", first_of(range(8), 1))
def test_edges_get_the_cpus_answer(part, tmp_path):
    found = differences(NAMES[part::8], tmp_path / "journal")
    if found:
        pytest.fail("\n".join(" ".join(map(str, each)) for each in found), pytrace=False)
