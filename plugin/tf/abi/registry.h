// What TensorFlow knows of its own ops and kernels.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "primitives/view.h"

namespace tfdml {

struct OpDefinition {
  struct Argument {
    std::string name;
    DType dtype;  // Zero where an attribute gives it.
    bool is_reference;
    // The attributes that give its dtype, its number of tensors, or a dtype for each. Or empty.
    std::string dtype_from, count_from, dtypes_from;
  };
  struct Attribute {
    std::string name;
    std::string type;  // Such as "int" or "list(type)".
  };

  std::string name;
  std::vector<Argument> inputs, outputs;
  std::vector<Attribute> attributes;
  bool is_stateful;
  int removed_in = 0;  // The first version of graphs that may not have it, if there is one.
};

// Read once. The definitions last as long as the process.
const std::map<std::string, OpDefinition, std::less<>>& op_definitions();
// Before their first use, from an OpList.
void define_ops_without_tensorflow(std::string_view op_list);

// A dtype for each of some type attributes.
using TypeChoice = std::map<std::string, DType>;

// Every choice, with each of `dtypes` for `attribute` unless it has one already.
std::vector<TypeChoice> with_each(const std::vector<TypeChoice>& choices,
                                  const std::string& attribute, const std::vector<DType>& dtypes);

// Whether one node could match both.
bool overlap(const TypeChoice& a, const TypeChoice& b);

struct RegisteredKernel {
  std::string op;
  std::string device;
  std::vector<TypeChoice> choices;
  std::vector<std::string> on_host;
  int64_t priority = 0;
};

// Of one op, or of all. A graph must ask for a kernel that has a label.
std::vector<RegisteredKernel> registered_kernels(const char* op = nullptr,
                                                 std::string_view label = "");
bool has_gpu_kernel(const char* op);

}  // namespace tfdml
