#include "runtime/commands/commands.h"

#include <algorithm>

#include "runtime/commands/plan.h"
#include "runtime/device.h"
#include "runtime/memory/span_windows.h"
#include "runtime/shaders.h"
#include "runtime/stats.h"

namespace tfdml {
namespace {

uint64_t distinct_bytes(std::span<const Access> accesses) {
  uint64_t bytes = 0;
  for (auto each = accesses.begin(); each != accesses.end(); ++each) {
    auto is_same = [&](const Access& other) {
      return other.region.begin == each->region.begin && other.region.end == each->region.end;
    };
    if (std::none_of(accesses.begin(), each, is_same))
      bytes += each->region.end - each->region.begin;
  }
  return bytes;
}

}  // namespace

void Commands::dispatch(const hal::Shader& shader, const Dispatch& work) {
  if (work.groups == 0) return;
  const hal::Shader* form = runnable_form(shader, device_.features());
  require(form);
  dispatch(pipelines_.of(*form), work);
}

void Commands::dispatch(const std::shared_ptr<Compiled>& shader, const Dispatch& work) {
  require(work.bindings.size() <= kMaxTensors && work.groups <= INT32_MAX);
  if (Plan* plan = Plan::current()) {
    plan->steps.push_back({Plan::Step::kDispatch,
                           0,
                           static_cast<uint64_t>(work.groups),
                           {work.parameters.begin(), work.parameters.end()},
                           shader,
                           {work.bindings.begin(), work.bindings.end()},
                           work.work});
    return;
  }
  if (std::ranges::any_of(work.bindings, is_spanning, &Binding::first)) {
    SpanWindows windows(device_.memory, work.bindings);
    dispatch(shader, {windows.bindings, work.parameters, work.groups, work.work, work.fault});
    return windows.write_back();
  }
  while (!channel_.locked([&] { return record(*shader, work); })) pipelines_.compile(shader);
}

// False if the shader must first be compiled.
bool Commands::record(Compiled& form, const Dispatch& dispatch) {
  if (settings().skips_dispatches) {
    ++stats().dispatches;
    return true;
  }
  if (!form.pipeline) return false;
  form.last_use = stats().dispatches;
  Queue& queue = channel_.queue;
  Launch launch{.fault_code = dispatch.fault};
  Access accesses[kMaxBindings];
  hal::Range ranges[kMaxBindings];
  size_t count = 0;
  auto bind = [&](const Binding& binding) {
    Region region = binding.access.region;
    if (binding.access.writes) channel_.known.forget(region);
    region = as_bound(region);
    accesses[count] = {region, binding.access.writes};
    ranges[count++] = channel_.allocator.resolve(region);
    return static_cast<uint32_t>(binding.first - region.begin);
  };
  for (size_t i = 0; i < dispatch.bindings.size(); ++i) {
    launch.offsets[i / 4][i % 4] = bind(dispatch.bindings[i]);
  }
  if (form.tensors > count) {
    // Something must be bound even where the shader will not write.
    Region word = device_.checks.word_of(dispatch.fault);
    auto output = std::ranges::find(dispatch.bindings, true,
                                    [](const Binding& each) { return each.access.writes; });
    launch.flag_offset = bind(dispatch.fault ? Binding{word.begin, {word, true}} : *output);
  }

  stats().bound_bytes += distinct_bytes({accesses, count});
  size_t kind = form.index;
  double group_work = std::max(dispatch.work / static_cast<double>(dispatch.groups), 1.0);
  while (launch.first_group < dispatch.groups) {
    double fitting = std::clamp<double>(queue.work_limit(kind) / group_work, 1, hal::kMaxGroups);
    // Equal pieces, so that the last is not too small to fill the device.
    auto left = static_cast<uint32_t>(dispatch.groups - launch.first_group);
    uint32_t pieces = (left - 1) / static_cast<uint32_t>(fitting) + 1;
    uint32_t groups = (left - 1) / pieces + 1;
    queue.begin_command(kind, groups * group_work, {accesses, count}, dispatch.parameters.size(),
                        form.name);
    channel_.driver->dispatch(*form.pipeline, {ranges, count}, dispatch.parameters, launch, groups);
    ++stats().dispatches;
    stats().matrix_dispatches += form.needs.matrix.rows > 0;
    queue.end_command();
    launch.first_group += groups;
  }
  return true;
}

void Commands::submit() {
  refuse_to_be_planned();
  channel_.locked([&] { channel_.queue.submit(); });
}

void Commands::synchronize() {
  refuse_to_be_planned();
  channel_.wait_unlocked(channel_.locked([&] {
    channel_.queue.submit();
    return channel_.queue.newest();
  }));
}

double Commands::busy_seconds() {
  std::lock_guard lock(channel_.mutex);
  return channel_.queue.busy_seconds();
}

}  // namespace tfdml
