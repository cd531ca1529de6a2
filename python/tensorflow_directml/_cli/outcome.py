"""What a command hands back, and how it is laid out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest


class CommandError(Exception):
    """A failure that one line explains."""


@dataclass(frozen=True)
class Outcome:
    data: object  #: What --json prints.
    text: str
    succeeded: bool = True


def columns(rows: Iterable[Sequence[str]], indent: str = "") -> list[str]:
    table = list(rows)
    widths = [max(map(len, column)) for column in zip_longest(*table, fillvalue="")]
    return [(indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in table]


def summarise(error: BaseException) -> str:
    """One line for an error of TensorFlow's or Keras's, whose messages can run to pages."""
    while error.__cause__ or (error.__context__ and not error.__suppress_context__):
        error = error.__cause__ or error.__context__ or error
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    return f"{type(error).__name__}: {' '.join(lines[:3])[:400]}"
