// Ops that TensorFlow lacks. They go only into graphs that are about to run, and are never saved.
#pragma once

#include <vector>

namespace tfdml {

// Each list is in the syntax of TensorFlow's REGISTER_OP.
struct OwnOp {
  const char* name;
  std::vector<const char*> inputs, outputs, attributes;
  bool is_stateful = false;
};

// False if this TensorFlow does not let a plugin define ops.
bool define_op(const OwnOp& op);

// As TensorFlow's _FusedConv2D, which does not take bfloat16.
inline constexpr const char* kFusedConvolution = "_DmlFusedConv2D";

// Those with rows in the op table. They must exist before op_definitions() is first called.
void define_table_ops();

}  // namespace tfdml
