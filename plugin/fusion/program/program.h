// What a fused op does. It knows no shapes, so it holds for whichever the op meets.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fusion/program/roles.h"
#include "tf/kernel/op_traits.h"
#include "tf/messages/attributes.h"

namespace tfdml::fusion {

// An input of the op, a scalar constant, or the work of one node.
struct Step {
  Role role = Role::kNone;
  DType dtype = DType::kFloat32;
  std::vector<int> operands;  // Earlier steps.
  // Of its variable, of its input of sizes, or of the input that it is. Each kind counts from 0.
  int index = -1;
  Dims sizes;  // Where they are constant.
  bool keeps_axes = false;
  double constant = 0;
  // Of the node, for running it alone. Its input of sizes is not among the operands.
  std::string op, name;  // Only a product keeps its name, for the profiler.
  Attributes attributes;

  bool is_of_variable() const { return role == Role::kRead || Part{role}.writes_variable(); }
  bool divides_integers() const {
    return has_trait(op, Trait::kChecksIntegers) && is_integer(dtype);
  }
};

// The op's inputs are its variables, its tensors, and its sizes, in that order.
struct Program {
  int variables = 0, sizes = 0;
  std::vector<Step> steps;
  std::vector<int> outputs;

  // There is at most one, and its operands are inputs of the op.
  const Step* product() const;

  // For the op's attribute. It never leaves the process, so the format is free to change.
  std::string encode() const;
  static Program decode(std::string_view bytes);
};

}  // namespace tfdml::fusion
