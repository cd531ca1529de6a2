#include "primitives/elementwise/map.h"

#include <algorithm>

#include "base/log.h"
#include "primitives/cuts.h"
#include "primitives/elementwise/walk.h"
#include "primitives/generated/sweep.h"

namespace tfdml {
namespace {

constexpr int kMostItems = 32;

void launch_map(Device& device, const hal::Shader& program, const std::vector<View>& views,
                size_t first_output, const MapOptions& options) {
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

void launch_in_parts(Device& device, const hal::Shader& program, const std::vector<View>& views,
                     size_t first_output, const MapOptions& options) {
  std::optional<Cut> cut = cut_for(device, views);
  if (!cut) return launch_map(device, program, views, first_output, options);
  for (int which : {0, 1}) {
    std::vector<View> halves;
    for (const View& view : views) halves.push_back(cut->half(view, which));
    collapse(halves);
    launch_in_parts(device, program, halves, first_output, options);
  }
}

void run_map(Device& device, const hal::Shader& program, bool is_by_position,
             std::vector<View> inputs, const std::vector<View>& outputs,
             const MapOptions& options) {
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
  if (is_by_position) return launch_map(device, program, views, first_output, options);
  launch_in_parts(device, program, views, first_output, options);
}

void generate_map(Device& device, const Formula& formula, std::vector<View> inputs,
                  const std::vector<View>& outputs, const MapOptions& options) {
  using Kind = Instruction::Kind;
  Routine body{outputs[0].shape};
  std::vector<int> operands;
  for (int i = 0; i < formula.inputs; ++i) {
    operands.push_back(body.load({inputs.at(i).as(formula.dtypes[i])}));
  }
  for (int i = 0; i < formula.constants; ++i) {
    operands.push_back(body.add(
        {.kind = Kind::kParameter, .dtype = DType::kUint32, .bits = options.constants[i].bits}));
  }
  if (formula.takes_position) operands.push_back(body.position());
  for (int i = 0; i < formula.outputs; ++i) {
    DType dtype = formula.dtypes[formula.inputs + i];
    require(outputs.at(i).shape == body.shape);
    body.store(body.add({Kind::kApply, dtype, i, operands, &formula}), {outputs[i].as(dtype)});
  }
  if (formula.can_fault && options.fault) {
    int faults = body.add({Kind::kApply, DType::kBool, formula.outputs, operands, &formula});
    body.add({Kind::kReject, DType::kBool, 0, {faults}});
  }
  sweep(device, {{std::move(body)}}, options.fault);
}

}  // namespace

void map(Device& device, std::string_view name, DType variant, std::vector<View> inputs,
         const std::vector<View>& outputs, const MapOptions& options) {
  hal::Features features = device.features();
  const Formula* formula = find_formula(name, variant);
  if (const hal::Shader* built = shader_for(features, {"map", name, name_of(variant)})) {
    return run_map(device, *built, formula->takes_position, std::move(inputs), outputs, options);
  }
  if (!formula && !std::ranges::count(all_formulas(), name, &Formula::name)) {
    report_defect(concat("there is no formula called ", name, ", so its op runs on the CPU"));
  }
  require(formula && features.links);
  generate_map(device, *formula, std::move(inputs), outputs, options);
}

}  // namespace tfdml
