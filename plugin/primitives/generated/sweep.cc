// Decides how threads share each sweep, and which sweeps share a dispatch.
#include "primitives/generated/sweep.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <set>

#include "primitives/generated/sweep_kernel.h"
#include "primitives/generated/sweep_parts.h"
#include "primitives/reductions/teams.h"
#include "primitives/scratch.h"

namespace tfdml {
namespace {

// Short chains keep a group brief, and rounding errors small.
constexpr int64_t kMostSweepSteps = 64;
// A longer sweep of an odd length leaves its last few elements to another, and goes by quads.
constexpr int64_t kMostLoneElements = 1 << 14;
// They bound the time that a driver takes to compile one kernel.
constexpr size_t kMostSegments = 14, kMostBatchedInstructions = 192, kMostChainedSweeps = 4;

int64_t extent_of(const Dims& shape, const Dims& axes) {
  int64_t extent = 1;
  for (int64_t axis : axes) extent *= shape[axis];
  return extent;
}

bool is_same_view(const View& a, const View& b) {
  for (int axis = 0; axis < a.rank() && a.shape == b.shape; ++axis) {
    if (a.shape[axis] > 1 && a.strides[axis] != b.strides[axis]) return false;
  }
  return a.address == b.address && a.dtype == b.dtype && a.shape == b.shape;
}

void collapse_body(Routine& body) {
  std::vector<View> views{View::dense(0, DType::kBool, body.shape)};
  for (auto* operands : {&body.inputs, &body.outputs}) {
    for (Operand& each : *operands) views.push_back(std::move(each.view));
  }
  collapse(views);
  body.shape = views[0].shape;
  auto next = views.begin();
  for (auto* operands : {&body.inputs, &body.outputs}) {
    for (Operand& each : *operands) each.view = std::move(*++next);
  }
}

Sweep part_of_a_line(Sweep whole, int64_t first, int64_t count) {
  whole.body.shape = {count};
  for_each_operand(
      whole, [&](Operand& each, bool, bool) { each.view = each.view.slice(0, first, count); });
  return whole;
}

class SweepPlanner {
 public:
  SweepPlanner(Device& device, Fault fault) : device_(device), fault_(fault) {}

  void add(Sweep each) {
    if (product(each.body.shape) == 0) return;
    for_each_operand(each, [&](Operand& operand, bool, bool) {
      if (operand.tensor < 0) operand.tensor = new_tensor();
      operand.view = operand.view.broadcast_to(each.body.shape);
    });
    if (try_to_chain(each)) return;
    if (reduces(each)) return add_lines(std::move(each));
    collapse_body(each.body);
    int64_t count = each.body.shape[0];
    bool has_position =
        std::ranges::count(each.body.program, Instruction::Kind::kPosition, &Instruction::kind);
    if (each.body.shape.size() == 1 && count % 4 && count > kMostLoneElements && !has_position) {
      add_elements(part_of_a_line(each, 0, count - count % 4));
      each = part_of_a_line(std::move(each), count - count % 4, count % 4);
    }
    add_elements(std::move(each));
  }

  void launch() {
    std::vector<Planned*> order;
    for (Planned& each : planned_) order.push_back(&each);
    // Like goes with like, so that the dispatches for a model's weights have few kernels.
    std::ranges::stable_sort(order, [](const Planned* a, const Planned* b) {
      return std::tie(a->level, a->is_flat, a->segment.lanes, a->segment.sweeps[0].body.program) <
             std::tie(b->level, b->is_flat, b->segment.lanes, b->segment.sweeps[0].body.program);
    });
    for (auto next = order.begin(); next != order.end();) {
      const Planned& first = **next;
      std::vector<const Segment*> batch;
      std::set<int> tensors;
      size_t instructions = 0;
      for (; next != order.end() && batch.size() < kMostSegments; ++next) {
        const Planned& each = **next;
        tensors.insert(each.tensors.begin(), each.tensors.end());
        instructions += each.segment.sweeps[0].body.program.size();
        bool fits = first.is_flat && each.is_flat && each.level == first.level &&
                    tensors.size() <= kMaxTensors && instructions <= kMostBatchedInstructions;
        if (!batch.empty() && !fits) break;
        batch.push_back(&each.segment);
      }
      launch_segments(device_, batch, fault_);
    }
  }

 private:
  struct Planned {
    Segment segment;
    int level = 0;  // How many dispatches must come before it.
    bool is_flat = false;
    std::set<int> tensors = {};
  };
  struct Use {
    Planned* by;
    View view;
    bool writes, is_of_line;
  };

