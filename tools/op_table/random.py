"""Stateless random numbers, which give the CPU's values for the same seed."""

from tools.op_table.rows import FLOATS, Op, Row

ROWS: list[Row] = [
    Op("StatelessRandomGetKeyCounter", "key_and_counter"),
    *(
        Op(name, "stateless_random", FLOATS, "dtype", host=["shape", "alg"])
        for name in (
            "StatelessRandomUniformV2",
            "StatelessRandomNormalV2",
            "StatelessTruncatedNormalV2",
        )
    ),
    *(
        Op(name, "stateless_random", FLOATS, "dtype", host=["shape"])
        for name in ("StatelessRandomUniform", "StatelessRandomNormal", "StatelessTruncatedNormal")
    ),
]
