"""HLSL as pieces, one for each declaration. plugin/hal/d3d12/hlsl.cc reads this format.

A piece is the count of those that it needs, their numbers, and four strings that end in a zero: its
name, its text and, for a function, its result's type and its head with parameters `a0`, `a1`, ...
"""

import re
import struct
from collections.abc import Iterator

from tools.shaders.linking.spirv_pieces import KEEP_ALIVE

WORD = re.compile(r"[A-Za-z_]\w*")


def declarations(source: str) -> Iterator[str]:
    depth, lines = 0, list[str]()
    for line in source.splitlines():
        if (
            not line.strip()
            or line.startswith(("#", "//"))
            or re.match(rf"\s+{KEEP_ALIVE}_\d+\(", line)
        ):
            continue
        lines.append(line.strip())
        depth += line.count("{") - line.count("}")
        if depth == 0 and line.rstrip().endswith(("}", ";")):
            yield "\n".join(lines)
            lines = []


def declared_name(text: str) -> str:
    text = re.sub(r"^\[.*\]$", "", text, flags=re.MULTILINE).strip()
    if text.startswith("cbuffer"):
        text = text.partition("{")[2]
    return str(WORD.findall(re.split(r"[(\[:={;]", text)[0])[-1])


class Pieces:
    def __init__(self) -> None:
        self.all: list[list[int]] = []

    def add(self, source: str, names: list[str], prefix: str = "") -> dict[str, int]:
        """Returns the piece of each function that is named. Slang puts a number after a name.

        `prefix` keeps this source's names apart from another's, which DXC's namespaces do not.
        """
        texts = {declared_name(text): text for text in declarations(source)}
        done: dict[str, int] = {}

        def piece(name: str) -> int:
            if name not in done:
                text = texts[name]
                words = dict.fromkeys(WORD.findall(text))
                needs = [piece(word) for word in words if word in texts and word != name]
                text = WORD.sub(lambda word: prefix * (word[0] in texts) + word[0], text)
                strings = [prefix + name, text, *head_of(prefix + name, text)]
                packed = "".join(f"{each}\0" for each in strings).encode()
                packed += bytes(-len(packed) % 4)
                done[name] = len(self.all)
                self.all.append(
                    [len(needs), *needs, *struct.unpack(f"<{len(packed) // 4}I", packed)]
                )
            return done[name]

        functions = {
            re.sub(r"_\d+$", "", name): name for name, text in texts.items() if "(" in text
        }
        return {name: piece(functions[name]) for name in names}


def head_of(name: str, text: str) -> tuple[str, str]:
    found = re.search(rf"^(.+) {name}\((.*)\)$", text, flags=re.MULTILINE)
    if not found:
        return "", ""
    kinds = re.findall(r"([\w<>, ]+?) \w+(?:, |$)", found[2])
    parameters = ", ".join(f"{kind} a{i}" for i, kind in enumerate(kinds))
    return found[1], f"{found[1]} {name}({parameters})"