  int new_tensor() { return --last_tensor_; }

  void choose_lanes(Segment& segment, const Sweep& each, const Dims& axes) const {
    bool quads = extent_of(each.body.shape, axes) % 4 == 0;
    for (const Operand& output : each.body.outputs) quads &= is_quad(output.view, axes);
    for (const Operand& input : reduces(each) ? each.body.inputs : std::vector<Operand>{}) {
      quads &= is_quad(input.view, axes) || is_splat(input.view, axes);
    }
    segment.lanes = quads ? 4 : 1;
  }

  void plan_loops(Segment& segment, const Sweep& each) const {
    const Dims& shape = each.body.shape;
    bool is_along = segment.inner.empty();
    choose_lanes(segment, each, is_along ? segment.looped : segment.inner);
    segment.teams = plan_teams(device_, extent_of(shape, segment.outer),
                               extent_of(shape, segment.looped) / (is_along ? segment.lanes : 1),
                               extent_of(shape, segment.inner) / (is_along ? 1 : segment.lanes),
                               {.most_steps = kMostSweepSteps});
  }

  // A GPU starts threads for nothing. A software adapter spends longer on that than on an element,
  // so there a thread loops over the first axis.
  void add_elements(Sweep each) {
    Segment segment;
    segment.inner.resize(each.body.shape.size());
    std::iota(segment.inner.begin(), segment.inner.end(), 0);
    narrow(product(each.body.shape));
    if (device_.features().software) {
      segment.looped = {0};
      segment.inner.erase(segment.inner.begin());
      plan_loops(segment, each);
    } else {
      choose_lanes(segment, each, segment.inner);
    }
    bool is_flat = each.body.shape.size() == 1;
    place(std::move(segment), std::move(each), is_flat);
  }

  void add_lines(Sweep each) {
    Segment segment;
    const Dims &shape = each.body.shape, line = each.epilogue.shape;
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
      if (shape[axis] == 1) continue;
      if (shape[axis] == line[axis]) {
        segment.inner.push_back(axis);
        continue;
      }
      segment.looped.push_back(axis);
      segment.outer.insert(segment.outer.end(), segment.inner.begin(), segment.inner.end());
      segment.inner.clear();
    }
    plan_loops(segment, each);
    bool is_flat = product(line) == 1;
    int64_t chunks = segment.teams->chunks.value;
    if (chunks == 1 && distinct_tensors(each).size() <= kMaxTensors) {
      return place(std::move(segment), std::move(each), is_flat);
    }
    Routine epilogue = std::exchange(each.epilogue, {line});
    const std::vector<Operand>& partials = segment.partials =
        room_for_totals(each.body, chunks, line);
    for (const Instruction* fold : each.body.folds()) {
      const auto& [view, tensor] = partials[fold->index];
      each.epilogue.store(each.epilogue.add({Instruction::Kind::kTotal, fold->dtype, fold->index}),
                          {view.select(0, 0).broadcast_to(shape), tensor});
    }
    for (auto* operands : {&epilogue.inputs, &epilogue.outputs}) {
      for (Operand& operand : *operands) operand.view.shape = line;
    }
    Sweep rest = finishing_sweep(each.body, std::move(epilogue), partials);
    place(std::move(segment), std::move(each), is_flat);
    add(std::move(rest));
  }

  // Those of one sweep lie in one tensor. Small ones share it with other sweeps', so that many can
  // be in a batch.
  std::vector<Operand> room_for_totals(const Routine& body, int64_t chunks, Dims shape) {
    constexpr int64_t kSharedBytes = 256 << 10;
    shape.insert(shape.begin(), chunks);
    std::vector<View> views;
    int64_t bytes = 0;
    for (const Instruction* fold : body.folds()) {
      views.push_back(View::dense(bytes, fold->dtype, shape));
      bytes += ceil_div(views.back().bytes(), 32) * 32;
    }
    if (storage_.empty() || used_ + bytes > storage_.back().bytes()) {
      storage_.emplace_back(device_, DType::kBool, Dims{std::max(bytes, kSharedBytes)});
      storage_tensor_ = new_tensor();
      used_ = 0;
    }
    std::vector<Operand> partials;
    for (View& view : views) {
      view.address += storage_.back().address + used_;
      partials.push_back({view, storage_tensor_});
    }
    used_ += bytes;
    return partials;
  }

