"""Reads SPIR-V, and adds what drivers should know and Slang has no way to say."""

import math
import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from tools.shaders.variant import Needs, Variant


# The numbers are those of the SPIR-V specification.
class Op(IntEnum):
    NAME = 5
    MEMBER_NAME = 6
    STRING = 7
    EXTENSION = 10
    IMPORT = 11
    EXTENDED = 12
    MEMORY_MODEL = 14
    ENTRY_POINT = 15
    EXECUTION_MODE = 16
    CAPABILITY = 17
    TYPE_INT = 21
    TYPE_FLOAT = 22
    TYPE_VECTOR = 23
    TYPE_ARRAY = 28
    TYPE_STRUCT = 30
    TYPE_POINTER = 32
    CONSTANT = 43
    FUNCTION = 54
    FUNCTION_END = 56
    FUNCTION_CALL = 57
    VARIABLE = 59
    LOAD = 61
    STORE = 62
    COPY_MEMORY = 63
    ACCESS_CHAIN = 65
    DECORATE = 71
    MEMBER_DECORATE = 72
    CONTROL_BARRIER = 224
    ATOMIC_STORE = 228
    TYPE_MATRIX = 4456
    MATRIX_LOAD = 4457
    MATRIX_STORE = 4458
    HALF_DOT = 6916


class Capability(IntEnum):
    SHADER = 1
    FLOAT16 = 9
    FLOAT64 = 10
    INT64 = 11
    INT16 = 22
    SUBGROUP = 61
    SUBGROUP_SHUFFLE = 65
    STORAGE_16_BIT = 4433
    UNIFORM_AND_STORAGE_16_BIT = 4434
    DENORM_PRESERVE = 4464
    SPECIAL_VALUES_PRESERVE = 4466
    ROUNDING_TO_EVEN = 4467
    BFLOAT16 = 5116
    BFLOAT16_MATRIX = 5118
    MEMORY_MODEL = 5345
    MEMORY_MODEL_DEVICE_SCOPE = 5346
    DOT_PRODUCT_PACKED_BYTES = 6018
    DOT_PRODUCT = 6019
    MATRIX = 6022
    HALF_DOT = 6912


# Conversion, which Mesa would otherwise skip on the way to float16 and back; negation, the four
# operations, remainders, and products of vectors.
FLOAT_ARITHMETIC = (115, 127, 129, 131, 133, 136, 140, 141, 142, 148)
READ_MODIFY_WRITES = range(229, 243)
WORKGROUP, STORAGE_BUFFER = 4, 12  # Storage classes.
ALIASED, NON_WRITABLE, BINDING, NO_CONTRACTION = 20, 24, 33, 42  # Decorations.
# Execution modes.
LOCAL_SIZE, DENORM_PRESERVE, SPECIAL_VALUES_PRESERVE, ROUNDING_TO_EVEN = 17, 4459, 4461, 4462
NON_PRIVATE_POINTER = 0x20
MAKE_AVAILABLE_AND_VISIBLE = 0x6000
# Where each access has its pointer, and its optional memory operands.
ACCESSES = {Op.LOAD: (2, 3), Op.STORE: (0, 2), Op.MATRIX_LOAD: (2, 5), Op.MATRIX_STORE: (0, 4)}


class Instruction(NamedTuple):
    op: int
    operands: list[int]


