#include "fusion/program/value_memory.h"

namespace tfdml::fusion {
namespace {

constexpr int64_t kScalarBytes = 32;  // So that a pack starts on a quad.

}  // namespace

ValueMemory::ValueMemory(Context& context, const Schedule& schedule,
                         const std::vector<View>& inputs)
    : context_(context), schedule_(schedule), inputs_(inputs), views_(schedule.values.size()) {
  int64_t bytes = 0;
  for (const Schedule::Pass& pass : schedule.passes) {
    for (const Routine* routine : {&pass.body, &pass.epilogue}) {
      for (const Operand& each : routine->outputs) bytes += is_in_arena(each.tensor) * kScalarBytes;
    }
  }
  if (bytes > 0) arena_.emplace(context.device, DType::kBool, Dims{bytes});
}

const View& ValueMemory::operator[](int index) {
  if (!views_[index]) views_[index] = locate(index).reshape(schedule_.values[index].shape);
  return *views_[index];
}

// A pack's room is the sum of its items'.
bool ValueMemory::is_in_arena(int index) const {
  const Value& value = schedule_.values[index];
  return value.kind == Value::Kind::kPack ||
         (value.is_computed() && value.shape.empty() && value.variable < 0 && value.output < 0);
}

int ValueMemory::tensor_of(int index) const {
  const Value& value = schedule_.values[index];
  if (value.kind == Value::Kind::kView) return tensor_of(value.operands[0]);
  if (value.variable >= 0) return value.variable;
  return is_in_arena(index) ? static_cast<int>(schedule_.values.size()) : index;
}

View ValueMemory::locate(int index) {
  const Value& value = schedule_.values[index];
  if (value.kind == Value::Kind::kView) return (*this)[value.operands[0]];
  if (value.kind == Value::Kind::kInput || value.variable >= 0) {
    return inputs_[value.variable >= 0 ? value.variable : index];
  }
  if (value.output >= 0) {
    return context_.output(value.output, schedule_.output_shapes[value.output],
                           schedule_.reusable[value.output]);
  }
  if (value.pack >= 0) return (*this)[value.pack].flat().slice(0, value.place_in_pack, 1);
  if (!is_in_arena(index))
    return temporaries_.emplace_back(context_.device, value.dtype, value.shape);
  View view = View::dense(arena_->address + used_, value.dtype, value.shape);
  used_ += view.elements() * kScalarBytes;
  return view;
}

Sweep ValueMemory::sweep_of(const Schedule::Pass& pass) {
  Sweep result = pass;
  for (const Operand& each : result.body.outputs) {
    int output = schedule_.values[each.tensor].output;
    if (output < 0) continue;
    const std::vector<int>& inputs = schedule_.reusable[output];
    result.overwrites.insert(result.overwrites.end(), inputs.begin(), inputs.end());
  }
  for (Routine* routine : {&result.body, &result.epilogue}) {
    for (auto* operands : {&routine->inputs, &routine->outputs}) {
      for (Operand& each : *operands) each = {(*this)[each.tensor], tensor_of(each.tensor)};
    }
  }
  return result;
}

View ValueMemory::room_for_product(DType dtype, const Dims& shape) {
  for (const Operand& each : schedule_.passes[schedule_.writer].body.outputs) {
    const Value& value = schedule_.values[each.tensor];
    bool may_be_an_input = value.output >= 0 && !schedule_.reusable[value.output].empty();
    if (value.dtype == dtype && !may_be_an_input) return (*this)[each.tensor].reshape(shape);
  }
  return temporaries_.emplace_back(context_.device, dtype, shape);
}

}  // namespace tfdml::fusion
