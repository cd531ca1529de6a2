#include "primitives/indexing/sparse_step.h"

#include "primitives/indexing/gather.h"
#include "primitives/indexing/indexing_parameters.h"
#include "primitives/indexing/sort.h"
#include "primitives/launch.h"

namespace tfdml {

void sparse_step(Device& device, const SparseStep& step, const View& rows) {
  constexpr int64_t kBlock = 1024;
  const View& weights = step.variables.at(0);
  if (rows.empty() || weights.empty()) return;
  int64_t count = rows.elements(), width = weights.shape[1];
  Sorted sorted = sort(device, rows);
  const hal::Shader& program = shader({"sparse_step", step.formula, name_of(weights.dtype)});
  auto step_part = [&](const View& own_rows, std::span<const View> variables) {
    std::vector<Binding> bindings{reads(own_rows), reads(sorted.order)};
    for (const View& variable : variables) bindings.push_back(writes(variable));
    for (const View& argument : step.arguments) bindings.push_back(reads(argument));
    auto run = [&](int64_t resume_at, int64_t threads, int64_t steps) {
      SparseStepParameters parameters{width, threads, count, kBlock, resume_at, step.option};
      launch(device, program, bindings, parameters, threads, 128.0 * static_cast<double>(steps),
             step.fault);
    };
    run(0, count * width, count * width);
    for (int64_t at = 2 * kBlock; at < count; at += kBlock) run(at, width, kBlock * width);
  };
  in_parts_of_tables(device, sorted.keys, step.variables, step_part);
}

}  // namespace tfdml
