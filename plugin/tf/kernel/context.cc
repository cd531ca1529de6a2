#include "tf/kernel/context.h"

#include <cstring>
#include <utility>

#include "runtime/commands/plan.h"
#include "runtime/stats.h"
#include "tf/kernel/bounds.h"
#include "tf/kernel/deferred_checks.h"

namespace tfdml {
namespace {

// TensorFlow's kernels assume this of every tensor, and TF_NewTensor copies one that breaks it.
constexpr Address kTensorAlignment = 64;

// TensorFlow aborts on a shape beyond these.
void require_possible(const Dims& shape) {
  require(shape.size() < 254 && product(shape) < int64_t{1} << 56);
}

}  // namespace

Device& device_of(TF_OpKernelContext* handle) {
  return *static_cast<Device*>(call(api::TF_GetStream, handle));
}

Context::Context(Node& own_node, TF_OpKernelContext* own_call)
    : node(own_node),
      attributes(node.attributes),
      handle(own_call),
      device(device_of(handle)),
      call_(own_call),
      inputs_(api::TF_NumInputs(handle)),
      outputs_(api::TF_NumOutputs(handle)) {}

Context::Context(Device& own_device, Node& own_node, std::span<const View> inputs,
                 std::vector<DType> outputs)
    : node(own_node),
      attributes(node.attributes),
      handle(nullptr),
      device(own_device),
      own_dtypes_(std::move(outputs)),
      inputs_(inputs.size()),
      outputs_(own_dtypes_.size()) {
  for (size_t i = 0; i < inputs.size(); ++i) inputs_[i].view = inputs[i];
}

Context::Context(const Context& outer, Node& own_node, std::span<const View> inputs,
                 std::vector<DType> outputs)
    : Context(outer.device, own_node, inputs, std::move(outputs)) {
  call_ = outer.call_;
}

Tensor Context::input_tensor(int index) {
  TF_Tensor* tensor = nullptr;
  const auto& arguments = node.definition.inputs;
  // TF_GetInput aborts on a reference.
  if (index < std::ssize(arguments) && arguments[index].is_reference) {
    call(api::TF_GetInputTensorFromVariable, handle, index, true, false, false, nullptr, &tensor);
  } else {
    call(api::TF_GetInput, handle, index, &tensor);
  }
  return Tensor(tensor);
}

// Only the view is kept, since an input that anything refers to cannot be reused as an output.
const View& Context::given(int index) {
  std::optional<View>& view = inputs_.at(index).view;
  if (!view) view = view_of(input_tensor(index).get());
  return *view;
}

const View& Context::input(int index) {
  const View& view = given(index);
  require(size_of(view.dtype) > 0);
  if (!is_on_host(view)) return view;
  std::optional<Scratch>& staging = inputs_[index].staging;
  if (!staging) {
    staging.emplace(device, view.dtype, view.shape);
    device.memory.upload(staging->address, pointer_to(view), view.bytes());
  }
  return *staging;
}

void Context::read(int index, void* target) {
  const View& view = given(index);
  if (view.empty()) return;
  if (is_on_host(view)) {
    std::memcpy(target, pointer_to(view), view.bytes());
  } else {
    device.memory.download(target, view.address, view.bytes());
  }
}

Dims Context::integers(int index) {
  if (dtype(index) == DType::kInt32) {
    std::vector<int32_t> values(given(index).elements());
    read(index, values.data());
    return Dims(values.begin(), values.end());
  }
  require(dtype(index) == DType::kInt64);
  Dims values(given(index).elements());
  read(index, values.data());
  return values;
}

Dims Context::vector(int index) {
  require(rank(index) == 1);
  return integers(index);
}

int64_t Context::integer(int index) {
  require(rank(index) == 0);
  return integers(index)[0];
}

Element Context::element(int index) {
  require(rank(index) == 0 && size_of(dtype(index)) > 0);
  Element value{};
  read(index, value.data());
  return value;
}

const View& Context::allocate(int index, const Dims& shape, std::span<const int> reusable) {
  std::optional<View>& view = outputs_.at(index).view;
  if (!view && !handle) {
    require_possible(shape);
    view = place_output ? place_output(index, shape, reusable)
                        : outputs_[index].staging.emplace(device, own_dtypes_[index], shape);
  } else if (!view) {
    require_possible(shape);
    int reused = -1;
    Tensor tensor(call(api::TF_ForwardInputOrAllocateOutput, handle, std::data(reusable),
                       static_cast<int>(reusable.size()), index, shape.data(),
                       static_cast<int>(shape.size()), &reused));
    view = view_of(tensor.get());
  }
  if (view->shape != shape) {
    throw Error(ErrorCode::kInternal, op(), " has made output ", index, " in another shape");
  }
  return *view;
}

View Context::output(int index, const Dims& shape, std::span<const int> reusable) {
  const View& view = allocate(index, shape, reusable);
  if (!is_on_host(view)) return view;
  return outputs_[index].staging.emplace(device, view.dtype, shape);
}

bool Context::try_alias(int index, int source, const View& view, const Dims& shape) {
  const View& whole = given(source);
  if (view.is_dense()) refuse_to_be_planned();
  if (!handle || view.empty() || !view.is_dense() || is_on_host(whole) ||
      view.address % kTensorAlignment || (output_dtype(index) == DType::kInt32 && node.is_eager)) {
    return false;
  }
  require_possible(shape);
  int rank = static_cast<int>(shape.size());
  Tensor parent = input_tensor(source), alias;
  if (view.bytes() == whole.bytes()) {
    const int64_t none = 0;
    alias.reset(api::TF_AllocateTensor(output_dtype(index), &none, 1, 0));
    call(api::TF_TensorBitcastFrom, parent.get(), output_dtype(index), alias.get(), shape.data(),
         rank);
  } else {
    auto release = [](void*, size_t, void* owner) {
      Tensor(static_cast<TF_Tensor*>(owner)).reset();
    };
    alias.reset(api::TF_NewTensor(output_dtype(index), shape.data(), rank, pointer_to(view),
                                  view.bytes(), release, parent.release()));
  }
  call(api::TF_SetOutput, handle, index, alias.get());
  outputs_.at(index).view = view_of(alias.get());
  return true;
}

void Context::output_view(int index, int source, const View& view, const Dims& shape) {
  require(product(shape) * size_of(output_dtype(index)) == view.bytes());
  if (try_alias(index, source, view, shape)) return;
  View target = View::dense(output(index, shape).address, view.dtype, view.shape);
  // A recorded call is given the address that its alias had.
  if (target.address != view.address || !view.is_dense()) copy(device, view, target);
}

void Context::output_values(int index, const Dims& shape, const void* values) {
  refuse_to_be_planned();
  const View& view = allocate(index, shape, {});
  if (handle) outputs_[index].staging.reset();
  if (view.empty()) return;
  if (is_on_host(view)) {
    std::memcpy(pointer_to(view), values, view.bytes());
  } else {
    device.memory.upload(view.address, values, view.bytes());
  }
}

Fault Context::fault(const char* message) {
  refuse_to_be_planned();
  fault_message_ = message;
  if (!check_) check_ = device.checks.begin(step());
  return check_->fault;
}

Fault Context::check_indices(const View& indices, int64_t limit, double least) {
  Bounds allowed{least, static_cast<double>(limit - 1)};
  if (is_known_within(*this, indices, allowed)) return kNoFault;
  checked_ = {indices, allowed};
  return fault();
}

void Context::settle_fault() {
  if (!check_ || node.defers_check) return;
  std::shared_ptr<Check> check = std::move(check_);
  device.checks.end(*check);
  ++stats().readbacks;
  bool passes = device.checks.passes(*check);
  if (!passes && fault_message_) throw Error(ErrorCode::kInvalidArgument, fault_message_);
  require(passes);
  if (checked_) note_bounds(device, checked_->first, checked_->second);
  checked_.reset();
}

void Context::finish() {
  settle_fault();
  if (check_) {
    device.checks.end(*check_);
    if (checked_) note_bounds(device, checked_->first, checked_->second, check_);
    if (!is_played) defer_check(*this, std::move(check_));
  }
  for (const auto& [view, staging] : outputs_) {
    if (staging && handle)
      device.memory.download(pointer_to(*view), staging->address, view->bytes());
  }
}

void Context::note_bounds_of_result(int index, Bounds bounds) {
  const std::optional<View>& view = outputs_.at(index).view;
  // One that shares an input's memory is as well known already.
  if (view && !view->empty() && !is_on_host(*view) && says_something(bounds, view->dtype) &&
      !device.memory.recall(view->region())) {
    note_bounds(device, *view, bounds);
  }
}

}  // namespace tfdml
