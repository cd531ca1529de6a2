#pragma once

#include "tf/kernel/context.h"

namespace tfdml::ops {

struct StridedSelection {
  View view;   // Of the same rank as the whole.
  Dims shape;  // Of the result, with axes added and dropped.
};

// What `whole[begin:end:strides]` selects, where those three are the inputs from `first_bound` on.
StridedSelection select_strided(Context& context, const View& whole, int first_bound);

}  // namespace tfdml::ops
