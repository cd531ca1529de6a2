"""The formulas that the interpreter of fused ops knows. Each lengthens its shader."""

FUSIBLE = (
    *("AddV2", "Sub", "Mul", "RealDiv", "Square", "Sqrt", "Neg", "Relu", "ReluGrad", "Maximum"),
    *("Minimum", "Rsqrt", "RsqrtGrad", "SqrtGrad", "SquaredDifference", "DivNoNan", "Reciprocal"),
    *("Abs", "Sign", "Floor", "Relu6", "Relu6Grad", "Sigmoid", "SigmoidGrad", "Tanh", "TanhGrad"),
    *("Exp", "Log", "Log1p", "Erf", "Erfc", "Equal", "NotEqual", "Less", "LessEqual", "Greater"),
    *("GreaterEqual", "LogicalAnd", "LogicalOr", "LogicalNot", "IsNan", "IsInf", "IsFinite"),
    "Pow",
)
