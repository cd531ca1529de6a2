// Resource variables, for the builds that lack the C API for them.
//
// Making, reading and assigning one is left to TensorFlow's own kernels. They only pass references
// around, provided that the variable is never put in "copy on read" mode, and so it never is.
#pragma once

#include <vector>

#include "tf/kernel/context.h"
#include "tf/layouts/raw_tensor.h"

namespace tfdml::layouts {

// Locks the variables whose handles are the call's first `count` inputs.
class RawVariables {
 public:
  RawVariables(Context& context, int count);

  bool is_initialised(int input) const;
  View to_read(int input) const;
  // Gives the variable a copy of its value first, if anything else refers to that.
  View to_write(int input);

 private:
  struct Release {
    void operator()(void* variable) const;
  };
  struct Unlock {
    void operator()(void* variable) const;
  };

  void* find(int input);
  RawTensor& tensor(int input) const;

  Context& context_;
  std::vector<void*> variables_;
  std::vector<std::unique_ptr<void, Release>> references_;
  std::vector<std::unique_ptr<void, Unlock>> locks_;
};

// A session's handles hold only a name, and TensorFlow's Windows builds hide the way to look it up.
bool finds_variables_by_name();
bool has_variable_mutex();
// Runs ops on the host, and throws on a mismatch.
void check_variable_layout();

}  // namespace tfdml::layouts
