#include "primitives/images/suppression.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "primitives/images/suppression_parameters.h"
#include "primitives/launch.h"
#include "primitives/movement/copy.h"

namespace tfdml {

Picked suppress_overlaps(Device& device, const View& boxes, const View& scores,
                         const SuppressionRules& rules) {
  // It bounds how long a group runs.
  constexpr int64_t kMostComparisons = 1 << 20;
  Dims shape{scores.shape[0], scores.shape[1], rules.picks};
  Picked picked{{device, DType::kInt32, shape}, {device, DType::kFloat32, shape}};
  fill(device, picked.boxes, {UINT32_MAX});
  fill(device, picked.scores, {std::bit_cast<uint32_t>(-INFINITY)});
  if (scores.empty()) return picked;
  require(reads_as_quads(boxes, 3));
  Scratch alive = converted(device, scores, scores.dtype);
  int64_t count = scores.shape[2], groups = shape[0] * shape[1];
  SuppressionParameters parameters{.classes = shape[1],
                                   .example_stride = narrow(boxes.strides[0]),
                                   .class_stride = narrow(boxes.strides[1]),
                                   .box_stride = narrow(boxes.strides[2]),
                                   .boxes = count,
                                   .picks = rules.picks,
                                   .refuses_ties = rules.refuses_ties,
                                   .most_overlap = rules.most_overlap,
                                   .least_score = rules.least_score};
  const hal::Shader& program = shader({"suppression"});
  int64_t rounds = std::clamp<int64_t>(kMostComparisons / count, 1, 256),
          last = std::min(rules.picks, count);
  for (int64_t begin = 0; begin < last; begin += rounds) {
    parameters.begin = begin;
    parameters.end = std::min(begin + rounds, last);
    launch(device, program,
           {reads(boxes), writes(alive), writes(picked.boxes), writes(picked.scores)}, parameters,
           groups * program.group_size, groups * std::min(rounds, last) * (count + 1024) * 64,
           rules.fault);
  }
  return picked;
}

}  // namespace tfdml
