#include "primitives/indexing/scatter.h"

#include "primitives/cuts.h"
#include "primitives/indexing/gather.h"
#include "primitives/indexing/sort.h"
#include "primitives/launch.h"
#include "primitives/movement/copy.h"
#include "primitives/signals/complex.h"

namespace tfdml {
namespace {

constexpr int64_t kMostTopBlocks = 256;

// Rows that do not fall. `order` stands in for nothing where they came that way.
struct Runs {
  View rows, order;
  bool reordered;
};

void assign(Device& device, const Runs& runs, const View& updates, const View& target) {
  if (!updates.is_dense()) {
    return assign(device, runs, converted(device, updates, updates.dtype), target);
  }
  int64_t row_bytes = target.shape[1] * size_of(target.dtype);
  DType word = word_for(row_bytes, updates, target);
  narrow(target.bytes() / size_of(word));
  ScatterAssignParameters parameters{row_bytes / size_of(word), updates.bytes() / size_of(word),
                                     updates.shape[0], runs.reordered};
  launch(device, shader({"scatter_assign", bits_of(word)}),
         {reads(runs.rows), reads(runs.order), reads(updates), writes(target)}, parameters,
         parameters.threads, 32 * parameters.threads);
}

// How updates combine with each other, before they meet the target.
Combiner among_updates(Combiner combiner) {
  if (combiner == Combiner::kSubtract) return Combiner::kAdd;
  return combiner == Combiner::kDivide ? Combiner::kMultiply : combiner;
}

void accumulate(Device& device, Combiner combiner, const Runs& runs, const View& updates,
                const View& target, const ScatterOptions& options) {
  int64_t count = runs.rows.elements(), width = target.shape[1], block_count = 0;
  int levels = 0;
  while (count >> kScatterBlockBits * levels > kMostTopBlocks)
    block_count += count >> kScatterBlockBits * ++levels;
  std::optional<Scratch> blocks;
  if (levels > 0) blocks.emplace(device, accumulator_of(target.dtype), Dims{block_count, width});
  narrow(target.elements());
  narrow(updates.elements());

  ScatterParameters pass{.width = width,
                         .count = count,
                         .row_stride = narrow(updates.strides[0]),
                         .column_stride = narrow(updates.strides[1]),
                         .combiner = among_updates(combiner),
                         .reordered = runs.reordered,
                         .indirect = options.sources.has_value(),
                         .weighted = options.weights.has_value(),
                         .replaces = true,
                         .average = options.average};
  auto run = [&](int level) {
    pass.level = level;
    pass.threads = (count >> kScatterBlockBits * level) * width;
    launch(device, shader({"scatter", name_of(target.dtype)}),
           {reads(runs.rows), reads(runs.order), reads(options.sources.value_or(runs.rows)),
            reads(options.weights.value_or(runs.rows)), reads(updates),
            writes(blocks ? *blocks : target), writes(target)},
           pass, pass.threads, 48 * pass.threads << (level ? kScatterBlockBits : 0));
  };
  for (int level = 1; level <= levels; ++level) {
    run(level);
    pass.levels = level;
  }
  pass.combiner = combiner;
  pass.replaces = options.replaces;
  run(0);
}

}  // namespace

void scatter(Device& device, Combiner combiner, const View& rows, const View& updates,
             const View& target, const ScatterOptions& options) {
  require(rows.dtype == DType::kInt32 && rows.is_dense() && target.is_dense());
  require(target.rank() == 2 && updates.rank() == 2 && updates.dtype == target.dtype);
  require(updates.shape[1] == target.shape[1]);
  require(options.sources || updates.shape[0] == rows.elements());
  if (rows.empty() || updates.empty() || target.empty()) return;
  if (target.dtype == DType::kComplex64 && combiner == Combiner::kAdd) {
    return scatter(device, combiner, rows, interleaved(updates), interleaved(target), options);
  }
  bool can_go_on = !options.replaces && options.average == Average::kNone && !options.sources &&
                   !options.weights;
  if (auto cut = cut_for(device, updates); cut && cut->axis == 0 && can_go_on) {
    for (int which : {0, 1}) {
      scatter(device, combiner, cut->half(rows.flat(), which), cut->half(updates, which), target,
              options);
    }
    return;
  }
  std::optional<Sorted> sorted;
  if (!options.sorted && rows.elements() > 1) sorted = sort(device, rows);
  auto into_part = [&](const View& own_rows, std::span<const View> part) {
    Runs runs{own_rows, sorted ? sorted->order : rows, sorted.has_value()};
    if (combiner == Combiner::kAssign) return assign(device, runs, updates, part[0]);
    accumulate(device, combiner, runs, updates, part[0], options);
  };
  in_parts_of_tables(device, sorted ? sorted->keys : rows, {&target, 1}, into_part);
}

}  // namespace tfdml
