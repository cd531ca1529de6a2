// The tensorflow::Tensor that is inside a variable, a list or a TF_Tensor.
#pragma once

#include <array>

#include "tf/kernel/context.h"

namespace tfdml::layouts {

// A shape, and a counted reference to a buffer. Moving its bytes moves the reference.
using RawTensor = std::array<uintptr_t, 4>;

RawTensor& raw_tensor_of(const TF_Tensor* tensor);
// Whether there is one at `address` with the same shape, dtype and buffer. It cannot fault.
bool holds_same_tensor(const void* address, const TF_Tensor* tensor, const char* object);

// Shows a tensor to the C API without counting as a reference, so that sharing can still be told.
class BorrowedTensor {
 public:
  explicit BorrowedTensor(const RawTensor& tensor);
  BorrowedTensor(const BorrowedTensor&) = delete;
  ~BorrowedTensor() { raw_tensor_of(get()) = shell_contents_; }

  TF_Tensor* get() const { return shell_.get(); }
  // Zero for an item of a list that was never set.
  DType dtype() const { return api::TF_TensorType(get()); }
  bool is_shared() const;

 private:
  Tensor shell_;
  RawTensor shell_contents_;
};

// On the call's device.
Tensor new_tensor_like(Context& context, const View& like);

// These two need no context, and throw on a mismatch.
void check_tensor_layout();
void check_status_layout();
// Where a C++ function that returns an absl::Status may construct it. It must be new.
void* raw_status_of(const Status& status);

}  // namespace tfdml::layouts
