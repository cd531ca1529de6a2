// The op that fused nodes become, and its kernel.
#include <algorithm>
#include <map>
#include <memory>
#include <mutex>

#include "fusion/program/op_by_op.h"
#include "fusion/program/schedule.h"
#include "tf/kernel/variables.h"

namespace tfdml::ops {
void fused_program(Context& context);
}

namespace tfdml::fusion {
namespace {

// A node's program, and its schedule for the shapes that it saw last.
class Plans {
 public:
  explicit Plans(std::string_view encoded) : program(Program::decode(encoded)) {}

  std::shared_ptr<const Schedule> for_inputs(const Signature& signature) {
    std::lock_guard lock(mutex_);
    if (!last_ || last_->signature != signature) {
      last_ = std::make_shared<Schedule>(make_schedule(program, signature));
    }
    return last_;
  }

  const Program program;

 private:
  std::mutex mutex_;
  std::shared_ptr<const Schedule> last_;
};

// Where the values of one run lie.
class ValueMemory {
 public:
  ValueMemory(Context& context, const Schedule& schedule, const std::vector<View>& inputs)
      : context_(context), schedule_(schedule), inputs_(inputs), views_(schedule.values.size()) {
    int64_t bytes = 0;
    for (const Schedule::Pass& pass : schedule.passes) {
      for (const auto* outputs : {&pass.body.outputs, &pass.epilogue.outputs}) {
        for (int index : *outputs) bytes += room_in_arena(index);
      }
    }
    if (bytes > 0) arena_.emplace(context.device, DType::kBool, Dims{bytes});
  }

  // Scalars lie together, as many passes of one dispatch may each have one.
  Region arena() const { return arena_ ? arena_->region() : Region{}; }

  const View& operator[](int index) {
    if (!views_[index]) views_[index] = locate(index).reshape(schedule_.values[index].shape);
    return *views_[index];
  }

  Routine routine(const Schedule::Routine& given) {
    Routine result{given.shape, given.program};
    for (int index : given.inputs) result.inputs.push_back((*this)[index]);
    for (int index : given.outputs) result.outputs.push_back((*this)[index]);
    return result;
  }

 private:
  // A pack's room is the sum of its items'.
  int64_t room_in_arena(int index) const {
    const Value& value = schedule_.values[index];
    return value.shape.empty() && value.variable < 0 && value.output < 0 ? kScalarBytes : 0;
  }

  View locate(int index) {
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
    if (value.kind != Value::Kind::kPack && !room_in_arena(index)) {
      return temporaries_.emplace_back(context_.device, value.dtype, value.shape);
    }
    View view = View::dense(arena_->address + used_, value.dtype, value.shape);
    used_ += view.elements() * kScalarBytes;
    return view;
  }

  static constexpr int64_t kScalarBytes = 16;  // So that a pack starts on a quad.

  Context& context_;
  const Schedule& schedule_;
  const std::vector<View>& inputs_;
  std::vector<std::optional<View>> views_;
  std::vector<Scratch> temporaries_;
  std::optional<Scratch> arena_;
  int64_t used_ = 0;
};

// If memory runs out, it does so before any variable has changed.
void run(Context& context, const Schedule& schedule, const std::vector<View>& inputs) {
  ValueMemory memory(context, schedule, inputs);
  std::vector<InterpreterPass> passes;
  for (const Schedule::Pass& pass : schedule.passes) {
    passes.push_back({memory.routine(pass.body), memory.routine(pass.epilogue), pass.folds});
  }
  interpret(context.device, std::move(passes), memory.arena());
  for (auto [value, variable] : schedule.late_variables) {
    copy(context.device, memory[value].flat(), inputs[variable].flat());
  }
}

// For each variable, the last that is the same one, as fetching it again may have moved it.
std::vector<int> identities_of(Context& context, std::span<const View> variables) {
  std::vector<int> identities(variables.size());
  std::map<Address, int> by_handle, by_value;
  for (auto i = static_cast<int>(variables.size()); i-- > 0;) {
    int same = by_handle.try_emplace(context.given(i).address, i).first->second;
    if (same == i && !variables[i].empty()) {
      same = by_value.try_emplace(variables[i].address, i).first->second;
    }
    identities[i] = same == i ? i : identities[same];
  }
  return identities;
}

}  // namespace
}  // namespace tfdml::fusion

void tfdml::ops::fused_program(Context& context) {
  using namespace fusion;
  Plans& plans = *context.node.state(
      [&] { return std::make_shared<Plans>(context.attributes.text("program")); });
  int count = plans.program.variables, first_sizes = context.input_count() - plans.program.sizes;
  std::optional<Variables> variables;
  if (count > 0) variables.emplace(context, count, VariableUse::kWhole);

  std::vector<View> inputs;
  Signature signature;
  for (int i = 0; i < first_sizes; ++i) {
    inputs.push_back(i < count ? (*variables)[i] : context.input(i));
    signature.shapes.push_back(inputs.back().shape);
  }
  for (int i = first_sizes; i < context.input_count(); ++i)
    signature.sizes.push_back(context.integers(i));
  for (const Step& step : plans.program.steps) {
    bool is_of_variable = step.role == Role::kRead || Part{step.role}.writes_variable();
    context.check(!is_of_variable || inputs[step.index].dtype == step.dtype,
                  "a variable's dtype is not what its handle says");
  }
  signature.identities = identities_of(context, std::span(inputs).first(count));
  std::shared_ptr<const Schedule> schedule;
  try {
    schedule = plans.for_inputs(signature);
  } catch (const Declined&) {
    return run_op_by_op(context, plans.program, signature, inputs);
  }
  run(context, *schedule, inputs);
}
