// Attention that never stores its scores.
#pragma once

#include "shaders/types.h"

namespace tfdml {

// The float types that one shader tells apart as it runs.
static const uint32_t kAsFloat32 = 0;
static const uint32_t kAsFloat16 = 1;
static const uint32_t kAsBfloat16 = 2;

static const uint32_t kAttentionBatchAxes = 4;
static const uint32_t kMostAttentionMasks = 4;

// Masks are packed in square tiles, with a word for each block of 4 queries and 4 keys. Its low
// half says which scores the softmax sees, and its high half which weights are kept. The tile's
// last word is the OR of the others.
static const uint32_t kMaskTile = 32;
static const uint32_t kMaskTileWords = 65;

// Innermost first. The last axis takes what is left of an index.
struct AttentionBatch {
  Divisor sizes[kAttentionBatchAxes - 1];
};

// In elements.
struct AttentionLayout {
  int4 batch;
  int32_t row, column;
  uint element;
  uint is_given;
};

struct AttentionParameters {
  AttentionBatch batch;
  AttentionLayout query, key, value, bias, factor, mask, noise, finite, statistics;
  AttentionLayout target, d_output, summary, other;  // `other` is the output, or a second target.
  Divisor slices, own_tiles;
  uint queries, keys, depth, value_depth;
  uint begin, end;  // The stretch of the keys, or of the queries, that this dispatch sums over.
  uint is_last;
  uint divides;   // By the factor.
  uint rounding;  // The type that the bias is added in.
  uint noise_bits, noise_threshold;
  float scale, bias_sign, shift, fill, weight_scale;
};

// Which halves of a packed word a mask takes part in.
static const uint32_t kMasksScores = 1;
static const uint32_t kMasksWeights = 2;
static const uint32_t kMaskIsInverted = 4;

struct AttentionMaskParameters {
  AttentionBatch batch;
  AttentionLayout masks[kMostAttentionMasks];  // `element` has the flags above.
  Divisor key_tiles, query_tiles;
  uint queries, keys;
};

}  // namespace tfdml
