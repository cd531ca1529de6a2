// Resizing and its gradients. What each row and column is made of depends on the shapes alone, so
// the host lists it: positions are then rounded as the CPU rounds them, and a gradient is the same
// list turned round.
#pragma once

#include <vector>

#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

// The sources of each output along one axis: a sparse matrix, by rows.
struct Taps {
  struct Tap {
    int32_t source;
    float weight;
  };

  std::vector<int32_t> starts{0};
  std::vector<Tap> taps;

  static Taps identity(int64_t size);

  void add(int64_t source, float weight);
  void finish_output();

  int64_t outputs() const { return std::ssize(starts) - 1; }
  int64_t longest() const;
  Taps transposed(int64_t sources) const;
};

enum class Blend {
  kNearest,   // One tap an output, of any plain dtype.
  kLinear,    // Two taps, and a float32 output. A flat area stays exactly flat.
  kWeighted,  // Any number of taps, of floats.
};

// The views are dense [batch, height, width, channels].
void resample(Device& device, Blend blend, const Taps& rows, const Taps& columns, const View& input,
              const View& output);

}  // namespace tfdml
