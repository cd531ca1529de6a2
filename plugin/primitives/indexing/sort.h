#pragma once

#include "primitives/scratch.h"
#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

struct Sorted {
  Scratch keys;
  Scratch order;  // Where each key was along its line, as int32.
};

// The `keep` smallest of each line of dense int32 or int64 keys of [lines, length], rising. Equal
// keys keep their order. The fewer are kept, the less it costs.
Sorted sort(Device& device, const View& keys, int64_t keep);
// All of the keys, as one line.
Sorted sort(Device& device, const View& keys);

// Where each of [lines, count] values belongs among the rising keys of [lines, length], as int32.
Scratch search(Device& device, const View& keys, const View& values, bool after_equals);

}  // namespace tfdml
