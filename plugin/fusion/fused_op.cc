// The op that fused elementwise ops become, and its kernel.
#include <algorithm>
#include <memory>
#include <mutex>

#include "fusion/schedule.h"
#include "tf/kernels.h"
#include "tf/own_ops.h"
#include "tf/variables.h"

namespace tfdml::fusion {
namespace {

// A node's program, and its schedule for the shapes that it saw last.
class Plans {
 public:
  explicit Plans(std::string_view encoded) : program(Program::decode(encoded)) {}

  std::shared_ptr<const Schedule> for_inputs(Signature signature) {
    std::lock_guard lock(mutex_);
    if (!last_ || last_->signature != signature) {
      last_ = std::make_shared<Schedule>(make_schedule(program, std::move(signature)));
    }
    return last_;
  }

  const Program program;

 private:
  std::mutex mutex_;
  std::shared_ptr<const Schedule> last_;
};

void run(Context& context, const Schedule& schedule, const std::vector<View>& inputs) {
  Device& device = context.device;
  std::vector<std::optional<Scratch>> temporaries(schedule.values.size());
  auto view = [&](int index) -> View {
    const Value& value = schedule.values[index];
    if (value.input >= 0) {
      require(inputs[value.input].dtype == value.dtype);
      return inputs[value.input];
    }
    if (value.output >= 0) return context.output(value.output, value.shape, value.reusable);
    if (!temporaries[index]) temporaries[index].emplace(device, value.dtype, value.shape);
    return *temporaries[index];
  };
  auto views = [&](const std::vector<int>& indices) {
    std::vector<View> result;
    for (int index : indices) result.push_back(view(index));
    return result;
  };
  auto copy_out = [&](const std::vector<Schedule::Copy>& copies) {
    for (auto [value, output] : copies) {
      copy(device, view(value), context.output(output, schedule.values[value].shape));
    }
  };
  // Whatever memory runs out, it does so before any variable has changed.
  for (const Schedule::Pass& pass : schedule.passes) views(pass.outputs);

  copy_out(schedule.early_outputs);
  for (const Schedule::Pass& pass : schedule.passes) {
    interpret(device, pass.program, views(pass.inputs), views(pass.outputs));
  }
  copy_out(schedule.late_outputs);
  for (auto [value, variable] : schedule.late_variables)
    copy(device, view(value), inputs[variable]);
}

// Input `sizes` has the multiples or the shape. `storage` gets what strides cannot express.
View repeat(Context& context, const View& input, bool is_tile, int sizes,
            std::vector<Scratch>& storage) {
  try {
    Dims values = context.vector(sizes);
    require(product(values) >= 0);  // Neither negative nor overflowing.
    if (!is_tile) return input.broadcast_to(values);
    Tiling tiling(input, values);
    auto stretches = [](int64_t from, int64_t to) { return from == to || from == 1; };
    require(product(tiling.shape) >= 0);
    if (std::ranges::equal(input.shape, tiling.shape, stretches)) {
      return input.broadcast_to(tiling.shape);
    }
    const View& whole = storage.emplace_back(context.device, input.dtype, tiling.shape);
    copy(context.device, tiling.pieces, whole.reshape(tiling.pieces.shape));
    return whole;
  } catch (const Declined&) {
    throw Error(ErrorCode::kInvalidArgument, is_tile ? "Tile" : "BroadcastTo",
                " cannot take shape ", describe(input.shape),
                is_tile ? " with the multiples " : " to the shape ",
                describe(context.integers(sizes)));
  }
}

void fused(Context& context) {
  Plans& plans = *context.node.state(
      [&] { return std::make_shared<Plans>(context.attributes.text("program")); });
  int count = plans.program.variables;
  std::optional<Variables> variables;
  if (count > 0) variables.emplace(context, count, VariableUse::kWhole);

  std::vector<View> inputs;
  Signature signature;
  const std::vector<Repetition>& repetitions = plans.program.repetitions;
  int next = 0;
  for (; next < context.input_count() - std::ssize(repetitions); ++next) {
    inputs.push_back(next < count ? (*variables)[next] : context.input(next));
  }
  std::vector<Scratch> tiled;
  for (Repetition repetition : repetitions) {
    View& input = inputs.at(count + repetition.input);
    input = repeat(context, input, repetition.is_tile, next++, tiled);
  }
  for (const View& input : inputs) signature.shapes.push_back(input.shape);
  for (int i = 0; i < count; ++i) {
    // The last, as fetching a variable again may have moved it.
    int same = count - 1;
    while (context.given(same).address != context.given(i).address &&
           (inputs[i].empty() || inputs[same].address != inputs[i].address)) {
      --same;
    }
    signature.identities.push_back(same);
  }
  try {
    run(context, *plans.for_inputs(std::move(signature)), inputs);
  } catch (const Declined&) {
    throw Error(ErrorCode::kUnimplemented,
                "fused ops cannot take these inputs; set TF_DIRECTML_FUSION=0");
  }
}

}  // namespace

bool register_fused_op() {
  OwnOp op{kFusedOp,
           {"variables: N * resource", "inputs: Tin", "sizes: M * int32"},
           {"outputs: Tout"},
           {"N: int >= 0", "M: int >= 0", "Tin: list(type) >= 0", "Tout: list(type) >= 0",
            "program: string"},
           true};
  if (!define_op(op)) return false;

  static const auto& definition =
      *new OpDefinition{kFusedOp, {}, {}, {{"program", "string"}}, true};
  const char* on_host[] = {"variables", "sizes"};
  register_kernel(definition, fused, {TypeChoice{}}, on_host);
  return true;
}

}  // namespace tfdml::fusion