class Module:
    def __init__(self, code: bytes, *, declarations_only: bool = False) -> None:
        words = struct.unpack(f"<{len(code) // 4}I", code)
        self.header, self.instructions = list(words[:5]), list[Instruction]()
        at = 5
        while at < len(words) and not (declarations_only and words[at] & 0xFFFF == Op.FUNCTION):
            end = at + (words[at] >> 16)
            self.instructions.append(Instruction(words[at] & 0xFFFF, list(words[at + 1 : end])))
            at = end

    def code(self) -> bytes:
        words = list(self.header)
        for op, operands in self.instructions:
            words += [(len(operands) + 1) << 16 | op, *operands]
        return struct.pack(f"<{len(words)}I", *words)

    def each(self, wanted: int) -> Iterator[list[int]]:
        return (operands for op, operands in self.instructions if op == wanted)

    def add_after_last(self, neighbour: int, op: int, *operands: int) -> None:
        last = max(at for at, each in enumerate(self.instructions) if each.op == neighbour)
        self.instructions.insert(last + 1, Instruction(op, list(operands)))

    def new_id(self) -> int:
        self.header[3] += 1
        return int(self.header[3]) - 1

    @property
    def capabilities(self) -> set[int]:
        return {operands[0] for operands in self.each(Op.CAPABILITY)}

    @property
    def group_size(self) -> int:
        [size] = [mode[2:] for mode in self.each(Op.EXECUTION_MODE) if mode[1] == LOCAL_SIZE]
        return math.prod(size)

    @property
    def tensors(self) -> int:
        """The parameters have binding 0, and the tensors follow."""
        return max(each[2] for each in self.each(Op.DECORATE) if each[1] == BINDING)

    @property
    def groupshared_bytes(self) -> int:
        numbers: dict[int, int] = {}  # The sizes of types, and the values of constants.
        for op, operands in self.instructions:
            if op in (Op.TYPE_INT, Op.TYPE_FLOAT):
                numbers[operands[0]] = operands[1] // 8
            elif op == Op.CONSTANT:
                numbers[operands[1]] = operands[2]
            elif op == Op.TYPE_VECTOR and operands[1] in numbers:
                numbers[operands[0]] = numbers[operands[1]] * operands[2]
            elif op == Op.TYPE_ARRAY and operands[1] in numbers:
                numbers[operands[0]] = numbers[operands[1]] * numbers[operands[2]]
            elif op == Op.TYPE_POINTER and operands[1] == WORKGROUP:
                numbers[operands[0]] = numbers[operands[2]]
        return sum(numbers[each[0]] for each in self.each(Op.VARIABLE) if each[2] == WORKGROUP)

    def pointers_into(self, storage_class: int) -> dict[int, int]:
        """The variable that each pointer leads into."""
        roots = {each[1]: each[1] for each in self.each(Op.VARIABLE) if each[2] == storage_class}
        for _, pointer, base, *_ in self.each(Op.ACCESS_CHAIN):
            if base in roots:
                roots[pointer] = roots[base]
        return roots


def declare_access(module: Module, disjoint: bool) -> None:
    """Marks the tensors that are only read, and those that may overlap another."""
    roots = module.pointers_into(STORAGE_BUFFER)
    binding_of = {each[0]: each[2] for each in module.each(Op.DECORATE) if each[1] == BINDING}
    targets: list[int] = []
    for op, operands in module.instructions:
        if op in (Op.STORE, Op.COPY_MEMORY, Op.ATOMIC_STORE, Op.MATRIX_STORE):
            targets.append(operands[0])
        elif op in READ_MODIFY_WRITES or op == Op.FUNCTION_CALL:
            targets += operands[2:]
    written = {binding_of[roots[target]] for target in targets if target in roots}
    if not written:
        raise ValueError("it writes no storage buffer")
    for variable in sorted(set(roots.values())):
        # Slang makes a variable for each type that a binding is accessed as, so these overlap too.
        if binding_of[variable] in written or not disjoint:
            module.add_after_last(Op.DECORATE, Op.DECORATE, variable, ALIASED)
        if binding_of[variable] not in written:
            module.add_after_last(Op.DECORATE, Op.DECORATE, variable, NON_WRITABLE)


def float_controls(width: int, entry_point: int) -> Iterator[Instruction]:
    """Unless asked, a driver may ignore NaN, infinity and -0, truncate to float16, and flush the
    small gradients to zero. plugin/hal/vulkan/pipeline.cc takes out what a driver does not offer.
    """
    capabilities, modes = [Capability.SPECIAL_VALUES_PRESERVE], [(SPECIAL_VALUES_PRESERVE, width)]
    if width == 16:
        capabilities += [Capability.ROUNDING_TO_EVEN, Capability.DENORM_PRESERVE]
        # Intel has one rounding mode for all widths.
        modes += [(ROUNDING_TO_EVEN, 16), (ROUNDING_TO_EVEN, 32), (DENORM_PRESERVE, 16)]
    yield from (Instruction(Op.CAPABILITY, [each]) for each in capabilities)
    yield from (Instruction(Op.EXECUTION_MODE, [entry_point, *mode]) for mode in modes)


def ask_for_ieee_floats(module: Module) -> None:
    [[_, entry_point, *_]] = module.each(Op.ENTRY_POINT)
    # bfloat16 has a third operand, and no such controls.
    for width in [each[1] for each in module.each(Op.TYPE_FLOAT) if len(each) == 2]:
        for line in float_controls(width, entry_point):
            if line.operands not in module.each(line.op):
                module.add_after_last(line.op, line.op, *line.operands)


def forbid_contraction(module: Module) -> None:
    """Each operation then rounds as written. Slang leaves `precise` out of SPIR-V."""
    decorations = [
        Instruction(Op.DECORATE, [operands[1], NO_CONTRACTION])
        for op, operands in module.instructions
        if op in FLOAT_ARITHMETIC
    ]
    first = next(at for at, each in enumerate(module.instructions) if each.op == Op.DECORATE)
    module.instructions[first:first] = decorations


