// What an op is to fusion.
#pragma once

#include <array>
#include <string_view>

#include "primitives/generated/routine.h"

namespace tfdml::fusion {

enum class Role {
  kNone,
  // Elementwise.
  kFormula,
  kBias,
  kSum,
  kCast,
  kClip,
  kSelect,
  // Of the axes that an input gives, of all but the last, or of all the squares, halved.
  kReduction,
  kMean,
  kChannelSum,
  kHalfSquares,
  // Views: the same elements in another shape, or repeated.
  kReshape,
  kSqueeze,
  kExpandDims,
  kTile,
  kBroadcast,
  kFill,
  kZerosLike,
  kOnesLike,
  kPack,
  kRead,
  kUpdate,
  kAssign,
  // A product or a convolution, by which of its inputs gives the result's sizes, if any.
  kProduct,
  kProductSizedFirst,
  kProductSizedSecond,
};

struct Part {
  Role role = Role::kNone;
  const char* formula = nullptr;
  Fold fold = Fold::kSum;
  std::array<const char*, 2> scalars = {};  // The float attributes that its formula takes.

  bool is_elementwise() const { return role >= Role::kFormula && role <= Role::kSelect; }
  bool reduces() const { return role >= Role::kReduction && role <= Role::kHalfSquares; }
  bool is_view() const { return role >= Role::kReshape && role <= Role::kOnesLike; }
  // Left to itself, it would write out what a fused op need not.
  bool repeats() const { return role >= Role::kTile && role <= Role::kOnesLike; }
  bool writes_variable() const { return role == Role::kUpdate || role == Role::kAssign; }
  bool multiplies() const { return role >= Role::kProduct; }
  // Which input holds its axes or sizes, or -1.
  int sizes_input() const {
    if (role == Role::kFill || role == Role::kProductSizedFirst) return 0;
    if (role == Role::kProductSizedSecond) return 1;
    bool has_them = role == Role::kReduction || role == Role::kMean || role == Role::kReshape ||
                    (role >= Role::kExpandDims && role <= Role::kBroadcast);
    return has_them ? 1 : -1;
  }
};

// Generated from the op table.
Part part_of(std::string_view op);

}  // namespace tfdml::fusion
