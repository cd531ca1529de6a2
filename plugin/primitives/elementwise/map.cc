#include "primitives/elementwise/map.h"

#include <algorithm>

#include "primitives/elementwise/walk.h"

namespace tfdml {
namespace {

constexpr int kMostItems = 32;

void run_map(Device& device, const hal::Shader& program, std::vector<View> inputs,
             const std::vector<View>& outputs, const MapOptions& options) {
  const Dims& shape = outputs[0].shape;
  size_t first_output = inputs.size();
  std::vector<View>& views = inputs;
  for (View& view : views) {
    if (view.shape != shape) view = view.broadcast_to(shape);
  }
  for (const View& output : outputs) {
    require(output.shape == shape);
    views.push_back(output);
  }
  if (outputs[0].empty()) return;
  collapse(views);

  MapParameters parameters{
      .walk = plan_walk(device, views, first_output, kMostItems, !program.needs.float64)};
  for (size_t i = 0; i < options.constants.size(); ++i) {
    parameters.constants[i / 4][i % 4] = options.constants[i].bits;
  }
  std::vector<Binding> bindings;
  bindings.reserve(views.size());
  for (const View& view : views) {
    bindings.push_back(bindings.size() < first_output ? reads(view) : writes(view));
  }
  const Spread& spread = parameters.walk.spread;
  launch(device, program, bindings, parameters, spread.threads, work_of(spread, views.size()),
         options.fault);
}

}  // namespace

void map(Device& device, std::string_view formula, std::string_view variant,
         std::vector<View> inputs, const std::vector<View>& outputs, const MapOptions& options) {
  if (variant != name_of(DType::kFloat64)) {
    return run_map(device, shader({"map", formula, variant}), std::move(inputs), outputs, options);
  }
  auto formulas = double_formulas();
  auto found = std::ranges::lower_bound(formulas, formula, {}, &DoubleFormula::name);
  require(found != formulas.end() && found->name == formula);
  // Spare inputs are not looked at, and spare outputs repeat the last.
  std::vector<View> all_outputs = outputs;
  inputs.resize(found->inputs, View(inputs.back()));
  all_outputs.resize(found->outputs, outputs.back());
  MapOptions chosen = options;
  chosen.constants.back() = found->choice;
  run_map(device, shader({"map", found->shader, variant}), std::move(inputs), all_outputs, chosen);
}

}  // namespace tfdml