def put_in_half_dots(module: Module) -> None:
    """half_dot.slang spells them as FaceForward, for which no shader has another use."""
    face_forward, extension = 70, b"SPV_VALVE_mixed_float_dot_product\0\0\0"
    for at, (op, operands) in enumerate(module.instructions):
        if op == Op.EXTENDED and operands[3] == face_forward:
            module.instructions[at] = Instruction(Op.HALF_DOT, operands[:2] + operands[4:])
    module.add_after_last(Op.CAPABILITY, Op.CAPABILITY, Capability.HALF_DOT)
    module.add_after_last(Op.CAPABILITY, Op.EXTENSION, *struct.unpack("<9I", extension))


def share_across_barriers(module: Module) -> None:
    """In Vulkan's memory model, which matrices bring, a barrier covers only what says so."""
    shared = module.pointers_into(WORKGROUP)
    for op, (pointer, flags) in ACCESSES.items():
        for operands in module.each(op):
            if operands[pointer] in shared:
                operands += [0] * (flags + 1 - len(operands))
                operands[flags] |= NON_PRIVATE_POINTER
    constants = {each[1]: each for each in module.each(Op.CONSTANT)}
    for barrier in list(module.each(Op.CONTROL_BARRIER)):
        kind, _, semantics = constants[barrier[2]]
        barrier[2] = module.new_id()
        semantics |= MAKE_AVAILABLE_AND_VISIBLE
        module.add_after_last(Op.CONSTANT, Op.CONSTANT, kind, barrier[2], semantics)


def refuse_matrices_in_structs(module: Module) -> None:
    matrices = {each[0] for each in module.each(Op.TYPE_MATRIX)}
    for array, element, _ in module.each(Op.TYPE_ARRAY):
        if element in matrices:
            matrices.add(array)
    if any(matrices.intersection(each[1:]) for each in module.each(Op.TYPE_STRUCT)):
        raise ValueError("a struct holds a matrix, which crashes Intel's compiler in Mesa")


def drop_unused_capabilities(module: Module) -> None:
    """Slang asks for more than the shaders use, which would shut some devices out."""
    unused = Instruction(Op.CAPABILITY, [Capability.MEMORY_MODEL_DEVICE_SCOPE])
    module.instructions = [each for each in module.instructions if each != unused]
    for operands in module.each(Op.CAPABILITY):
        if operands[0] == Capability.UNIFORM_AND_STORAGE_16_BIT:
            operands[0] = Capability.STORAGE_16_BIT


def allowed_capabilities(needs: Needs) -> set[int]:
    allowed = {Capability.SHADER, Capability.INT64}
    if needs.sixteen_bit:
        allowed |= {Capability.FLOAT16, Capability.INT16, Capability.STORAGE_16_BIT}
    if needs.float64:
        allowed |= {Capability.FLOAT64}
    if needs.subgroups:
        allowed |= {Capability.SUBGROUP, Capability.SUBGROUP_SHUFFLE}
    if needs.integer_dot:
        allowed |= {Capability.DOT_PRODUCT, Capability.DOT_PRODUCT_PACKED_BYTES}
    if needs.matrix:
        allowed |= {Capability.MATRIX, Capability.MEMORY_MODEL}
    if needs.matrix and needs.matrix.dtype == "bfloat16":
        allowed |= {Capability.BFLOAT16, Capability.BFLOAT16_MATRIX}
    return set(allowed)


def finish(variant: Variant, code: bytes) -> bytes:
    """Slang's output, as it is shipped. Raises ValueError if it uses a feature unstated."""
    module = Module(code)
    drop_unused_capabilities(module)
    if extra := module.capabilities - allowed_capabilities(variant.needs):
        raise ValueError(f"it uses SPIR-V capabilities {sorted(extra)}, beyond {variant.needs}")
    if not variant.is_cut_up:  # The linker does these for the code that it has put together.
        # Names are a fifth of the code.
        names = (Op.NAME, Op.MEMBER_NAME)
        module.instructions = [each for each in module.instructions if each.op not in names]
        declare_access(module, variant.disjoint)
        ask_for_ieee_floats(module)
    if variant.needs.half_dot:
        put_in_half_dots(module)
    if not variant.may_contract:
        forbid_contraction(module)
    if Capability.MEMORY_MODEL in module.capabilities:
        share_across_barriers(module)
        if variant.holes:  # For the atomics that store a lone byte.
            module.add_after_last(
                Op.CAPABILITY, Op.CAPABILITY, Capability.MEMORY_MODEL_DEVICE_SCOPE
            )
        refuse_matrices_in_structs(module)
    return module.code()
