"""Batch normalization and local response normalization."""

from tools.op_table.rows import FLOATS, IEEE_FLOATS, SINGLE, Formula, Op, Row

WIDE_STATISTICS = {"U": SINGLE}
INVERSE_DEVIATION = "rsqrt(variance + scalar(0))"

BATCH: list[Row] = [
    Op("FusedBatchNorm", "fused_batch_norm", SINGLE),
    Op("FusedBatchNormGrad", "fused_batch_norm_gradient", SINGLE),
    *(
        Op(name, "fused_batch_norm", FLOATS, also=WIDE_STATISTICS)
        for name in ("FusedBatchNormV2", "FusedBatchNormV3", "_FusedBatchNormEx")
    ),
    *(
        Op(name, "fused_batch_norm_gradient", FLOATS, also=WIDE_STATISTICS)
        for name in ("FusedBatchNormGradV2", "FusedBatchNormGradV3")
    ),
    Op("BatchNormWithGlobalNormalization", "global_batch_norm", SINGLE),
    Op("BatchNormWithGlobalNormalizationGrad", "global_batch_norm_gradient", SINGLE),
    Formula(
        "RunningMoments",
        """
        float count = scalar(0), unbiasing = scalar(1), factor = scalar(2);
        variance = divide(squares, count);
        new_mean = factor * mean + (factor == 1 ? 0 : (1 - factor) * old_mean);
        new_variance = factor * unbiasing * variance;
        if (factor != 1) new_variance += (1 - factor) * old_variance;
        """,
        ("mean", "squares", "old_mean", "old_variance"),
        SINGLE,
        ("new_mean", "new_variance", "variance"),
    ),
    Formula(
        "Normalize",
        f"(x - mean) * (scale * {INVERSE_DEVIATION}) + offset",
        ("x", "mean:wide", "variance:wide", "scale:wide", "offset:wide"),
    ),
    # `total` is a channel's sum of dy, and `products` that of dy * (x - mean).
    Formula(
        "NormalizeGrad",
        f"""
        float inverse = {INVERSE_DEVIATION};
        float of_batch = (total + (x - mean) * products * inverse * inverse) * scalar(1);
        dx = scale * inverse * (dy - of_batch);
        """,
        ("dy", "x", "mean:wide", "variance:wide", "scale:wide", "total:wide", "products:wide"),
        outputs=["dx"],
    ),
    Formula(
        "FrozenNormalizeGrad",
        f"dy * (scale * {INVERSE_DEVIATION})",
        ("dy", "variance:wide", "scale:wide"),
    ),
    Formula(
        "ScaleAndOffsetGrad",
        f"d_scale = products * {INVERSE_DEVIATION}; d_offset = total;",
        ("total", "products", "variance"),
        SINGLE,
        ("d_scale", "d_offset"),
    ),
    Formula(
        "MomentsGrad",
        f"""
        float inverse = {INVERSE_DEVIATION};
        d_mean = -total * scale * inverse;
        d_variance = -0.5 * products * scale * inverse * inverse * inverse;
        """,
        ("total", "products", "variance", "scale"),
        SINGLE,
        ("d_mean", "d_variance"),
    ),
]

# The scalars are bias, alpha and beta.
NORM = "(scalar(0) + scalar(1) * squares)"
DAMPING = f"power({NORM}, -scalar(2))"

LOCAL: list[Row] = [
    Op("LRN", "local_response", IEEE_FLOATS),
    Op("LRNGrad", "local_response_gradient", IEEE_FLOATS),
    Formula("LRN", f"x * {DAMPING}", ("x", "squares:wide"), IEEE_FLOATS),
    Formula(
        "LRNShare",
        f"divide(dy * y, {NORM})",
        ("dy", "y", "squares:wide"),
        IEEE_FLOATS,
        result="float32",
    ),
    Formula(
        "LRNGrad",
        f"dy * {DAMPING} - 2 * scalar(1) * scalar(2) * x * shares",
        ("dy", "x", "squares:wide", "shares:wide"),
        IEEE_FLOATS,
    ),
]

ROWS = BATCH + LOCAL
