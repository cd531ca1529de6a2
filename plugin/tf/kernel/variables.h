// Access to the values of resource variables, and of TensorFlow 1's reference variables.
#pragma once

#include <optional>
#include <vector>

#include "tf/kernel/context.h"
#include "tf/layouts/raw_variables.h"

namespace tfdml {

// What TensorFlow calls to copy a variable that a read still refers to.
void copy_tensor(TF_OpKernelContext* call, TF_Tensor* from, TF_Tensor* to) noexcept;

enum class VariableUse {
  kWhole,     // Copies the value first if a read still refers to it.
  kRows,      // Never copies after the first time: from then on, reads of the whole do.
  kReadRows,  // Without TensorFlow's variable API, this never copies, and kRows is as kWhole.
};

// How many of the op's first inputs are handles or references.
int count_variables(const OpDefinition& op);

// Gives input 1 to the variable whose handle is input 0, which is made if need be.
void replace_value(Context& context);

// Makes the reference that is input `index` the first output.
void return_reference(Context& context, int index);

// Locks the variables that are the first `count` inputs, by handle or by reference. They may be
// written meanwhile. An op that returns a reference gets the first as its output.
class Variables {
 public:
  Variables(Context& context, int count, VariableUse use);

  const View& operator[](int index) const { return views_.at(index); }
  std::span<const View> all() const { return views_; }

 private:
  Owned<TF_VariableInputLockHolder, api::TF_ReleaseVariableInputLockHolder> lock_;
  std::optional<layouts::RawVariables> raw_;
  std::vector<View> views_;
};

}  // namespace tfdml
