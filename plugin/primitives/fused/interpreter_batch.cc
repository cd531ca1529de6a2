// Launches flat passes together, as many at a time as the bindings allow.
#include <algorithm>
#include <numeric>

#include "primitives/fused/interpreter_launch.h"
#include "primitives/launch.h"

namespace tfdml::interpreter {
namespace {

static_assert(sizeof(BatchInterpreterParameters) <= hal::kMaxParameterBytes);

// A larger pass that cannot go by quads here is better off alone.
constexpr int64_t kMostLoneElements = 1 << 16;
// What one group folds, so that most weights need no second pass.
constexpr int64_t kStepsOfATotal = 16;

int64_t lanes_of(const Routine& body) {
  auto fits = [](const View& view) { return view.elements() == 1 || starts_on_quad(view); };
  bool quads = product(body.shape) % 4 == 0 && std::ranges::all_of(body.inputs, fits) &&
               std::ranges::all_of(body.outputs, fits);
  return quads ? 4 : 1;
}

int64_t steps_of(const Device& device, const InterpreterPass& pass) {
  return !pass.folds.empty() || device.features().software ? kStepsOfATotal : 1;
}

int64_t groups_of(const Device& device, const InterpreterPass& pass) {
  return ceil_div(product(pass.body.shape),
                  steps_of(device, pass) * lanes_of(pass.body) * kInterpreterGroupSize);
}

// One dispatch.
class SegmentList {
 public:
  SegmentList(Device& device, std::span<const Region> arenas) : device_(device), arenas_(arenas) {}

  void add(const InterpreterPass& pass) {
    if (try_add(pass)) return;
    launch();
    require(try_add(pass));
  }

  void launch() {
    static const hal::Shader& single = shader({"interpreter_batch.1"});
    static const hal::Shader& side_by_side =
        shader({"interpreter_batch", std::to_string(kMostItemsSideBySide)});
    if (used_.segments == 0) return;
    std::vector<Binding> bindings = assign_slots();
    for (Segment& unused : std::span(parameters_.segments).subspan(used_.segments)) {
      unused.end_group = used_.groups;
    }
    size_t unused = (kLongestProgram - used_.instructions) * sizeof(EncodedInstruction);
    device_.commands.dispatch(
        {device_.features().software ? side_by_side : single, bindings,
         std::as_bytes(std::span(&parameters_, 1)).first(sizeof parameters_ - unused), used_.groups,
         static_cast<double>(used_.groups) * used_.most_group_work});
    used_ = {};
  }

 private:
  struct Used {
    size_t segments = 0, operands = 0, instructions = 0;
    int64_t groups = 0;
    double most_group_work = 0;
    std::vector<Binding> bindings;
  };

  static bool is_written(const Binding& binding) { return binding.access.writes; }

  // What is written goes last, and the smallest of the rest, which batches tend to share, first.
  std::vector<Binding> assign_slots() {
    const std::vector<Binding>& given = used_.bindings;
    std::vector<size_t> order(given.size()), slots(given.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t i) {
      return std::pair(is_written(given[i]), given[i].access.region.end - given[i].first);
    });
    std::vector<Binding> bindings(kMaxTensors, given[order.back()]);
    for (size_t at = 0; at < order.size(); ++at) {
      size_t slot = slots[order[at]] =
          is_written(given[order[at]]) ? kMaxTensors - order.size() + at : at;
      bindings[slot] = given[order[at]];
      bindings[slot].is_writable = slot >= kReadOnlyBatchSlots;
    }
    for (FlatOperand& operand : std::span(parameters_.operands, used_.operands)) {
      operand.binding = slots[operand.binding];
    }
    return bindings;
  }

  bool try_add(const InterpreterPass& pass) {
    const Routine &body = pass.body, &epilogue = pass.epilogue;
    Used next = used_;
    size_t views = 0;
    for (const Routine* each : {&body, &epilogue})
      views += each->inputs.size() + each->outputs.size();
    if (next.segments == kMostSegments || next.operands + views > kMostFlatOperands ||
        next.instructions + body.program.size() + epilogue.program.size() > kLongestProgram) {
      return false;
    }
    Segment& segment = parameters_.segments[next.segments++];
    segment.begin = next.instructions;
    append(body, next);
    segment.middle = next.instructions;
    append(epilogue, next);
    segment.end = next.instructions;
    size_t written = std::ranges::count_if(next.bindings, is_written);
    if (next.bindings.size() > kMaxTensors || written > kMaxTensors - kReadOnlyBatchSlots)
      return false;

    segment.end_group = next.groups += groups_of(device_, pass);
    segment.elements = product(body.shape);
    segment.lanes = lanes_of(body);
    segment.steps = steps_of(device_, pass);
    segment.folds = encode(pass.folds);
    // A group starts all its threads, however few elements it has.
    int64_t steps = ceil_div(segment.elements, segment.lanes * kInterpreterGroupSize);
    int64_t items = std::min<int64_t>(segment.steps, steps) * kInterpreterGroupSize;
    double work =
        16.0 * static_cast<double>(items) * static_cast<double>(views + body.program.size());
    next.most_group_work = std::max(next.most_group_work, work);
    used_ = std::move(next);
    return true;
  }

