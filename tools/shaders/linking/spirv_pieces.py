"""SPIR-V as pieces: a type, a constant, a variable or a function, with its decorations.

Equal pieces of all modules are kept once. plugin/hal/vulkan/linker.cc reads this format. A piece is
a list of instructions. Each is its first word, a mask of which operands are ids (the last bit
stands for all further ones), and the operands. An id is the number of a piece, `ENTRY_POINT`, or
`LOCAL` plus a number within the piece. An OpNop names pieces that have no id, such as capabilities.
"""

import struct
from collections import defaultdict
from collections.abc import Iterator

from tools.shaders import spirv
from tools.shaders.spirv import Capability, Instruction, Module, Op

ENTRY_POINT, LOCAL, SELF = 1 << 29, 1 << 30, -1
KEEP_ALIVE = "keep_alive"
"""It keeps Slang from dropping or inlining functions. Calls of it are left out of the pieces."""

# The first operand from which on all are literals, by opcode.
LITERALS_FROM = {10: 0, 11: 1, 14: 0, 16: 1, 17: 0, 21: 1, 22: 1, 23: 2, 43: 2, 61: 3, 62: 2, 63: 2}
LITERALS_FROM |= {71: 1, 72: 1, 79: 4, 81: 3, 82: 4, 246: 2, 247: 1, 250: 3, 4457: 5, 4458: 4}
LITERALS_FROM |= {24: 2, 4459: 5}
# The one literal among ids.
LITERAL_AT = {12: 3, 32: 1, 54: 2, 59: 2}
SWITCH, SHUFFLE, BUILT_IN = 251, 345, 11
SUBGROUP_BUILT_INS = (36, 40, 41)
HEADER = (Op.CAPABILITY, Op.EXTENSION, Op.MEMORY_MODEL, Op.EXECUTION_MODE)
TYPES = (*range(19, 40), Op.TYPE_MATRIX, Op.IMPORT)
VALUES = (1, *range(41, 47), Op.VARIABLE, Op.FUNCTION)


def is_id(op: int, index: int) -> bool:
    if op == SWITCH:
        return index < 2 or index % 2 == 1
    return index < LITERALS_FROM.get(op, index + 1) and index != LITERAL_AT.get(op)


def implied(instruction: Instruction) -> Iterator[Instruction]:
    """What the head of a module must say, once it has this instruction."""
    op, operands = instruction
    capabilities: list[int] = []
    if op == Op.TYPE_INT:
        by_width = {16: [Capability.INT16, Capability.STORAGE_16_BIT], 64: [Capability.INT64]}
        capabilities += by_width.get(operands[1], [])
    elif op == Op.TYPE_FLOAT and len(operands) == 2:
        by_width = {16: [Capability.FLOAT16, Capability.STORAGE_16_BIT], 64: [Capability.FLOAT64]}
        capabilities += by_width.get(operands[1], [])
        yield from spirv.float_controls(operands[1], ENTRY_POINT)
    elif op == SHUFFLE:
        capabilities += [Capability.SUBGROUP, Capability.SUBGROUP_SHUFFLE]
    elif op == Op.DECORATE and operands[1] == BUILT_IN and operands[2] in SUBGROUP_BUILT_INS:
        capabilities += [Capability.SUBGROUP]
    yield from (Instruction(Op.CAPABILITY, [each]) for each in capabilities)


def text_of(words: list[int]) -> str:
    return struct.pack(f"<{len(words)}I", *words).partition(b"\0")[0].decode()


class Pieces:
    def __init__(self) -> None:
        self.all: list[list[int]] = []
        self._numbers: dict[object, int] = {}

    def intern(self, instructions: list[Instruction], identity: str = "") -> int:
        """The operands that are ids are already in the pieces' terms, with `SELF` for its own."""
        key = (identity, *((op, *operands) for op, operands in instructions))
        number = self._numbers.setdefault(key, len(self.all))
        if number == len(self.all):
            self.all.append([word for each in instructions for word in encoded(each, number)])
        return number

    def add(self, code: bytes, names: list[str], holes: tuple[str, ...] = ()) -> dict[str, int]:
        """Returns the piece of each function that is named. `main` brings the module's head."""
        return _Splitter(self, Module(code), holes).functions(names)


def encoded(instruction: Instruction, own: int) -> list[int]:
    op, operands = instruction
    if op == SWITCH and len(operands) > 31:
        raise ValueError("a switch has too many cases")
    mask = sum(is_id(op, index) << index for index in range(min(len(operands), 32)))
    return [(len(operands) + 1) << 16 | op, mask, *(own if w == SELF else w for w in operands)]


class _Splitter:
    def __init__(self, pieces: Pieces, module: Module, holes: tuple[str, ...]) -> None:
        self.pieces, self.module, self.holes = pieces, module, holes
        self.names = {each[0]: text_of(each[1:]) for each in module.each(Op.NAME)}
        self.decorations: dict[int, list[Instruction]] = defaultdict(list)
        self.definitions: dict[int, list[Instruction]] = {}
        self.done: dict[int, int] = {}
        function: list[Instruction] = []
        for each in module.instructions:
            if function:
                if each.op != Op.FUNCTION_CALL or self.names.get(each.operands[2]) != KEEP_ALIVE:
                    function.append(each)
                function = [] if each.op == Op.FUNCTION_END else function
            elif each.op in (Op.DECORATE, Op.MEMBER_DECORATE):
                self.decorations[each.operands[0]].append(each)
            elif each.op in TYPES or each.op in VALUES:
                definition = self.definitions[each.operands[each.op in VALUES]] = [each]
                function = definition if each.op == Op.FUNCTION else []
        [[_, self.main, *_]] = module.each(Op.ENTRY_POINT)

    def functions(self, wanted: list[str]) -> dict[str, int]:
        ids = {
            self.names.get(id): id
            for id, definition in self.definitions.items()
            if definition[0].op == Op.FUNCTION
        }
        return {name: self.piece(self.main if name == "main" else ids[name]) for name in wanted}

    def piece(self, own: int) -> int:
        if own not in self.done:
            self.done[own] = self.translate(own)
        return self.done[own]

    def translate(self, own: int) -> int:
        body, numbers = self.definitions[own], {own: SELF}

        def number(id: int) -> int:
            if id in numbers:
                return numbers[id]
            if id in self.definitions:
                return self.piece(id)
            return numbers.setdefault(id, LOCAL + len(numbers))

        def translated(each: Instruction) -> Instruction:
            words = enumerate(each.operands)
            return Instruction(each.op, [number(w) if is_id(each.op, i) else w for i, w in words])

        instructions = list(map(translated, body))
        decorations = [each for id in numbers for each in self.decorations.get(id, ())]
        head = [line for each in decorations + body for line in implied(each)]
        if own == self.main:
            head += [each for each in self.module.instructions if each.op in HEADER]
        needs = sorted({self.pieces.intern([in_head(each)]) for each in head})
        # Things that are alike but for their names must stay apart.
        is_named = body[0].op in (Op.VARIABLE, Op.TYPE_STRUCT) or self.names.get(own) in self.holes
        return self.pieces.intern(
            [Instruction(0, needs)] * bool(needs)
            + list(map(translated, decorations))
            + instructions,
            self.names.get(own, "") if is_named else "",
        )


def in_head(line: Instruction) -> Instruction:
    if line.op == Op.EXECUTION_MODE:
        return Instruction(line.op, [ENTRY_POINT, *line.operands[1:]])
    return line