  static std::set<int> distinct_tensors(const Sweep& each) {
    std::set<int> tensors;
    for_each_operand(each,
                     [&](const Operand& operand, bool, bool) { tensors.insert(operand.tensor); });
    return tensors;
  }

  // Calls `action` with each earlier use that this sweep must follow, and its own view of that.
  void for_each_conflict(const Sweep& each, auto action) {
    for_each_operand(each, [&](const Operand& operand, bool writes, bool is_of_line) {
      Region own = operand.view.region();
      for (const Use& use : uses_[operand.tensor]) {
        Region other = use.view.region();
        if ((writes || use.writes) && own.begin < other.end && other.begin < own.end) {
          action(use, !(writes && is_of_line) && is_same_view(use.view, operand.view));
        }
      }
    });
    // Only an input of the body's own shape is ever overwritten.
    for (int tensor : each.overwrites) {
      for (const Use& use : uses_[tensor]) action(use, use.view.is_dense() && !use.is_of_line);
    }
  }

  void note_uses(Planned& planned, const Sweep& each) {
    for_each_operand(each, [&](const Operand& operand, bool writes, bool is_of_line) {
      uses_[operand.tensor].push_back({&planned, operand.view, writes, is_of_line});
      planned.tensors.insert(operand.tensor);
    });
  }

  void place(Segment segment, Sweep each, bool is_flat) {
    Planned& planned = planned_.emplace_back(Planned{std::move(segment), 0, is_flat});
    for_each_conflict(each, [&](const Use& use, bool) {
      planned.level = std::max(planned.level, use.by->level + 1);
    });
    note_uses(planned, each);
    planned.segment.sweeps.push_back(std::move(each));
    for (const auto& [view, tensor] : planned.segment.partials)
      uses_[tensor].push_back({&planned, view, true, true});
  }

  // As the sweeps of a layer norm do: a team that has a whole line goes over it again, while it is
  // in the cache. It needs nothing from another thread but the totals.
  bool try_to_chain(Sweep& each) {
    Planned* last = nullptr;
    bool can_follow = true;
    for_each_conflict(each, [&](const Use& use, bool) {
      if (!last || use.by->level > last->level) last = use.by;
    });
    if (!last) return false;
    for_each_conflict(each, [&](const Use& use, bool is_own_element) {
      can_follow &= use.by == last ? is_own_element : use.by->level < last->level;
    });
    Segment& segment = last->segment;
    const Sweep& first = segment.sweeps[0];
    std::set<int> tensors = distinct_tensors(each);
    tensors.insert(last->tensors.begin(), last->tensors.end());
    if (!can_follow || !reduces(first) || !segment.partials.empty() || last->is_flat ||
        each.body.shape != first.body.shape || tensors.size() > kMaxTensors ||
        (reduces(each) && each.epilogue.shape != first.epilogue.shape) ||
        segment.sweeps.size() == kMostChainedSweeps) {
      return false;
    }
    note_uses(*last, each);
    segment.sweeps.push_back(std::move(each));
    return true;
  }

  Device& device_;
  const Fault fault_;
  std::deque<Planned> planned_;
  std::map<int, std::vector<Use>> uses_;  // By tensor.
  int last_tensor_ = INT32_MAX;           // Far from the callers' own numbers.
  std::vector<Scratch> storage_;
  int storage_tensor_ = 0;
  int64_t used_ = 0;
};

}  // namespace

Sweep finishing_sweep(const Routine& body, Routine epilogue, const std::vector<Operand>& partials) {
  Sweep rest{{partials[0].view.shape}, std::move(epilogue)};
  rest.epilogue.shape.insert(rest.epilogue.shape.begin(), 1);
  for (const Instruction* fold : body.folds()) {
    Instruction again = *fold;
    again.operands = {rest.body.load(partials[fold->index])};
    rest.body.add(std::move(again));
  }
  return rest;
}

void sweep(Device& device, std::vector<Sweep> sweeps, Fault fault) {
  if (std::ranges::any_of(sweeps, spans_buffers)) {
    for (Sweep& each : sweeps) sweep_in_parts(device, std::move(each), fault);
    return;
  }
  sweep_whole(device, std::move(sweeps), fault);
}

void sweep_whole(Device& device, std::vector<Sweep> sweeps, Fault fault) {
  SweepPlanner planner(device, fault);
  for (Sweep& each : sweeps) planner.add(std::move(each));
  planner.launch();
}

}  // namespace tfdml
