#include "primitives/products/epilogue.h"

#include <algorithm>

#include "primitives/elementwise/map.h"

namespace tfdml {

void Bias::apply(Device& device, const View& result) const {
  map(device, "AddV2", {result, values}, result);
  if (!activation.empty()) map(device, activation, {result}, result);
}

void Epilogue::apply(Device& device) const {
  using Does = Instruction::Kind;
  Sweep apart = sweep;
  Routine& body = apart.body;
  Operand sums{result.reshape(body.shape)};
  auto first = std::ranges::find(body.program, Does::kProduct, &Instruction::kind);
  *first = {Does::kLoad, result.dtype, static_cast<int>(body.inputs.size())};
  size_t effects = 0;
  for (Instruction& each : body.program) {
    if (each.kind == Does::kStore && body.outputs[each.index].view.address == result.address) {
      sums.tensor = body.outputs[each.index].tensor;
      bool is_there_already = each.operands[0] == first - body.program.begin();
      if (is_there_already) each.kind = Does::kRound;
    }
    effects += each.kind == Does::kStore || each.kind == Does::kFold;
  }
  body.inputs.push_back(sums);
  if (effects > 0) tfdml::sweep(device, {std::move(apart)}, fault);
}

void Epilogue::apply_to_totals(Device& device, Routine terms, int folded_axis) const {
  Routine rest = sweep.body;
  for (auto* operands : {&rest.inputs, &rest.outputs}) {
    for (Operand& each : *operands)
      each.view = each.view.broadcast_to(rest.shape).unsqueeze(folded_axis);
  }
  rest.shape.insert(rest.shape.begin() + folded_axis, 1);
  tfdml::sweep(device, {{std::move(terms), std::move(rest), sweep.overwrites}}, fault);
}

std::optional<Bias> Epilogue::as_bias(const View& written) const {
  const Routine& body = sweep.body;
  std::string formulas = body.describe();
  bool rectifies = formulas == ".AddV2.Relu";
  if ((formulas != ".AddV2" && !rectifies) || body.program.size() != 4u + rectifies ||
      body.inputs.size() != 1 || body.outputs.size() != 1 || !written.is_dense()) {
    return std::nullopt;
  }
  const View& bias = body.inputs[0].view;
  bool is_bias = bias.shape == Dims{written.shape.back()} && bias.dtype == result.dtype;
  if (!is_bias || body.outputs[0].view.address != result.address) return std::nullopt;
  return Bias{bias, rectifies ? "Relu" : ""};
}

void with_bias(Device& device, const View& result, const Bias& bias,
               const std::function<void(const Epilogue*)>& product) {
  if (!device.features().generates || !result.is_dense()) {
    product(nullptr);
    return bias.apply(device, result);
  }
  Routine body{result.shape};
  int sums = body.add({Instruction::Kind::kProduct, result.dtype});
  int value = body.apply("AddV2", {sums, body.load({bias.values, 0})});
  body.store(bias.activation.empty() ? value : body.apply(bias.activation, {value}), {result, 1});
  Epilogue epilogue{result, {std::move(body)}};
  product(&epilogue);
}

}  // namespace tfdml
