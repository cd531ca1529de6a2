#pragma once

#include "double.h"

// An operator as operator.hlsl reads it. Every tensor has five axes, and every window three.
struct Plan {
  enum Kind : UINT { kGemm, kForward, kBackward };
  struct Tensor {
    UINT sizes[5], strides[5];
  };

  Kind kind;
  UINT float16, groups;
  Tensor a, b, out;
  UINT strides[3], dilations[3], start_padding[3];
  UINT out_words;
  UINT biased, rectified;
  Tensor bias;  // Broadcast to the shape of `out`.
  UINT unused;
};

struct Operation {
  Plan plan;
  UINT64 tensor_bytes[4];  // Of a, b, out and the bias.
  UINT alignments[4];
  bool half_precision;

  UINT elements() const {
    const UINT* sizes = plan.out.sizes;
    return sizes[0] * sizes[1] * sizes[2] * sizes[3] * sizes[4];
  }
};

// Throws Misuse for a description that is invalid, or that uses what this double lacks.
Operation parse(const DML_OPERATOR_DESC& description);
