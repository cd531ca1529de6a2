#include "primitives/directml/vendor_problem.h"

#include <algorithm>
#include <cmath>

namespace tfdml {
namespace {

using Kind = hal::VendorOperation::Kind;
using Role = VendorKind::Role;

// Cuts at multiples of this keep tensors aligned, and thinner pieces would waste the GPU.
constexpr int64_t kGrain = 8;

bool is_supported(const View& a, const View& b, const View& out) {
  return (out.dtype == DType::kFloat32 || out.dtype == DType::kFloat16) && a.dtype == out.dtype &&
         b.dtype == out.dtype && !a.empty() && !b.empty() && !out.empty();
}

void append_axis(View& view, int64_t size, int64_t stride) {
  view.shape.push_back(size);
  view.strides.push_back(stride);
}

hal::VendorTensor tensor_of(const View& view) {
  hal::VendorTensor tensor;
  int64_t packed = 1;
  for (int axis = view.rank(); axis-- > 0;) {
    // The stride of an axis of one element is arbitrary, and a zero would look like a broadcast.
    int64_t stride = view.shape[axis] == 1 ? packed : view.strides[axis];
    tensor.sizes[axis] = static_cast<uint32_t>(view.shape[axis]);
    tensor.strides[axis] = static_cast<uint32_t>(stride);
    packed = std::max<int64_t>(stride * view.shape[axis], 1);
  }
  return tensor;
}

}  // namespace

std::optional<VendorProblem> VendorProblem::of_matmul(const View& a, const View& b,
                                                      const View& out) {
  if (!is_supported(a, b, out)) return std::nullopt;
  // Batch axes merge with each other, and with the rows where they share one right-hand side.
  int last = out.rank() - 1;
  View views[] = {a.select(last, 0), b.select(last, 0), out.select(last, 0)};
  views[1].shape.back() = out.size(-2);
  views[1].strides.back() = 0;
  collapse(views);
  bool has_rows = views[1].strides.back() == 0;
  for (View& view : views) {
    if (!has_rows) append_axis(view, 1, 0);
    if (view.rank() > 3) return std::nullopt;
    while (view.rank() < 3) view = view.unsqueeze(0);
  }
  views[1].shape.back() = b.size(-2);
  views[1].strides.back() = b.strides[last - 1];
  append_axis(views[0], a.size(-1), a.strides[last]);
  append_axis(views[1], b.size(-1), b.strides[last]);
  append_axis(views[2], out.size(-1), out.strides[last]);
  return VendorProblem{{.float16 = out.dtype == DType::kFloat16}, views[0], views[1], views[2], {}};
}

std::optional<VendorProblem> VendorProblem::of_convolution(Role role, const Convolution& c) {
  if (!is_supported(c.input, c.filter, c.output)) return std::nullopt;
  const Window& window = c.window;
  VendorKind kind = {
      role, c.output.dtype == DType::kFloat16,
      c.input.shape[1] > 1 || c.output.shape[1] > 1 || window.size[0] > 1 || window.padding[0] > 0,
      c.groups() > 1};
  if (kind.grouped && role == Role::kFilterGradient) return std::nullopt;

  View input = c.input.permute({0, 4, 1, 2, 3}), output = c.output.permute({0, 4, 1, 2, 3});
  View filter = c.filter.permute({4, 3, 0, 1, 2});
  if (!kind.volumes) {
    for (View* view : {&input, &output, &filter}) *view = view->select(2, 0);
  }

  hal::VendorOperation operation;
  operation.kind = role == Role::kInputGradient ? Kind::kTransposedConvolution : Kind::kConvolution;
  operation.groups = static_cast<uint32_t>(c.groups());
  for (int axis = 2, i = kind.volumes ? 0 : 1; i < 3; ++axis, ++i) {
    int64_t stride = window.stride[i], dilation = window.dilation[i], before = window.padding[i];
    if (before < 0 || std::max({stride, dilation, before}) > INT16_MAX) return std::nullopt;
    int64_t reach = (output.shape[axis] - 1) * stride + (window.size[i] - 1) * dilation + 1;
    int64_t after = std::max<int64_t>(reach - before - input.shape[axis], 0);
    int64_t unreached = std::max<int64_t>(input.shape[axis] + before - reach, 0);
    if (reach <= before) return std::nullopt;  // Every window lies in the padding.

    // The filter's gradient is the input convolved with the output's gradient.
    if (role == Role::kFilterGradient) std::swap(stride, dilation);
    if (role == Role::kInputGradient) {
      if (unreached >= stride) return std::nullopt;
      operation.unreached[axis - 2] = static_cast<uint32_t>(unreached);
    } else if (unreached >= stride) {  // It would make room for one more window.
      input = input.slice(axis, 0, input.shape[axis] - unreached);
    }
    operation.stride[axis - 2] = static_cast<uint32_t>(stride);
    operation.dilation[axis - 2] = static_cast<uint32_t>(dilation);
    operation.padding_before[axis - 2] = static_cast<uint32_t>(before);
    operation.padding_after[axis - 2] = static_cast<uint32_t>(after);
  }

  if (role == Role::kConvolution) return VendorProblem{kind, input, filter, output, operation};
  if (role == Role::kInputGradient) return VendorProblem{kind, output, filter, input, operation};
  Dims swapped = kind.volumes ? Dims{1, 0, 2, 3, 4} : Dims{1, 0, 2, 3};
  return VendorProblem{kind, input.permute(swapped), output.permute(swapped),
                       filter.permute(swapped), operation};
}

bool VendorProblem::fuse(const Bias& added) {
  if (kind.role != Role::kMatmul && kind.role != Role::kConvolution) return false;
  bias = added.values;
  operation.biased = true;
  operation.rectified = !added.activation.empty();
  return true;
}

// A transposed convolution is taken at its worst: computing on the zeros that a stride inserts.
int64_t VendorProblem::depth() const {
  return operation.kind == Kind::kMatmul ? a.shape[3] : b.elements() / out.shape[1];
}

double VendorProblem::work() const {
  return static_cast<double>(out.elements()) * static_cast<double>(depth());
}

std::optional<std::pair<VendorProblem, VendorProblem>> VendorProblem::halves() const {
  constexpr int kWhole = -1;
  struct Cut {
    int a, b, out;  // The axis that each tensor is cut along.
  };
  int channel_axis = operation.kind == Kind::kMatmul ? 3 : 1;
  auto cut = [&](Cut axes) {
    int64_t size = out.shape[axes.out];
    int64_t first = size > kGrain ? ceil_div(size, 2 * kGrain) * kGrain : size / 2;
    auto part = [&](int64_t start, int64_t count) {
      VendorProblem piece = *this;
      if (axes.a != kWhole) piece.a = a.slice(axes.a, start, count);
      if (axes.b != kWhole) piece.b = b.slice(axes.b, start, count);
      piece.out = out.slice(axes.out, start, count);
      if (bias && axes.out == channel_axis) piece.bias = bias->slice(0, start, count);
      return piece;
    };
    return std::pair(part(0, first), part(first, size - first));
  };

  if (operation.kind == Kind::kMatmul) {
    if (out.shape[0] > 1) return cut({0, 0, 0});
    if (out.shape[1] > 1) return cut({1, 1, 1});
    // Pieces of whole rows are contiguous, so columns are cut only once rows grow few.
    if (out.shape[2] > kGrain && out.shape[2] * 16 > out.shape[3]) return cut({2, kWhole, 2});
    if (out.shape[3] > kGrain) return cut({kWhole, 3, 3});
    return std::nullopt;
  }
  if (out.shape[0] > 1) return cut({0, kWhole, 0});
  if (kind.grouped || out.shape[1] <= kGrain) return std::nullopt;
  return cut({kWhole, operation.kind == Kind::kConvolution ? 0 : 1, 1});
}

hal::VendorOperation VendorProblem::describe() const {
  hal::VendorOperation result = operation;
  result.float16 = kind.float16;
  result.rank = static_cast<uint32_t>(out.rank());
  result.a = tensor_of(a);
  result.b = tensor_of(b);
  result.out = tensor_of(out);
  return result;
}

}  // namespace tfdml
