"""Random numbers, which are the CPU's for the same seeds."""

from tools.op_table.rows import INT64, REALS, Formula, Op, Row
from tools.op_table.traits import Trait

SIGNED = ("int64", "int32")
INTEGERS = (*SIGNED, "uint32", "uint64")
BOUNDS = ["minval", "maxval"]
STATELESS = {
    "StatelessRandomUniform": (REALS, []),
    "StatelessRandomNormal": (REALS, []),
    "StatelessTruncatedNormal": (REALS, []),
    "StatelessRandomUniformInt": (SIGNED, BOUNDS),
    "StatelessRandomUniformFullInt": (INTEGERS, []),
}
SKIP = """
    uint64_t blocks = uint64_t(Int64.decode(uint2(integer(0), integer(1)))) * 256;
    new_low = low + int64_t(blocks);
    new_high = high + (uint64_t(new_low) < blocks ? 1 : 0);
"""

ROWS: list[Row] = [
    Op("StatelessRandomGetAlg", "random_algorithm", host=["alg"], where="metadata"),
    Op("StatelessRandomGetKeyCounter", "key_and_counter"),
    Op("StatelessRandomGetKeyCounterAlg", "key_and_counter", host=["seed", "alg"]),
    *(
        Op(name, "random_from_seed", types, "dtype", host=["shape", *bounds])
        for name, (types, bounds) in STATELESS.items()
    ),
    *(
        Op(f"{name}V2", "random_from_counter", types, "dtype", host=["shape", "alg", *bounds])
        for name, (types, bounds) in STATELESS.items()
    ),
    *(
        Op(name, "random_from_stream", REALS, "dtype", host=["shape"], traits=Trait.LEAVES_NO_TRACE)
        for name in ("RandomUniform", "RandomStandardNormal", "TruncatedNormal")
    ),
    Op(
        "RandomUniformInt",
        "random_from_stream",
        SIGNED,
        "Tout",
        host=["shape", *BOUNDS],
        traits=Trait.LEAVES_NO_TRACE,
    ),
    Op("RngSkip", "skip_random", host=["algorithm", "delta"]),
    Op("RngReadAndSkip", "skip_random", host=["alg", "delta"]),
    Formula("SkipSamples", SKIP, ("low", "high"), INT64, ("new_low", "new_high")),
]
