"""Runs the 19 networks of new-ai-benchmark once each, inference and training, on small inputs."""

import importlib
import os
import sys
import types
from typing import Any
from unittest import mock

from tools.clients.runner import run_each

# The side of the image, for the networks whose graphs do not fix it.
SIDES = {
    "Inception-V3": 299,
    "SRCNN 9-5-5": 64,
    "VGG-19 Super-Res": 64,
    "ResNet-SRGAN": 64,
    "ResNet-DPED": 64,
    "U-Net": 64,
    "DeepLab": 64,
}
PIXEL_RNN_SIDE, LSTM_STEPS = 8, 16


def import_without_upload() -> Any:
    """The package sends details of the machine to its authors. That module is never loaded."""
    silent = types.ModuleType("ai_benchmark.update_utils")
    vars(silent)["update_info"] = lambda mode, info: None
    sys.modules[silent.__name__] = silent
    package = importlib.import_module("ai_benchmark")
    if package.utils.update_info is not silent.update_info:
        raise RuntimeError("the upload of new-ai-benchmark could not be turned off")
    return package


def shrink(test: Any) -> None:
    """One pass over one example."""
    test.inference = test.inference[:1]
    for part in test.inference + test.training:
        part.batch_size = part.iterations = 1
    if test.model == "PSPNet":
        test.inference[0].input_dimensions = test.training[0].input_dimensions
    if test.model == "Pixel-RNN":
        test.training[0].output_dimensions = [PIXEL_RNN_SIDE, PIXEL_RNN_SIDE, 3]
    if side := SIDES.get(test.model):
        for part in test.inference + test.training:
            if len(part.output_dimensions) == 3:
                output = side * part.output_dimensions[0] // part.input_dimensions[0]
                part.output_dimensions = [output, output, 3]
            part.input_dimensions = [side, side, 3]


def shorten_sequences(utils: Any) -> None:
    lstm, pixel_rnn = utils.LSTM_Sentiment, utils.PixelRNN
    utils.LSTM_Sentiment = lambda x: lstm(x[:, :LSTM_STEPS])
    utils.PixelRNN = lambda x: pixel_rnn(x[:, :PIXEL_RNN_SIDE, :PIXEL_RNN_SIDE])


def run(package: Any, test: Any) -> str:
    import tensorflow as tf

    from tools.clients.placement import Placement

    placement, session_run = Placement(), tf.compat.v1.Session.run
    passes = 0

    def watched(session: Any, fetches: Any, feed_dict: Any = None) -> Any:
        nonlocal passes
        options = tf.compat.v1.RunOptions(output_partition_graphs=True)
        metadata = tf.compat.v1.RunMetadata()
        result = session_run(session, fetches, feed_dict, options, metadata)
        placement.add(metadata.partition_graphs)
        passes += bool(feed_dict)
        return result

    shrink(test)
    with (
        mock.patch.object(tf.compat.v1.Session, "run", watched),
        # Its scores divide by the number of tests, and mean nothing at these sizes.
        mock.patch.object(package.utils, "print_scores"),
    ):
        package.AIBenchmark(verbose_level=-1).run(test_ids=[str(test.id)])
    if passes != len(test.inference + test.training):
        raise RuntimeError(f"it made {passes} passes")
    placement.check()
    return f"fallbacks: {', '.join(placement.fallbacks()) or 'none'}"


def main() -> None:
    # Two of the networks are built from TensorFlow 1's RNN cells, which Keras 3 lacks.
    os.environ["TF_USE_LEGACY_KERAS"] = "1"
    package = import_without_upload()
    shorten_sequences(package.utils)
    tests = {test.model: test for test in package.config.BENCHMARK_TESTS}
    run_each(tests, lambda name: run(package, tests[name]), __doc__)


if __name__ == "__main__":
    main()
