// Puts an operation in DirectML's terms.
#include "hal/d3d12/directml_operator.h"

#include <utility>

namespace tfdml::hal::d3d12 {
namespace {

dml::DataType type_of(const VendorOperation& operation) {
  return operation.float16 ? dml::DataType::kFloat16 : dml::DataType::kFloat32;
}

// DirectML's description of a tensor, and the arrays that it points to.
class Description {
 public:
  Description(const VendorOperation& operation, const VendorTensor& tensor) : layout_(tensor) {
    uint64_t elements = 1;
    for (uint32_t axis = 0; axis < operation.rank; ++axis) {
      elements += uint64_t{tensor.sizes[axis] - 1} * tensor.strides[axis];
    }
    const uint64_t bytes = (elements * (operation.float16 ? 2 : 4) + 3) / 4 * 4;
    buffer_ = {type_of(operation),
               0,
               operation.rank,
               layout_.sizes.data(),
               layout_.strides.data(),
               bytes,
               0};
  }
  Description(const Description&) = delete;

  const dml::Tensor* get() const { return &tensor_; }

  // Vendors' kernels want a matrix's rows contiguous, and a flag if it is to be transposed.
  bool store_by_rows() {
    const bool by_columns = layout_.strides[2] == 1 && layout_.strides[3] > 1;
    if (by_columns) {
      std::swap(layout_.sizes[2], layout_.sizes[3]);
      std::swap(layout_.strides[2], layout_.strides[3]);
    }
    return by_columns;
  }

 private:
  VendorTensor layout_;
  dml::BufferTensor buffer_ = {};
  dml::Tensor tensor_ = {.buffer = &buffer_};
};

bool supports(dml::Device* device, dml::DataType type) {
  BOOL supported = FALSE;
  device->CheckFeatureSupport(dml::kFeatureDataTypeSupport, sizeof type, &type, sizeof supported,
                              &supported);
  return supported;
}

// A product takes it broadcast to the result's shape, and a convolution as {1, channels, 1, 1}.
VendorTensor bias_of(const VendorOperation& operation) {
  const bool product = operation.kind == VendorOperation::Kind::kMatmul;
  const uint32_t channel_axis = product ? 3 : 1;
  VendorTensor bias;
  for (uint32_t axis = 0; axis < operation.rank; ++axis) {
    bias.sizes[axis] = product || axis == channel_axis ? operation.out.sizes[axis] : 1;
    bias.strides[axis] = axis < channel_axis ? (product ? 0 : operation.out.sizes[1]) : 1;
  }
  return bias;
}

ComPtr<dml::CompiledOperator> compile(dml::Device* device, dml::OperatorDescription description,
                                      UINT flags) {
  ComPtr<dml::Operator> created;
  ComPtr<dml::CompiledOperator> compiled;
  if (FAILED(device->CreateOperator(&description, dml::Operator::kId, receive(created))) ||
      FAILED(device->CompileOperator(created.Get(), flags, dml::CompiledOperator::kId,
                                     receive(compiled)))) {
    return nullptr;
  }
  return compiled;
}

}  // namespace

ComPtr<dml::CompiledOperator> compile_operator(dml::Device* device,
                                               const VendorOperation& operation) {
  if (!supports(device, type_of(operation))) return nullptr;
  Description a(operation, operation.a), b(operation, operation.b), out(operation, operation.out);
  const Description bias(operation, bias_of(operation));
  const dml::Relu relu;
  const dml::OperatorDescription rectifier = {dml::OperatorType::kRelu, &relu};
  const dml::Tensor* addend = operation.biased ? bias.get() : nullptr;
  const dml::OperatorDescription* activation = operation.rectified ? &rectifier : nullptr;
  const UINT flags = operation.half_precision ? dml::kAllowHalfPrecision : 0;

  if (operation.kind == VendorOperation::Kind::kMatmul) {
    const dml::Gemm gemm = {.a = a.get(),
                            .b = b.get(),
                            .c = addend,
                            .out = out.get(),
                            .transpose_a = a.store_by_rows(),
                            .transpose_b = b.store_by_rows(),
                            .beta = addend ? 1.0f : 0.0f,
                            .activation = activation};
    return compile(device, {dml::OperatorType::kGemm, &gemm}, flags);
  }
  const bool forward = operation.kind == VendorOperation::Kind::kConvolution;
  const dml::Convolution convolution = {
      .input = a.get(),
      .filter = b.get(),
      .bias = addend,
      .out = out.get(),
      .direction = forward ? dml::Direction::kForward : dml::Direction::kBackward,
      .spatial_rank = operation.rank - 2,
      .strides = operation.stride.data(),
      .dilations = operation.dilation.data(),
      .start_padding = operation.padding_before.data(),
      .end_padding = operation.padding_after.data(),
      .output_padding = operation.unreached.data(),
      .groups = operation.groups,
      .activation = activation};
  return compile(device, {dml::OperatorType::kConvolution, &convolution}, flags);
}

}  // namespace tfdml::hal::d3d12
