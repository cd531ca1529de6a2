#include "plan.h"

#include <algorithm>
#include <utility>

namespace {

const DML_BUFFER_TENSOR_DESC& buffer_of(const DML_TENSOR_DESC* tensor) {
  demand(tensor && tensor->Type == DML_TENSOR_TYPE_BUFFER && tensor->Desc, "a tensor is missing");
  return *static_cast<const DML_BUFFER_TENSOR_DESC*>(tensor->Desc);
}

Plan::Tensor parse_tensor(const DML_BUFFER_TENSOR_DESC& tensor) {
  const UINT rank = tensor.DimensionCount;
  demand(rank == 4 || rank == 5, "a tensor has 4 or 5 dimensions");
  demand(tensor.Flags == DML_TENSOR_FLAG_NONE, "the double owns no tensors");
  demand(tensor.DataType == DML_TENSOR_DATA_TYPE_FLOAT32 ||
             tensor.DataType == DML_TENSOR_DATA_TYPE_FLOAT16,
         "these operators take FLOAT32 and FLOAT16");

  Plan::Tensor result = {{1, 1, 1, 1, 1}, {}};
  UINT64 elements = 1, last = 0;
  for (UINT i = rank; i-- > 0;) {
    const UINT axis = i < 2 ? i : i + 5 - rank;
    demand(tensor.Sizes[i] > 0, "no dimension may be zero");
    result.sizes[axis] = tensor.Sizes[i];
    result.strides[axis] = tensor.Strides ? tensor.Strides[i] : static_cast<UINT>(elements);
    last += UINT64{tensor.Sizes[i] - 1} * result.strides[axis];
    elements *= tensor.Sizes[i];
    demand(elements <= UINT_MAX && last < UINT_MAX, "a tensor has under 2^32 elements");
  }
  const UINT size = tensor.DataType == DML_TENSOR_DATA_TYPE_FLOAT16 ? 2 : 4;
  demand(tensor.TotalTensorSizeInBytes >= (last + 1) * size, "TotalTensorSizeInBytes is too small");
  demand(tensor.TotalTensorSizeInBytes % 4 == 0, "TotalTensorSizeInBytes is a multiple of 4");
  const UINT alignment = tensor.GuaranteedBaseOffsetAlignment;
  demand(alignment == 0 || (alignment >= size && (alignment & (alignment - 1)) == 0),
         "GuaranteedBaseOffsetAlignment is a power of two");
  return result;
}

Operation parse_tensors(const DML_TENSOR_DESC* a, const DML_TENSOR_DESC* b,
                        const DML_TENSOR_DESC* out, UINT rank) {
  const DML_BUFFER_TENSOR_DESC* tensors[] = {&buffer_of(a), &buffer_of(b), &buffer_of(out)};
  Operation operation = {};
  Plan& plan = operation.plan;
  Plan::Tensor* parsed[] = {&plan.a, &plan.b, &plan.out};
  for (int i = 0; i < 3; ++i) {
    *parsed[i] = parse_tensor(*tensors[i]);
    demand(tensors[i]->DimensionCount == rank, "a tensor has the wrong DimensionCount");
    demand(tensors[i]->DataType == tensors[0]->DataType, "the tensors have one DataType");
    operation.tensor_bytes[i] = tensors[i]->TotalTensorSizeInBytes;
    operation.alignments[i] =
        std::max(tensors[i]->GuaranteedBaseOffsetAlignment, DML_MINIMUM_BUFFER_TENSOR_ALIGNMENT);
  }
  for (int axis = 0; axis < 5; ++axis) {
    demand(plan.out.sizes[axis] == 1 || plan.out.strides[axis] > 0, "an output cannot broadcast");
  }
  plan.float16 = tensors[0]->DataType == DML_TENSOR_DATA_TYPE_FLOAT16;
  plan.out_words = static_cast<UINT>(operation.tensor_bytes[2] / 4);
  return operation;
}

void parse_epilogue(Operation& operation, const DML_TENSOR_DESC* bias,
                    const DML_OPERATOR_DESC* activation, UINT rank) {
  Plan& plan = operation.plan;
  if ((plan.biased = bias != nullptr)) {
    const DML_BUFFER_TENSOR_DESC& buffer = buffer_of(bias);
    plan.bias = parse_tensor(buffer);
    demand(buffer.DimensionCount == rank, "a tensor has the wrong DimensionCount");
    demand((buffer.DataType == DML_TENSOR_DATA_TYPE_FLOAT16) == plan.float16,
           "the tensors have one DataType");
    operation.tensor_bytes[3] = buffer.TotalTensorSizeInBytes;
    operation.alignments[3] = DML_MINIMUM_BUFFER_TENSOR_ALIGNMENT;
  }
  if ((plan.rectified = activation != nullptr)) {
    demand(activation->Type == DML_OPERATOR_ACTIVATION_RELU, "the double fuses only RELU");
    const auto& relu = *static_cast<const DML_ACTIVATION_RELU_OPERATOR_DESC*>(activation->Desc);
    demand(!relu.InputTensor && !relu.OutputTensor, "a fused activation has no tensors");
  }
}

void transform(Plan::Tensor& matrix, DML_MATRIX_TRANSFORM how) {
  if (how == DML_MATRIX_TRANSFORM_NONE) return;
  demand(how == DML_MATRIX_TRANSFORM_TRANSPOSE, "unknown DML_MATRIX_TRANSFORM");
  std::swap(matrix.sizes[3], matrix.sizes[4]);
  std::swap(matrix.strides[3], matrix.strides[4]);
}

Operation parse_gemm(const DML_GEMM_OPERATOR_DESC& gemm) {
  demand(gemm.Alpha == 1 && (!gemm.CTensor || gemm.Beta == 1), "the double does not scale");
  Operation operation = parse_tensors(gemm.ATensor, gemm.BTensor, gemm.OutputTensor, 4);
  Plan& plan = operation.plan;
  plan.kind = Plan::kGemm;
  transform(plan.a, gemm.TransA);
  transform(plan.b, gemm.TransB);
  const UINT *a = plan.a.sizes, *b = plan.b.sizes, *out = plan.out.sizes;
  demand(a[0] == out[0] && b[0] == out[0] && a[1] == out[1] && b[1] == out[1],
         "BatchCount and ChannelCount agree");
  demand(a[3] == out[3] && a[4] == b[3] && b[4] == out[4], "{M, K} x {K, N} gives {M, N}");
  parse_epilogue(operation, gemm.CTensor, gemm.FusedActivation, 4);
  demand(!plan.biased || std::ranges::equal(plan.bias.sizes, plan.out.sizes),
         "CTensor has the output's Sizes");
  return operation;
}

Operation parse_convolution(const DML_CONVOLUTION_OPERATOR_DESC& c) {
  demand(c.Mode == DML_CONVOLUTION_MODE_CROSS_CORRELATION, "the double only cross-correlates");
  const bool forward = c.Direction == DML_CONVOLUTION_DIRECTION_FORWARD;
  demand(forward || c.Direction == DML_CONVOLUTION_DIRECTION_BACKWARD, "unknown Direction");
  demand(c.Strides && c.Dilations && c.StartPadding && c.EndPadding && c.OutputPadding,
         "no array may be null");
  Operation operation =
      parse_tensors(c.InputTensor, c.FilterTensor, c.OutputTensor, c.DimensionCount + 2);
  Plan& plan = operation.plan;
  plan.kind = forward ? Plan::kForward : Plan::kBackward;
  plan.groups = c.GroupCount;
  parse_epilogue(operation, c.BiasTensor, c.FusedActivation, c.DimensionCount + 2);
  for (int axis = 0; plan.biased && axis < 5; ++axis) {
    demand(plan.bias.sizes[axis] == (axis == 1 ? plan.out.sizes[1] : 1),
           "BiasTensor is {1, OutputChannelCount, 1, 1}");
    if (axis != 1) plan.bias.strides[axis] = 0;
  }

  // Going backward undoes the shapes of going forward.
  const UINT* image = forward ? plan.a.sizes : plan.out.sizes;
  const UINT* features = forward ? plan.out.sizes : plan.a.sizes;
  const UINT* filter = plan.b.sizes;
  demand(image[0] == features[0], "BatchCount agrees");
  demand(c.GroupCount > 0 && filter[0] % c.GroupCount == 0, "GroupCount divides the filters");
  demand(filter[0] == features[1] && filter[1] * c.GroupCount == image[1], "channel counts agree");

  plan.strides[0] = plan.dilations[0] = 1;
  for (UINT i = 0, axis = 3 - c.DimensionCount; axis < 3; ++i, ++axis) {
    const INT64 stride = plan.strides[axis] = c.Strides[i];
    const INT64 dilation = plan.dilations[axis] = c.Dilations[i];
    plan.start_padding[axis] = c.StartPadding[i];
    demand(stride > 0 && dilation > 0, "strides and dilations are positive");
    const INT64 window = (filter[axis + 2] - 1) * dilation + 1;
    const INT64 padded = INT64{image[axis + 2]} + c.StartPadding[i] + c.EndPadding[i];
    demand(padded >= window, "the window fits in the padded image");
    demand(features[axis + 2] == (padded - window) / stride + 1, "the output has the wrong size");
    demand(c.OutputPadding[i] == (forward ? 0 : (padded - window) % stride),
           "OutputPadding makes up the output's size");
  }
  return operation;
}

}  // namespace

Operation parse(const DML_OPERATOR_DESC& description) {
  if (description.Type == DML_OPERATOR_GEMM) {
    return parse_gemm(*static_cast<const DML_GEMM_OPERATOR_DESC*>(description.Desc));
  }
  demand(description.Type == DML_OPERATOR_CONVOLUTION, "the double has only GEMM and CONVOLUTION");
  return parse_convolution(*static_cast<const DML_CONVOLUTION_OPERATOR_DESC*>(description.Desc));
}
