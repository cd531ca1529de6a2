"""The `tensorflow-directml` command.

This process loads neither TensorFlow nor a driver, since either may crash it. The modules in jobs/
do, each in a process of its own.
"""

from __future__ import annotations

import argparse
import io
import json
import os
import sys

from . import check, doctor, ops, selftest
from .outcome import CommandError


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tensorflow-directml", description="See what TensorFlow does on your GPU."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    parsers = {}
    for module in (doctor, selftest, ops, check):
        name, summary = module.__name__.rpartition(".")[2], module.__doc__
        parsers[name] = commands.add_parser(name, help=summary, description=summary)
        parsers[name].add_argument("--json", action="store_true", help="print the result as JSON")
        parsers[name].set_defaults(run=module.run)
    parsers["selftest"].add_argument(
        "--output",
        metavar="FILE",
        help="also write the result there as JSON, to send with a report",
    )
    parsers["ops"].add_argument("name", nargs="?", metavar="NAME", help="an op, or part of a name")
    parsers["check"].add_argument(
        "model", metavar="MODEL", help="a .keras or .h5 file, a SavedModel or a frozen .pb"
    )
    return parser


def main(arguments: list[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A name may not fit the console's code page.
            stream.reconfigure(errors="backslashreplace")
    options = _parser().parse_args(arguments)
    try:
        outcome = options.run(options)
        print(json.dumps(outcome.data, indent=2) if options.json else outcome.text, flush=True)
        return 0 if outcome.succeeded else 1
    except CommandError as error:
        print(f"tensorflow-directml: {' '.join(str(error).splitlines())}", file=sys.stderr)
        if options.json:
            print(json.dumps({"error": str(error)}))
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # As in `ops | head`. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
