// Launches the passes that take views of any strides.
#include <algorithm>
#include <numeric>

#include "primitives/elementwise/walk.h"
#include "primitives/fused/interpreter_launch.h"
#include "primitives/reductions/teams.h"

namespace tfdml::interpreter {
namespace {

static_assert(sizeof(InterpreterParameters) <= hal::kMaxParameterBytes);
static_assert(sizeof(LineInterpreterParameters) <= hal::kMaxParameterBytes);

// The views of a dispatch, broadcast to one shape, and the binding of each.
struct Operands {
  std::vector<View> views;
  std::vector<size_t> slots;

  void add(std::span<const View> given, size_t first_slot, const Dims& shape) {
    for (const View& view : given) {
      views.push_back(view.shape == shape ? view : view.broadcast_to(shape));
      slots.push_back(first_slot++);
    }
  }

  // Of collapsed views. A slot that the program does not use is given the last of them.
  template <class Parameters>
  std::vector<Binding> describe(Parameters& parameters) const {
    const Dims& shape = views[0].shape;
    require(shape.size() <= kMaxWalkRank);
    std::ranges::fill(parameters.sizes, Divisor(1));
    std::copy(shape.rbegin(), shape.rend(), parameters.sizes);
    auto binding = [&](size_t i) {
      return slots[i] < kInputSlots ? reads(views[i]) : writes(views[i]);
    };
    std::vector<Binding> bindings(kMaxTensors, binding(views.size() - 1));
    for (size_t i = 0; i < views.size(); ++i) {
      bindings[slots[i]] = binding(i);
      StridedOperand& operand = parameters.operands[slots[i]];
      operand.format = format_of(views[i].dtype);
      operand.size = size_of(views[i].dtype);
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        operand.strides[axis / 4][axis % 4] = narrow(views[i].strides.rbegin()[axis]);
      }
    }
    return bindings;
  }
};

template <class Parameters>
std::span<const std::byte> up_to_the_last_instruction(const Parameters& parameters) {
  size_t unused = (kLongestProgram - parameters.length) * sizeof(EncodedInstruction);
  return std::as_bytes(std::span(&parameters, 1)).first(sizeof parameters - unused);
}

// A body's axes as [outer..., reduced..., inner...], where the inner ones follow all reduced ones.
struct Lines {
  Dims order;
  int last_reduced = -1;
  int64_t outer = 1, length = 1, inner = 1;

  Lines(const Dims& body, const Dims& line) : order(body.size()) {
    for (int axis = 0; axis < std::ssize(body); ++axis) {
      if (body[axis] != line[axis]) last_reduced = axis;
    }
    for (int axis = 0; axis < std::ssize(body); ++axis) {
      (axis > last_reduced ? inner : body[axis] == line[axis] ? outer : length) *= body[axis];
    }
    std::iota(order.begin(), order.end(), 0);
    std::stable_partition(order.begin(), order.begin() + last_reduced + 1,
                          [&](int64_t axis) { return body[axis] == line[axis]; });
  }
};

// An epilogue takes one element of a line whose quads lie along it.
bool lines_go_by_quads(const Operands& operands, size_t body_views, bool along) {
  int last = operands.views[0].rank() - 1;
  bool fits = operands.views[0].shape[last] % 4 == 0;
  for (size_t i = 0; i < (along ? body_views : operands.views.size()); ++i) {
    const View& view = operands.views[i];
    fits &= view.strides[last] == 0 ? operands.slots[i] < kInputSlots : reads_as_quads(view, last);
  }
  return fits;
}

// How far each view moves from one element of a line to the next, if that is always the same.
std::optional<Dims> strides_along(const Operands& operands, const Lines& lines) {
  const Dims& shape = operands.views[0].shape;
  int axis = static_cast<int>(shape.size()) - 1;
  int64_t after = 1;
  while (axis > 0 && after < lines.inner) after *= shape[axis--];
  if (after != lines.inner || shape[axis] != lines.length) return std::nullopt;
  Dims strides;
  for (const View& view : operands.views) strides.push_back(view.strides[axis]);
  return strides;
}

}  // namespace

