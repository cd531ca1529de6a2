"""Rounding to a grid of levels and back, as quantisation-aware training does."""

from tools.op_table.rows import SINGLE, Formula, Op, Row
from tools.op_table.traits import Trait


def passed_if(condition: str) -> str:
    """dy times 1 or 0. Direct3D's compiler would make a plain 0 of that, with no sign or NaN."""
    return f"copy_sign(gate(dy, {condition}), dy)"


# scalar(0) and scalar(1) are the first and the last level. The range moves so that zero is a level.
NUDGED = """
    float levels = scalar(1) - scalar(0), step = divide(high - low, levels);
    float zero = scalar(0) - divide(low, step), below = floor(zero);
    zero = is_nan(zero) ? 0 : clamp(zero - below >= 0.5 ? below + 1 : below, scalar(0), scalar(1));
    float first = (scalar(0) - zero) * step, last = (scalar(1) - zero) * step;
    bool is_unset = low == 0 && high == 0;
"""
# With integer(2) it divides by the step, as one of the CPU's three kernels does.
FAKE_QUANT = f"""
    {NUDGED}
    float inverse = divide(levels, high - low), shifted = maximum(minimum(x, last), first) - first;
    float level = integer(2) != 0 ? divide(shifted, step) : shifted * inverse;
    y = is_unset ? 0 : floor(level - floor(-first * inverse + 0.5) + 0.5) * step;
"""
FAKE_QUANT_GRADIENT = f"""
    {NUDGED}
    dx = is_unset ? dy : {passed_if("x >= first && x <= last")};
    d_low = is_unset ? 0 : {passed_if("x < first")};
    d_high = is_unset ? 0 : {passed_if("x > last")};
"""
# The side of the range that allows the coarser grid decides. integer(2) says whether the range was
# given, and integer(3) whether halves round up.
ROUND_TRIP = """
    if (integer(2) != 0 && !(low <= high)) fault();
    float largest = 3.40282347e38;
    float by_low = scalar(0) * low > 0 ? divide(scalar(0), low) : largest;
    float by_high = scalar(1) * high > 0 ? divide(scalar(1), high) : largest;
    bool low_decides = by_low < by_high;
    float step = low_decides ? divide(low, scalar(0)) : divide(high, scalar(1));
    float first = low_decides ? low : scalar(0) * step;
    float last = low_decides ? scalar(1) * step : high;
    float level = (integer(2) != 0 ? maximum(minimum(x, last), first) : x) * min(by_low, by_high);
    y = (integer(3) != 0 ? floor(level + 0.5) : round_to_even(level)) * step;
"""
RANGE = ("x", "low", "high")
FAKE = "FakeQuantWithMinMax"

ROWS: list[Row] = [
    *(Op(FAKE + kind, "fake_quantise") for kind in ("Args", "Vars", "VarsPerChannel")),
    *(
        Op(f"{FAKE}{kind}Gradient", "fake_quantise_gradient")
        for kind in ("Args", "Vars", "VarsPerChannel")
    ),
    Formula("FakeQuant", FAKE_QUANT, RANGE, SINGLE, ["y"]),
    Formula(
        "FakeQuantGrad", FAKE_QUANT_GRADIENT, ("dy", *RANGE), SINGLE, ["dx", "d_low", "d_high"]
    ),
    *(
        Op(f"QuantizeAndDequantize{version}", "quantise_and_back", SINGLE, traits=Trait.CHECKS_DATA)
        for version in ("V2", "V4")
    ),
    Op("QuantizeAndDequantizeV4Grad", "quantise_and_back_gradient", SINGLE),
    Formula("QuantiseAndBack", ROUND_TRIP, RANGE, SINGLE, ["y"]),
    Formula("WithinRange", passed_if("x >= low && x <= high"), ("dy", *RANGE), SINGLE),
]
