// The sequence of random numbers that a node of a stateful random op draws from.
#pragma once

#include "tf/kernel/context.h"

namespace tfdml {

// Laid out as the state of a tf.random.Generator is.
struct PhiloxWords {
  uint64_t counter[2];
  uint64_t key;
};

// Sets aside enough of the node's stream for `count` samples, as much as the CPU kernel would.
PhiloxWords reserve_samples(Node& node, int64_t count);
// The same, into three words on the device. A plan sets more aside at each launch.
void reserve_samples(Context& context, int64_t count, const View& words);

}  // namespace tfdml