  void append(const Routine& routine, Used& used) {
    for (const Instruction& each : routine.program) {
      parameters_.program[used.instructions++] =
          encode(each, used.operands, used.operands + routine.inputs.size());
    }
    for (const View& view : routine.inputs) append(view, reads(view), used);
    for (const View& view : routine.outputs) append(view, writes(view), used);
  }

  void append(const View& view, Binding binding, Used& used) {
    for (Region arena : arenas_) {
      if (view.address >= arena.begin && view.address < arena.end) {
        binding = {arena.begin, {arena, binding.access.writes}};
      }
    }
    auto same = std::ranges::find_if(used.bindings, [&](const Binding& other) {
      return other.first == binding.first && other.access.region.end == binding.access.region.end;
    });
    if (same == used.bindings.end()) same = used.bindings.insert(same, binding);
    same->access.writes |= binding.access.writes;
    parameters_.operands[used.operands++] = {same - used.bindings.begin(),
                                             static_cast<int64_t>(view.address - binding.first),
                                             view.elements() > 1, format_of(view.dtype)};
  }

  Device& device_;
  std::span<const Region> arenas_;
  BatchInterpreterParameters parameters_{};
  Used used_;
};

// Each group stores its totals.
Routine storing_totals(const View& partials) {
  Routine routine;
  for (uint8_t k = 0; k < partials.shape[0]; ++k) {
    routine.program.push_back({.source = kFirstTotal + k, .store = k});
    routine.outputs.push_back(partials.select(0, k));
  }
  return routine;
}

}  // namespace

bool is_flat(const InterpreterPass& pass) {
  const Routine &body = pass.body, &epilogue = pass.epilogue;
  int64_t elements = product(body.shape);
  auto is_plain = [&](const View& view) {
    return view.elements() == 1 || (view.elements() == elements && view.is_dense());
  };
  size_t views = body.inputs.size() + body.outputs.size() + epilogue.inputs.size() +
                 std::max(epilogue.outputs.size(), pass.folds.size());
  size_t length = body.program.size() + std::max(epilogue.program.size(), pass.folds.size());
  return product(epilogue.shape) == 1 && views <= kMaxTensors && length <= kLongestProgram &&
         std::ranges::all_of(body.inputs, is_plain) &&
         std::ranges::all_of(body.outputs, is_plain) &&
         (elements <= kMostLoneElements || lanes_of(body) == 4);
}

std::vector<InterpreterPass> launch_batches(Device& device, std::vector<InterpreterPass> passes,
                                            std::vector<Region>& arenas,
                                            std::deque<Scratch>& storage) {
  // Whole quads, so that whether the next pass goes by quads does not depend on its neighbours.
  auto partial_totals = [&](const InterpreterPass& pass) {
    int64_t groups = groups_of(device, pass);
    return groups > 1 ? ceil_div(groups * std::ssize(pass.folds), 4) * 4 : 0;
  };
  int64_t count = 0, used = 0;
  for (const InterpreterPass& pass : passes) count += partial_totals(pass);
  if (count > 0)
    arenas.push_back(storage.emplace_back(device, DType::kFloat32, Dims{count}).region());

  std::vector<InterpreterPass> rest;
  SegmentList segments(device, arenas);
  for (InterpreterPass& pass : passes) {
    if (int64_t room = partial_totals(pass)) {
      Dims shape{std::ssize(pass.folds), groups_of(device, pass)};
      View partials = storage.back().slice(0, used, product(shape)).reshape(shape);
      used += room;
      rest.push_back(finishing_pass({{}, std::move(pass.epilogue), pass.folds}, partials, 0));
      pass.epilogue = storing_totals(partials);
    }
    segments.add(pass);
  }
  segments.launch();
  return rest;
}

}  // namespace tfdml::interpreter
