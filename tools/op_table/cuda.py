"""The ops of cuDNN, NCCL and XLA that programs and saved graphs name."""

from tools.op_table.rows import FLOATS, IEEE_FLOATS, INT64, STORAGE, Formula, Op, Row

SIZES = ["num_layers", "num_units", "input_size"]
LENGTHS = ["sequence_lengths"]

CUDNN: list[Row] = [
    Op("CudnnRNN", "cudnn_rnn", FLOATS),
    Op("CudnnRNNV2", "cudnn_rnn", FLOATS),
    Op("CudnnRNNV3", "cudnn_rnn", FLOATS, host=LENGTHS),
    Op("CudnnRNNBackprop", "cudnn_rnn_gradient", FLOATS),
    Op("CudnnRNNBackpropV2", "cudnn_rnn_gradient", FLOATS),
    Op("CudnnRNNBackpropV3", "cudnn_rnn_gradient", FLOATS, host=LENGTHS),
    Op(
        "CudnnRNNParamsSize",
        "cudnn_parameter_count",
        FLOATS,
        host=[*SIZES, "params_size"],
        where="metadata",
    ),
    Op("CudnnRNNParamsToCanonical", "cudnn_to_canonical", FLOATS, host=SIZES),
    Op("CudnnRNNParamsToCanonicalV2", "cudnn_to_canonical", FLOATS, host=SIZES),
    Op("CudnnRNNCanonicalToParams", "cudnn_from_canonical", FLOATS, host=SIZES),
    Op("CudnnRNNCanonicalToParamsV2", "cudnn_from_canonical", FLOATS, host=SIZES),
    Formula("KeptShare", "draw >= scalar(0) ? divide(1, 1 - scalar(0)) : 0", ("draw:float32",)),
]
NCCL: list[Row] = [
    Op(name, "nccl_on_one_device", (*IEEE_FLOATS, "float64", "int64"), where="metadata")
    for name in ("NcclAllReduce", "NcclBroadcast", "NcclReduce", "_NcclReduceRecv")
]
XLA: list[Row] = [
    Op(
        "XlaDynamicSlice", "dynamic_slice", STORAGE, host=["size_indices"], also={"Tindices": INT64}
    ),
    Op(
        "XlaDynamicSlice",
        "dynamic_slice",
        STORAGE,
        host=["start_indices", "size_indices"],
        also={"Tindices": ("int32",)},
    ),
    Formula(
        "WindowRows",
        "int(clamp(start, int64_t(0), int64_t(integer(0)))) + int(position)",
        ("start",),
        INT64,
        result="int32",
    ),
    Op("XlaDynamicUpdateSlice", "update_dynamic_slice", STORAGE, host=["indices"]),
]

ROWS = CUDNN + NCCL + XLA
