// Plans a kernel's work once for each set of shapes, so that a later call only binds addresses.
//
// The kernel runs on a context of its own, whose tensors have made-up addresses. It must depend on
// nothing but its attributes, its inputs' dtypes and shapes, and the values of those on the host.
#pragma once

#include "tf/kernel/context.h"

namespace tfdml {

// `variables` take the place of the first inputs. False, with nothing done, if the work cannot be
// planned: the kernel must then run in the usual way.
bool try_to_replay(Context& context, std::span<const View> variables, Kernel kernel);

inline void replay(Context& context, Kernel kernel) {
  if (!try_to_replay(context, {}, kernel)) kernel(context);
}

}  // namespace tfdml
