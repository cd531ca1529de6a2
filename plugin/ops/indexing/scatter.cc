// Updates to some rows of a tensor or a variable.
#include "ops/indexing/indices.h"
#include "tf/kernel/variables.h"

namespace tfdml::ops {
namespace {

// The coordinates and the updates of an op of the ScatterNd kind, checked against its target.
class Coordinates {
 public:
  Coordinates(Context& context, const View& indices, const View& updates, const Dims& shape)
      : context_(context), updates_(updates) {
    require(indices.rank() >= 2 && indices.size(-1) >= 1 && indices.size(-1) <= 7);
    depth_ = static_cast<int>(indices.size(-1));
    int last = indices.rank() - 1;
    require(updates.shape == joined(sizes_between(indices.shape, 0, last), shape, depth_));
    require(indices.empty() || product(shape) > 0);
    updates_ = as_rows(updates, last);
    rows_ = locate_checked(context, as_rows(indices, last), sizes_between(shape, 0, depth_));
    context.settle_fault();
  }

  void update(const View& target) const {
    scatter(context_.device, combiner_of(context_.op()), *rows_, updates_, as_rows(target, depth_));
  }

 private:
  Context& context_;
  View updates_;
  int depth_ = 0;
  std::optional<Scratch> rows_;
};

}  // namespace

Combiner combiner_of(const std::string& op) {
  constexpr std::pair<const char*, Combiner> kWords[] = {
      {"Update", Combiner::kAssign}, {"Sub", Combiner::kSubtract}, {"Mul", Combiner::kMultiply},
      {"Prod", Combiner::kMultiply}, {"Div", Combiner::kDivide},   {"Max", Combiner::kMax},
      {"Min", Combiner::kMin}};
  for (auto [word, combiner] : kWords) {
    if (op.find(word) != std::string::npos) return combiner;
  }
  return Combiner::kAdd;
}

void scatter_variable(Context& context) {
  Variables variables(context, 1, VariableUse::kRows);
  const View &table = variables[0], &indices = context.input(1), &updates = context.input(2);
  require(table.dtype == updates.dtype);
  Dims shape = joined(indices.shape, table.shape, 1);
  require(updates.rank() == 0 || updates.shape == shape);
  Scratch rows = locate_checked(context, indices, table.shape[0]);
  context.settle_fault();
  View target = as_rows(table);
  scatter(context.device, combiner_of(context.op()), rows,
          updates.rank() == 0 ? updates.broadcast_to({rows.elements(), target.shape[1]})
                              : as_rows(updates, indices.rank()),
          target);
}

void scatter_nd_variable(Context& context) {
  Variables variables(context, 1, VariableUse::kRows);
  const View& table = variables[0];
  require(table.dtype == context.dtype(2));
  Coordinates(context, context.input(1), context.input(2), table.shape).update(table);
}

void scatter_nd_tensor(Context& context) {
  const View& input = context.input(0);
  Coordinates coordinates(context, context.input(1), context.input(2), input.shape);
  View output = context.output(0, input.shape, {0});
  if (output.address != input.address) copy(context.device, input, output);
  coordinates.update(output);
}

void scatter_nd_zeros(Context& context) {
  Dims shape = context.vector(2);
  Coordinates coordinates(context, context.input(0), context.input(1), shape);
  View output = context.output(0, shape);
  fill(context.device, output);
  coordinates.update(output);
}

// These change their input, as the CPU's do, and count indices round the table.
void scatter_in_place(Context& context) {
  const View &table = context.input(0), &indices = context.input(1), &updates = context.input(2);
  require(indices.rank() == 1 && updates.shape == joined(indices.shape, table.shape, 1));
  if (!table.empty()) {
    require(table.shape[0] <= INT32_MAX);
    Scratch rows(context.device, DType::kInt32, indices.shape);
    map(context.device, "WrappedRow", {indices}, rows, {{static_cast<int32_t>(table.shape[0])}});
    scatter(context.device, combiner_of(context.op()), rows, as_rows(updates), as_rows(table));
  }
  context.output_view(0, 0, table);
}

void sparse_add_dense(Context& context) {
  const View &indices = context.input(0), &dense = context.input(3);
  require(indices.rank() == 2 && indices.shape[1] == dense.rank() && dense.rank() <= 5);
  require(context.vector(2) == dense.shape);
  Coordinates coordinates(context, indices, context.input(1), dense.shape);
  View output = context.output(0, dense.shape);
  copy(context.device, dense, output);
  coordinates.update(output);
}

}  // namespace tfdml::ops
