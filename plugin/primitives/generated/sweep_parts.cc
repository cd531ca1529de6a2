#include "primitives/generated/sweep_parts.h"

#include "primitives/cuts.h"
#include "primitives/scratch.h"

namespace tfdml {
namespace {

Routine half_of(Routine routine, const Cut& cut, int which) {
  for (auto* operands : {&routine.inputs, &routine.outputs}) {
    for (Operand& each : *operands) each.view = cut.half(each.view, which);
  }
  if (!routine.shape.empty()) routine.shape[cut.axis] = cut.count(which);
  return routine;
}

// Each half leaves its totals, and a third sweep folds those.
void sweep_across_lines(Device& device, const Sweep& whole, const Cut& cut, Fault fault) {
  Dims shape = whole.epilogue.shape;
  shape.insert(shape.begin(), 2);
  std::vector<Scratch> storage;
  std::vector<Operand> partials;
  for (const Instruction* fold : whole.body.folds()) {
    partials.push_back({storage.emplace_back(device, fold->dtype, shape)});
  }
  for (int which : {0, 1}) {
    Routine storing{whole.epilogue.shape};
    for (const Instruction* fold : whole.body.folds()) {
      storing.store(storing.add({Instruction::Kind::kTotal, fold->dtype, fold->index}),
                    {partials[fold->index].view.select(0, which)});
    }
    sweep_in_parts(device, {half_of(whole.body, cut, which), std::move(storing)}, fault);
  }
  sweep_in_parts(device, finishing_sweep(whole.body, whole.epilogue, partials), fault);
}

}  // namespace

bool spans_buffers(const Sweep& whole) {
  bool spans = false;
  for_each_operand(
      whole, [&](const Operand& each, bool, bool) { spans |= is_spanning(each.view.address); });
  return spans;
}

void sweep_in_parts(Device& device, Sweep whole, Fault fault) {
  std::vector<View> views;
  for_each_operand(whole, [&](Operand& each, bool, bool is_of_line) {
    each.view = each.view.broadcast_to(is_of_line ? whole.epilogue.shape : whole.body.shape);
    views.push_back(each.view);
  });
  std::optional<Cut> cut = cut_for(device, views);
  if (!cut) return sweep_whole(device, {std::move(whole)}, fault);
  if (reduces(whole) && whole.epilogue.shape[cut->axis] == 1) {
    return sweep_across_lines(device, whole, *cut, fault);
  }
  for (int which : {0, 1}) {
    sweep_in_parts(device, {half_of(whole.body, *cut, which), half_of(whole.epilogue, *cut, which)},
                   fault);
  }
}

}  // namespace tfdml
