// What the graph pass tells attention's ops. Each axis has a label, a letter as in an einsum.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "primitives/attention/attention.h"

namespace tfdml {

struct AttentionRecipe {
  enum class Role { kQuery, kKey, kValue, kFactor, kBias, kMask, kNoiseKey, kNoiseCounter };
  // One for each tensor of the op's `inputs`. A tensor of lower rank has the last of its labels.
  struct Input {
    Role role;
    std::string labels;
    uint32_t mask_use = 0;
  };
  // A shape that the graph gives as a vector, and how it must compare with the scores' shape.
  struct Extent {
    enum class Use { kBroadcasts, kEquals };
    Use use;
    std::string labels;
    std::optional<Dims> sizes = {};  // Otherwise it is the next of the op's `shapes`.
  };
  static constexpr char kDepth = 'D', kValueDepth = 'E';

  std::vector<Input> inputs;
  std::vector<Extent> extents;
  std::string axes;  // Of the scores: the batch, the queries, and the keys.
  std::string output, d_output, d_query, d_key, d_value;
  std::string broadcastable;  // The products let these have size 1 in one operand alone.
  std::string single;         // These must have size 1.
  std::string noise;          // The order that dropout's samples are drawn in.
  // A batched product does not state its rank, so this many leading labels may have no axis.
  int64_t most_absent = 0;
  AttentionConstants constants;

  std::string encode() const;
  static AttentionRecipe decode(std::string_view bytes);
};

}  // namespace tfdml
