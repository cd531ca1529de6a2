"""Reads the import table of a 64-bit Windows library."""

import itertools
import struct
from collections.abc import Iterator
from typing import Any

_BY_NUMBER = 1 << 63


def imports(image: bytes) -> dict[str, set[str]]:
    """The names that a library imports, by the library that they come from."""
    (header,) = struct.unpack_from("<I", image, 0x3C)
    section_count, optional_bytes = struct.unpack_from("<H12xH", image, header + 6)
    first_section = header + 24 + optional_bytes
    sections = [
        struct.unpack_from("<12xIII", image, first_section + 40 * i) for i in range(section_count)
    ]

    def offset(address: int) -> int:
        return int(
            next(address - at + to for at, size, to in sections if at <= address < at + size)
        )

    def text(address: int) -> str:
        start = offset(address)
        return image[start : image.index(0, start)].decode()

    def rows(layout: str, address: int) -> Iterator[tuple[Any, ...]]:
        starts = itertools.count(offset(address), struct.calcsize(layout))
        return itertools.takewhile(any, (struct.unpack_from(layout, image, at) for at in starts))

    (table,) = struct.unpack_from("<I", image, header + 24 + 120)
    return {
        text(name): {text(hint + 2) for (hint,) in rows("<Q", names) if not hint & _BY_NUMBER}
        for name, names in (rows("<12xII", table) if table else ())
    }
