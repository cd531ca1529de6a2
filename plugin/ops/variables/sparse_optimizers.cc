// Optimizer steps on some rows of a variable.
#include "ops/indexing/indices.h"
#include "primitives/indexing/sparse_step.h"
#include "tf/kernel/variables.h"

namespace tfdml::ops {
namespace {

void step_rows(Context& context, bool checked) {
  const OpDefinition& op = context.node.definition;
  int count = count_variables(op);
  Variables variables(context, count, VariableUse::kRows);
  const Dims& shape = variables[0].shape;
  require(product(joined({}, shape, 1)) > 0);

  SparseStep step{.formula = std::string_view(op.name).substr(op.name.find("Apply"))};
  View indices;
  for (int i = 0; i < context.input_count(); ++i) {
    if (i < count) {
      require(variables[i].shape == shape && variables[i].dtype == context.attributes.dtype("T"));
      step.variables.push_back(as_rows(variables[i]));
    } else if (op.inputs[i].name == "grad") {
      step.arguments.push_back(context.input(i));
      indices = context.input(++i);
      require(indices.rank() == 1 &&
              step.arguments.back().shape == joined(indices.shape, shape, 1));
    } else {
      require(context.rank(i) == 0);
      step.arguments.push_back(context.input(i));
    }
  }
  for (const char* flag : {"use_nesterov", "update_slots", "multiply_linear_by_lr"}) {
    step.option |= context.attributes.flag(flag);
  }
  Scratch rows = locate_checked(context, indices, shape[0]);
  context.settle_fault();
  if (checked) step.fault = context.fault();
  sparse_step(context.device, step, rows);
}

}  // namespace

void apply_sparse_step(Context& context) { step_rows(context, false); }
void apply_checked_sparse_step(Context& context) { step_rows(context, true); }

}  // namespace tfdml::ops
