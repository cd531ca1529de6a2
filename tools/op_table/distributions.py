"""The special functions of likelihoods, and drawing from logits and by rejection."""

from tools.op_table.rows import DOUBLE, IEEE_FLOATS, INT64, REALS, SINGLE, Formula, Map, Op, Row
from tools.op_table.traits import Trait

RATES = IEEE_FLOATS + DOUBLE
COUNTS = {"dtype": SINGLE + DOUBLE + INT64}
EPSILON = "V(width == 64 ? 1e-16 : 6e-8)"
# The lower or the upper share of the gamma distribution is `density` times x times `ratio`,
# whichever converges: by its series, or by its continued fraction and Lentz's method. `growth` is
# the slope, in a, of that share's logarithm.
GAMMA_SHARE = f"""
    bool is_upper = x > 1 && x > a, is_regular = a > 0 && x > 0 && is_finite(x) && is_finite(a);
    V ratio = 1, growth = 0;
    if (is_regular && is_upper) {{
      V b = x + 1 - a, d = 1 / b, d_slope = d * d, c = 0, c_slope = 0;
      ratio = growth = d;
      for (V i = 1; i < 2000; i += 1) {{
        V term = i * (a - i);
        b += 2;
        V below = term * d + b, below_slope = i * d + term * d_slope - 1;
        V above = term * c + b, above_slope = i * c + term * c_slope - 1;
        d = 1 / below;
        c = 1 / above;
        d_slope = -below_slope * d * d;
        c_slope = -above_slope * c * c;
        V change = above_slope * c - below_slope * d;
        ratio *= above * d;
        growth += change;
        if (abs(above * d - 1) < 8 * {EPSILON} && abs(change) < 8 * {EPSILON} * abs(growth)) break;
      }}
      growth += logarithm(x) - digamma(a);
    }} else if (is_regular) {{
      V term = 1, harmonic = 0;
      for (V i = 1; i < 2000 && term > {EPSILON} * ratio; i += 1) {{
        term *= x / (a + i);
        harmonic += 1 / (a + i);
        ratio += term;
        growth -= term * harmonic;
      }}
      growth = growth / ratio + logarithm(x) - digamma(a + 1);
      ratio = divide(ratio, a);
    }}
    V share = !is_regular ? 0 : ratio * exponential(a * logarithm(x) - x - log_gamma(a));
    bool is_undefined = is_nan(a) || is_nan(x) || x < 0 || a <= 0;
"""
# Abramowitz and Stegun's estimate 26.2.23, then Newton's method.
NORMAL_QUANTILE = """
    V tail = min(x, 1 - x), t = square_root(-2 * logarithm(tail));
    V z = t - (2.515517 + t * (0.802853 + t * 0.010328))
            / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
    for (int i = 0; i < (width == 64 ? 5 : 3); i++) {
      V scaled = z * exactly(0.7071067811865476), root = exponential(0.25 * z * z);
      V excess = tail > 0.25 ? (0.5 - tail) - 0.5 * erf(scaled) : 0.5 * erfc(scaled) - tail;
      z += excess * root * root * exactly(2.5066282746310002);
    }
    z = tail == 0 ? infinity() : tail == 0.5 ? 0 : z;
    y = is_nan(x) || tail < 0 ? not_a_number() : x < 0.5 ? -z : z;
"""
# The CPU makes a double of two words. A point that rounds up to the total would lie past the
# last class.
POINT_IN_TOTAL = """
    float share = (float(high & 0xfffff) + float(low) * 2.3283064e-10) * 9.5367432e-7;
    point = total > 0 ? min(asint(share * total), asint(total) - 1) : 0;
"""


def of_gamma(name: str, at_zero: str, elsewhere: str) -> Map:
    body = f"{GAMMA_SHARE} y = {at_zero} is_undefined ? not_a_number() : {elsewhere};"
    return Map(name, body, ("a", "x"), SINGLE + DOUBLE, outputs=["y"])


ROWS: list[Row] = [
    of_gamma("Igamma", "x == 0 ? 0 :", "is_upper ? 1 - share : share"),
    of_gamma("Igammac", "", "is_upper ? share : 1 - share"),
    of_gamma("IgammaGradA", "x == 0 ? 0 :", "(is_upper ? -share : share) * growth"),
    of_gamma("RandomGammaGrad", "x == 0 ? 0 :", "(is_upper ? x : -x) * ratio * growth"),
    Map("Ndtri", NORMAL_QUANTILE, types=SINGLE + DOUBLE, outputs=["y"]),
    Op("Multinomial", "draw_classes", REALS, host=["num_samples"], traits=Trait.LEAVES_NO_TRACE),
    Op("StatelessMultinomial", "draw_classes", REALS, host=["num_samples"]),
    Op("RandomGamma", "draw_by_rejection", RATES, host=["shape"], traits=Trait.LEAVES_NO_TRACE),
    Op("StatelessRandomGammaV2", "draw_by_rejection", RATES, "dtype", host=["shape"]),
    Op("StatelessRandomGammaV3", "draw_by_rejection", RATES, "dtype", host=["shape", "alg"]),
    Op(
        "RandomPoissonV2",
        "draw_by_rejection",
        RATES,
        "R",
        host=["shape"],
        also=COUNTS,
        traits=Trait.LEAVES_NO_TRACE,
    ),
    Op("StatelessRandomPoisson", "draw_by_rejection", RATES, "Rtype", host=["shape"], also=COUNTS),
    Formula("FiniteLogit", "is_finite(x) ? x : -infinity()", types=REALS, result="wide"),
    Formula(
        "ClassWeight",
        "is_finite(x) ? float(exponential(x - peak)) : 0",
        ("x", "peak"),
        SINGLE + DOUBLE,
        result="float32",
    ),
    Formula(
        "PointInTotal",
        POINT_IN_TOTAL,
        ("total", "high:uint32", "low:uint32"),
        SINGLE,
        ["point:int32"],
    ),
]
