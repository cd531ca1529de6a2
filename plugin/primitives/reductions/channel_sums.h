// The sums that batch normalization needs, without a temporary the size of its input.
#pragma once

#include "primitives/scratch.h"

namespace tfdml {

// For dense views of [before, channels, after] and a float32 `mean` of [channels]: float32 sums, as
// [2, channels], of w and of w × (x - mean). Without `weights`, w is x - mean.
Scratch channel_sums(Device& device, const View& x, const View& mean, const View* weights);

}  // namespace tfdml
