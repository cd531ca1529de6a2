"""Matrix products, convolutions, pooling and biases."""

from tools.op_table.rows import FLOATS, IEEE_FLOATS, INT64, REALS, Formula, Op, Part, Row
from tools.op_table.traits import Trait

PRODUCT = Part("Product")

ROWS: list[Row] = [
    Op("MatMul", "matrix_product", REALS, fusion=PRODUCT, traits=Trait.MAKES_NEW_VALUES),
    Op("BatchMatMul", "batched_matrix_product", REALS, fusion=PRODUCT),
    Op("BatchMatMulV2", "batched_matrix_product", REALS, fusion=PRODUCT),
    *(
        Op(
            "BatchMatMulV3",
            "batched_matrix_product",
            (t,),
            "Ta",
            also={"Tb": (t,), "Tout": (t,)},
            fusion=PRODUCT,
        )
        for t in REALS
    ),
    Op("_FusedMatMul", "matrix_product", FLOATS),
    Op("_FusedConv2D", "convolution", IEEE_FLOATS),
    Op("BiasAdd", "bias_add", REALS, fusion=Part("Bias", "AddV2"), traits=Trait.MAKES_NEW_VALUES),
    Op("BiasAddV1", "bias_add", REALS, fusion=Part("Bias", "AddV2")),
    Op("BiasAddGrad", "bias_gradient", REALS, fusion=Part("ChannelSum")),
    Op("Conv", "general_convolution", REALS, fusion=PRODUCT),
    Op("Conv2D", "convolution", REALS, fusion=PRODUCT, traits=Trait.MAKES_NEW_VALUES),
    Op(
        "Conv2DBackpropInput",
        "convolution_input_gradient",
        REALS,
        host=["input_sizes"],
        fusion=Part("ProductSizedFirst"),
    ),
    Op(
        "Conv2DBackpropFilter",
        "convolution_filter_gradient",
        REALS,
        host=["filter_sizes"],
        fusion=Part("ProductSizedSecond"),
    ),
    Op("Conv3D", "convolution", REALS, fusion=PRODUCT),
    Op(
        "Conv3DBackpropInputV2",
        "convolution_input_gradient",
        REALS,
        host=["input_sizes"],
        fusion=Part("ProductSizedFirst"),
    ),
    Op(
        "Conv3DBackpropFilterV2",
        "convolution_filter_gradient",
        REALS,
        host=["filter_sizes"],
        fusion=Part("ProductSizedSecond"),
    ),
    Op("Conv3DBackpropInput", "convolution_input_gradient", IEEE_FLOATS),
    Op("Conv3DBackpropFilter", "convolution_filter_gradient", IEEE_FLOATS),
    Op("DepthwiseConv2dNative", "convolution", REALS),
    Op(
        "DepthwiseConv2dNativeBackpropInput",
        "convolution_input_gradient",
        REALS,
        host=["input_sizes"],
    ),
    Op(
        "DepthwiseConv2dNativeBackpropFilter",
        "convolution_filter_gradient",
        REALS,
        host=["filter_sizes"],
    ),
    Op("MaxPool", "pooling", REALS),
    Op("MaxPoolV2", "pooling", REALS, host=["ksize", "strides"]),
    Op("MaxPool3D", "pooling", FLOATS),
    Op("AvgPool", "pooling", REALS),
    Op("AvgPool3D", "pooling", FLOATS),
    Op("MaxPoolGrad", "max_pooling_gradient", REALS),
    Op("MaxPoolGradV2", "max_pooling_gradient", REALS, host=["ksize", "strides"]),
    Op("MaxPool3DGrad", "max_pooling_gradient", FLOATS),
    Op("MaxPoolGradGrad", "max_pooling_second_gradient", FLOATS),
    Op("MaxPoolGradGradV2", "max_pooling_second_gradient", FLOATS, host=["ksize", "strides"]),
    Op("MaxPool3DGradGrad", "max_pooling_second_gradient", ("float32",)),
    Op("MaxPoolWithArgmax", "max_pooling_with_indices", FLOATS, also={"Targmax": INT64}),
    Op("MaxPoolGradWithArgmax", "max_pooling_gradient_by_indices", FLOATS, also={"Targmax": INT64}),
    Formula(
        "RowInBatch",
        "x < 0 ? x : x + int(position / uint(integer(0))) * integer(1)",
        types=("int32",),
    ),
    Op("AvgPoolGrad", "average_pooling_gradient", REALS, host=["orig_input_shape"]),
    Op("AvgPool3DGrad", "average_pooling_gradient", FLOATS, host=["orig_input_shape"]),
]
