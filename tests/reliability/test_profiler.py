"""The GPU's track in TensorFlow's profiler."""

import collections
import json
import sys

import pytest
import tensorflow as tf
import tensorflow_directml

from tests.native.build import ROOT
from tests.native.build import run as run_command
from tests.reliability.forks import forked, run

STEPS = 3
CONVOLUTIONS = ("Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter")


def capture(folder, device="/GPU:0"):
    @tf.function(autograph=False)
    def step(image, kernel):
        with tf.GradientTape() as tape:
            tape.watch([image, kernel])
            output = tf.nn.relu(tf.nn.conv2d(image, kernel, 1, "SAME", name="layer"))
        return tape.gradient(output, [image, kernel])

    with tf.device(device):
        inputs = tf.ones([2, 32, 32, 16]), tf.ones([3, 3, 16, 16])
        step(*inputs)  # Still pending when the profile starts, and no part of it.
        before = tensorflow_directml.stats().dispatches
        with tf.profiler.experimental.Profile(str(folder)):
            for index in range(STEPS):
                with tf.profiler.experimental.Trace("train", step_num=index, _r=1):
                    step(*inputs)[1].numpy()
    [file] = folder.glob("plugins/profile/*/*.xplane.pb")
    return file, tensorflow_directml.stats().dispatches - before


def events_of(plane):
    """Each event's name, start and end in nanoseconds, and stats."""
    for line in plane.lines:
        for event in line.events:
            names = plane.stat_metadata
            stats = {names[s.metadata_id].name: names[s.ref_value].name for s in event.stats}
            start = line.timestamp_ns + event.offset_ps // 1000
            name = plane.event_metadata[event.metadata_id].name
            yield name, start, start + event.duration_ps // 1000, stats


@forked
def test_each_op_is_on_its_devices_track(tmp_path):
    from tensorflow.tsl.profiler.protobuf.xplane_pb2 import XSpace

    for index in range(2):
        file, dispatches = capture(tmp_path / str(index), f"/GPU:{index}")
        planes = {plane.name: plane for plane in XSpace.FromString(file.read_bytes()).planes}
        assert [name for name in planes if "GPU" in name] == [f"/device:GPU:{index}"]
        events = list(events_of(planes[f"/device:GPU:{index}"]))
        assert sum("shader" in stats for *_, stats in events) == dispatches

        steps = [event for event in events_of(planes["/host:CPU"]) if event[0] == "train"]
        assert len(steps) == STEPS
        assert all(line.name for line in planes["/host:CPU"].lines), "a launch on no known thread"
        for _, step_start, step_end, _ in steps:
            spent = collections.Counter()
            for name, start, end, _ in events:
                if step_start <= start and end <= step_end:
                    spent[name] += end - start
            assert all(spent[name] > 0 for name in (*CONVOLUTIONS, "MemcpyDToH")), spent
        assert {stats["tf_op"] for name, *_, stats in events if name == "Conv2D"} == {
            "layer:Conv2D"
        }


READ_BACK = """
import json, sys
sys.path.insert(0, sys.argv[1])
from xprof.convert.raw_to_tool_data import xspace_to_tool_data
tools = ("trace_viewer@", "framework_op_stats", "overview_page")
print(json.dumps([json.loads(xspace_to_tool_data([sys.argv[2]], tool, {})[0]) for tool in tools]))
"""


@pytest.mark.thorough
def test_tensorboards_tooling_shows_the_convolutions_on_the_gpu(tmp_path):
    file, _ = run(capture, tmp_path).result()
    output = run_command(sys.executable, "-c", READ_BACK, ROOT / "build" / "xprof", file)
    trace, op_stats, overview = json.loads(output.splitlines()[-1])

    events = trace["traceEvents"]
    names = [event for event in events if event.get("name") == "process_name"]
    [gpu] = [event["pid"] for event in names if "/device:GPU:0" in event["args"]["name"]]
    on_gpu = {event["name"] for event in events if event.get("pid") == gpu and event.get("dur")}
    assert on_gpu >= set(CONVOLUTIONS)

    rows = [[cell["v"] for cell in row["c"]] for row in op_stats[0]["rows"]]
    assert {row[2] for row in rows if row[1] == "Device"} >= set(CONVOLUTIONS)
    assert "No step marker" not in json.dumps(overview)
