// One pass of a Fourier transform along the middle axis of [outer, length, inner].
#pragma once

#include "shaders/types.h"

namespace tfdml {

static const uint32_t kFftTile = 2048;  // The complex numbers that a group holds.
static const uint32_t kMostFftStages = 8;

// kHalf is the first half of a real signal's spectrum, whose rest is its conjugate mirror image.
enum class LineFormat : uint32_t { kComplex, kReal, kHalf };

// How the lines lie in a tensor.
struct FftLines {
  LineFormat format;
  uint stored;    // The size of the axis.
  uint count;     // Beyond these, a source reads as zero and a target is not written.
  uint weighted;  // If so, each element is multiplied by the weight of its position.
};

struct FftStage {
  Divisor radix, stride;
};

// A pass is length / points transforms of each line, of which a group takes `side_by_side`.
struct FftParameters {
  Divisor points, side_by_side, inner, per_line;
  Divisor earlier_points;  // The product over the passes before this one.
  FftStage stages[kMostFftStages];
  FftLines source, target;
  uint transforms, stage_count;
  uint period;  // The length of the signal that a kHalf tensor is the spectrum of.
  float sign;   // -1 for an inverse transform.
  float scale;
  float step, joint_step;  // 1 / points, and 1 / (points * earlier_points).
};

}  // namespace tfdml
