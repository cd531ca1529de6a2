"""Times the plugin beside ncnn and TensorFlow's CPU kernels, and checks every result."""

import argparse
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import tensorflow as tf
import tensorflow_directml
from tensorflow_directml._native import library, query

from benchmarks import ncnn_peer, report
from benchmarks.cases import CASES
from benchmarks.measure import measure
from benchmarks.tensorflow_peer import Peer

HEADLINE = ["matmul/1024", "conv/3x3-56-64-64"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "patterns",
        nargs="*",
        default=HEADLINE,
        help=f"cases, such as 'matmul/*' or '*' (default: {' '.join(HEADLINE)})",
    )
    parser.add_argument("--list", action="store_true", help="name the cases and stop")
    parser.add_argument("--rounds", type=int, default=10, help="timed runs of each contender")
    parser.add_argument("--gemm", choices=["direct", "tiled"], help="force a matmul variant")
    parser.add_argument("--peer", metavar="PYTHON", help="also time that Python's TensorFlow")
    parser.add_argument("--output", type=Path, default=Path("build/benchmarks"), metavar="FOLDER")
    options = parser.parse_args()
    if options.list:
        print("\n".join(case.name for case in CASES))
        return
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    for pattern in options.patterns:
        if not any(fnmatchcase(case.name, pattern) for case in CASES):
            parser.error(f"no case matches {pattern!r}; --list names them")

    if not tf.config.list_physical_devices("GPU"):
        sys.exit("TensorFlow sees no GPU: run `tensorflow-directml doctor`")
    [adapter] = [found.name for found in tensorflow_directml.adapters() if found.device == 0]
    if options.gemm:
        library().tfdml_override(b"gemm", options.gemm.encode())
    try:
        ncnn_device = ncnn_peer.find_device(adapter)
    except ncnn_peer.Unavailable as reason:
        print(f"Leaving out ncnn: {reason}", file=sys.stderr)
        ncnn_device = None

    peer = Peer(options.peer) if options.peer else None
    results, on_matrix_units = [], query("matrix_units")[0]["dtypes"]
    for case in CASES:
        if not any(fnmatchcase(case.name, pattern) for pattern in options.patterns):
            continue
        if case.matrix_units == "1" and case.dtype not in on_matrix_units:
            print(f"Leaving out {case.name}: no matrix units take {case.dtype}", file=sys.stderr)
        else:
            print(f"Measuring {case.name}", file=sys.stderr)
            results.append(measure(case, options.rounds, ncnn_device, peer))
    # Last, as it takes more memory than some cases do.
    peaks = query("peaks")
    report.write(options.output, results, adapter, peaks)
    print(f"\n{adapter}\n\n{report.table(results, peaks)}")
    if peer:
        print(f"The peer is {peer.description}.")
    print(f"The table, JSON and a chart are in {options.output}")


if __name__ == "__main__":
    main()