void launch_elements(Device& device, Routine routine) {
  static const hal::Shader& single = shader({"interpreter.1"});
  static const hal::Shader& side_by_side =
      shader({"interpreter", std::to_string(kMostItemsSideBySide)});
  const std::vector<Instruction>& program = routine.program;
  require(routine.inputs.size() <= kInputSlots && routine.outputs.size() <= kOutputSlots &&
          program.size() <= kLongestProgram);
  Operands operands;
  operands.add(routine.inputs, 0, routine.shape);
  operands.add(routine.outputs, kInputSlots, routine.shape);
  collapse(operands.views);
  if (const Dims& shape = operands.views[0].shape; shape.size() > kMaxWalkRank) {
    auto axis = static_cast<int>(std::ranges::min_element(shape) - shape.begin());
    for (int64_t i = 0; i < shape[axis]; ++i) {
      Routine part{operands.views[0].select(axis, i).shape, program};
      for (size_t k = 0; k < operands.views.size(); ++k) {
        auto& views = k < routine.inputs.size() ? part.inputs : part.outputs;
        views.push_back(operands.views[k].select(axis, i));
      }
      launch_elements(device, std::move(part));
    }
    return;
  }

  Walk walk = plan_walk(device, operands.views, routine.inputs.size(), kMostItemsSideBySide);
  InterpreterParameters parameters{walk.spread, std::ssize(program)};
  std::vector<Binding> bindings = operands.describe(parameters);
  for (size_t i = 0; i < operands.slots.size(); ++i) {
    parameters.operands[operands.slots[i]].step = walk.steps[i / 4][i % 4];
  }
  std::ranges::transform(program, parameters.program,
                         [](const Instruction& each) { return encode(each, 0, kInputSlots); });
  device.commands.dispatch({walk.spread.items > 1 ? side_by_side : single, bindings,
                            up_to_the_last_instruction(parameters),
                            ceil_div(walk.spread.threads, kInterpreterGroupSize),
                            work_of(walk.spread, operands.views.size() + program.size())});
}

std::optional<InterpreterPass> launch_lines(Device& device, InterpreterPass pass,
                                            std::deque<Scratch>& storage) {
  static const hal::Shader& single = shader({"interpreter_lines.1"});
  static const hal::Shader& side_by_side =
      shader({"interpreter_lines", std::to_string(kMostItemsSideBySide)});
  Routine &body = pass.body, &epilogue = pass.epilogue;
  // Even a total of constants needs a view, to carry the shape.
  if (body.inputs.empty())
    body.inputs.push_back(View::dense(epilogue.outputs[0].address, DType::kBool, {}));
  Lines lines(body.shape, epilogue.shape);
  bool along = lines.inner == 1;
  bool fits_together = body.inputs.size() + epilogue.inputs.size() <= kInputSlots &&
                       body.outputs.size() + epilogue.outputs.size() <= kOutputSlots &&
                       body.program.size() + epilogue.program.size() <= kLongestProgram;

  Operands operands;
  int64_t lanes = 1;
  auto plan = [&](bool with_epilogue) {
    operands = {};
    operands.add(body.inputs, 0, body.shape);
    operands.add(body.outputs, kInputSlots, body.shape);
    size_t body_views = operands.views.size();
    if (with_epilogue) {
      operands.add(epilogue.inputs, body.inputs.size(), body.shape);
      operands.add(epilogue.outputs, kInputSlots + body.outputs.size(), body.shape);
    }
    // This one keeps the reduced axes from being merged with the others.
    operands.views.push_back(
        View::dense(0, DType::kFloat32, epilogue.shape).broadcast_to(body.shape));
    for (View& view : operands.views) view = view.permute(lines.order);
    collapse(operands.views);
    operands.views.pop_back();
    lanes = lines_go_by_quads(operands, body_views, along) ? 4 : 1;
    return plan_teams(device, lines.outer, lines.length / (along ? lanes : 1),
                      lines.inner / (along ? 1 : lanes), {.most_steps = kMostSteps});
  };
  Teams teams = plan(fits_together);
  bool is_partial = !fits_together || teams.chunks.value > 1;
  if (is_partial && fits_together) teams = plan(false);

  LineInterpreterParameters parameters{
      teams, std::ssize(body.program), 0,     operands.views[0].rank(),
      lanes, encode(pass.folds),       along, is_partial};
  std::vector<Binding> bindings = operands.describe(parameters);
  EncodedInstruction* next = parameters.program;
  for (const Instruction& each : body.program) *next++ = encode(each, 0, kInputSlots);
  if (is_partial) {
    Dims shape{std::ssize(pass.folds), lines.outer * teams.chunks.value * lines.inner};
    Binding partials = writes(storage.emplace_back(device, DType::kFloat32, shape));
    std::fill(bindings.begin() + kInputSlots + body.outputs.size(), bindings.end(), partials);
  } else {
    for (const Instruction& each : epilogue.program) {
      *next++ = encode(each, body.inputs.size(), kInputSlots + body.outputs.size());
    }
  }
  parameters.length = next - parameters.program;

  std::optional<Dims> strides;
  if (device.features().software && teams.steps > 1) strides = strides_along(operands, lines);
  for (size_t i = 0; strides && i < strides->size(); ++i) {
    int64_t elements = (along ? lanes : 1) << teams.size_log2;
    parameters.operands[operands.slots[i]].step = narrow((*strides)[i] * elements);
  }
  double accesses = static_cast<double>(operands.views.size() + body.program.size());
  device.commands.dispatch({strides ? side_by_side : single, bindings,
                            up_to_the_last_instruction(parameters),
                            ceil_div(threads_of(teams), kInterpreterGroupSize),
                            2 * static_cast<double>(work_of(teams)) * accesses});
  if (!is_partial) return std::nullopt;
  return finishing_pass(std::move(pass), storage.back(), lines.last_reduced);
}

}  // namespace tfdml::interpreter
