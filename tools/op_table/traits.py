"""What graph passes and the checks of data know of an op. Each is a field of its row."""

import enum


class Trait(enum.Flag):
    NONE = 0

    #: Each element of the result comes from the same element of each input.
    ELEMENTWISE = enum.auto()
    #: Its inputs need not have one shape.
    BROADCASTS = enum.auto()
    #: Its result is never the very memory of an input that anything else still holds.
    MAKES_NEW_VALUES = enum.auto()
    #: Its result is as large as any input, short of an empty one.
    NEVER_SHRINKS = enum.auto()
    #: Its result is its first input, perhaps in another shape.
    PASSES_ON = enum.auto()
    #: It reads no more than its input's shape.
    MEASURES = enum.auto()
    OVERWRITES_INPUT = enum.auto()

    #: Its shader can find the data invalid, and changes no variable.
    CHECKS_DATA = enum.auto()
    #: The same, but only in integers.
    CHECKS_INTEGERS = enum.auto()
    #: It is stateful, but leaves no trace that a program could see after an error.
    LEAVES_NO_TRACE = enum.auto()
    #: It is stateful, but no other op can have to wait for it without an edge to say so.
    NEVER_SIGNALS = enum.auto()

    SWITCH = enum.auto()
    MERGE = enum.auto()
    ENTER = enum.auto()
    EXIT = enum.auto()
    NEXT_ITERATION = enum.auto()


class Bounds(enum.Enum):
    """How the least and the greatest value of a result follow from those of the inputs."""

    UNKNOWN = enum.auto()
    #: It rearranges the inputs that have its dtype.
    OF_INPUTS = enum.auto()
    CAST = enum.auto()
    SUM = enum.auto()
    DIFFERENCE = enum.auto()
    PRODUCT = enum.auto()
    MINIMUM = enum.auto()
    MAXIMUM = enum.auto()
    CLIP = enum.auto()
    REMAINDER = enum.auto()
    LESS = enum.auto()
    GREATER_OR_EQUAL = enum.auto()
    SELECTION = enum.auto()
    #: Of a place along the axis that its second input names.
    POSITION = enum.auto()
    RANGE = enum.auto()


def cpp_name(member: enum.Enum) -> str:
    return "k" + str(member.name).title().replace("_", "")


def header() -> str:
    """What plugin/tf/kernel/op_traits.h builds on."""
    lines = ["#pragma once", "#include <cstdint>", "namespace tfdml {"]
    for kind in (Trait, Bounds):
        members = ", ".join(
            f"{cpp_name(each)} = {each.value}" for each in kind.__members__.values()
        )
        name = kind.__name__ if kind is Trait else "BoundsRule"
        lines.append(f"enum class {name} : uint32_t {{ {members} }};")
    return "\n".join([*lines, "}\n"])
