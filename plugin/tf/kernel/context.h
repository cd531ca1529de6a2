// One call of a kernel: its inputs, its outputs and its device.
//
// A kernel checks its arguments with require(). What it declines goes to the CPU kernel, for the
// result or the error. So it must decline before it writes to a variable or a reused input, and
// must not make an output of a shape other than the CPU's.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "primitives/movement/copy.h"
#include "primitives/scratch.h"
#include "runtime/device.h"
#include "tf/abi/handles.h"
#include "tf/kernel/node.h"

namespace tfdml {

struct Epilogue;  // primitives/products/epilogue.h

inline constexpr const char* kDivisionByZero = "Integer division by zero";
// The CPU's kernels for the others raise an internal error instead.
inline bool names_division_by_zero(std::string_view op) { return !op.starts_with("Truncate"); }

// The device of the call in hand.
Device& device_of(TF_OpKernelContext* call);

class Context {
 public:
  Context(Node& node, TF_OpKernelContext* call);
  // For a call that TensorFlow does not know of. The outputs are temporaries.
  Context(Device& device, Node& node, std::span<const View> inputs, std::vector<DType> outputs);
  // The same, as a part of another kernel's work.
  Context(const Context& outer, Node& node, std::span<const View> inputs,
          std::vector<DType> outputs);

  Node& node;
  const Attributes& attributes;
  TF_OpKernelContext* const handle;  // Null for those two.
  Device& device;
  View variable;  // The first that it has locked.
  // For a recorded call, whose variables are given as their values. It keeps plans, as TensorFlow's
  // do.
  bool is_played = false;

  // In place of temporaries. For a product that is a member of a fused op it may also set the
  // epilogue, which a kernel takes if it can have it run as it writes.
  std::function<View(int index, const Dims&, std::span<const int> reusable)> place_output;
  const Epilogue* epilogue = nullptr;
  const Epilogue* take_epilogue() { return std::exchange(epilogue, nullptr); }

  const std::string& op() const { return node.definition.name; }
  int64_t step() const { return call_ ? api::TF_GetStepId(call_) : 0; }
  int input_count() const { return static_cast<int>(inputs_.size()); }
  int output_count() const { return static_cast<int>(outputs_.size()); }

  // On the device: an input in host memory is uploaded.
  const View& input(int index);
  // Where it lies, in host or device memory.
  const View& given(int index);
  const Dims& shape(int index) { return given(index).shape; }
  int rank(int index) { return given(index).rank(); }
  DType dtype(int index) { return given(index).dtype; }
  Tensor input_tensor(int index);

  // An input's values on the host. List it as `host` in the op table, or this waits for the device.
  void read(int index, void* target);
  Dims integers(int index);    // int32 or int64, of any shape.
  Dims vector(int index);      // The same, of rank 1.
  int64_t integer(int index);  // The same, of rank 0.
  Element element(int index);  // Any plain dtype, of rank 0.

  DType output_dtype(int index) const {
    return handle ? api::TF_ExpectedOutputDataType(handle, index) : own_dtypes_[index];
  }
  // On the device. It may be one of the `reusable` inputs, if that has as many elements and nothing
  // else needs it.
  View output(int index, const Dims& shape, std::span<const int> reusable);
  View output(int index, const Dims& shape, std::initializer_list<int> reusable = {}) {
    return output(index, shape, std::span(reusable.begin(), reusable.size()));
  }
  // The elements of a view of input `source`, in `shape`. Shares its memory where possible.
  void output_view(int index, int source, const View& view, const Dims& shape);
  void output_view(int index, int source, const View& view) {
    output_view(index, source, view, view.shape);
  }
  // An output whose values are in host memory.
  void output_values(int index, const Dims& shape, const void* values);

  // In place of require(), for an op that has no CPU kernel to give the error.
  void check(bool condition, const auto&... message) const {
    if (!condition) throw Error(ErrorCode::kInvalidArgument, op(), ": ", message...);
  }

  // For a shader that checks its data. The kernel then waits for it as it ends, and declines if it
  // has failed, unless its node may defer that. With a message it raises that instead, which spares
  // the CPU's kernel the wording.
  Fault fault(const char* message = nullptr);
  const char* fault_message() const { return fault_message_; }
  // The same for indices, which need none if the host knows them to be from `least` up to `limit`.
  Fault check_indices(const View& indices, int64_t limit, double least = 0);
  // Has that wait now, before the kernel overwrites anything.
  void settle_fault();

  // Follows a kernel that has returned.
  void finish();
  // Of an output that it has made.
  void note_bounds_of_result(int index, Bounds bounds);
  const std::optional<View>& made(int index) const { return outputs_.at(index).view; }
  Scratch take_result(int index = 0) { return std::move(outputs_.at(index).staging.value()); }

 private:
  struct Slot {
    std::optional<View> view;        // Where TensorFlow has it.
    std::optional<Scratch> staging;  // Its stand-in on the device, if that is the host.
  };

  const View& allocate(int index, const Dims& shape, std::span<const int> reusable);
  bool try_alias(int index, int source, const View& view, const Dims& shape);

  TF_OpKernelContext* call_ = nullptr;
  std::vector<DType> own_dtypes_;
  std::vector<Slot> inputs_, outputs_;
  std::shared_ptr<Check> check_;
  const char* fault_message_ = nullptr;
  std::optional<std::pair<View, Bounds>> checked_;  // What passing it will prove.
};

}  // namespace tfdml
