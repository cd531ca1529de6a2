#include "primitives/products/gemm_launch.h"

#include "primitives/launch.h"
#include "primitives/movement/copy.h"
#include "primitives/products/gemm_writer.h"
#include "primitives/reductions/reduce.h"

namespace tfdml {
namespace {

GemmSpace space_of(const View& view, int first, int count) {
  GemmSpace space;
  if (count == 1) return space;
  for (int i = 0; i < std::ssize(space.sizes); ++i) {
    space.sizes[i] = i < count ? view.shape[first + count - 1 - i] : 1;
  }
  return space;
}

// Innermost first.
int4 strides_of(const View& view, int first, int count) {
  int4 strides{};
  for (int i = 0; i < count; ++i) strides[i] = narrow(view.strides[first + count - 1 - i]);
  return strides;
}

GemmOperand operand(const View& view, int batch_rank, int outer, int outer_rank, int inner,
                    int inner_rank) {
  return {strides_of(view, outer, outer_rank), strides_of(view, inner, inner_rank),
          strides_of(view, 0, batch_rank)};
}

uint32_t reading_traits(const View& view, int last_outer, int last_inner) {
  bool along_depth = view.shape[last_inner] > 1 && view.strides[last_inner] == 1;
  return along_depth * kAlongDepth |
         reads_as_quads(view, along_depth ? last_inner : last_outer) * kReadsQuads;
}

// Writes each split's sums to a copy of `g.c`, the copies lying one after another in `target`.
void run_passes(Device& device, const Gemm& g, const GemmPlan& plan, const View& target,
                const Epilogue* epilogue) {
  int batch_rank = g.batch_rank, depth_rank = g.depth_rank(), depth_axis = batch_rank + g.row_rank;
  int64_t row_tiles = ceil_div(g.rows(), plan.tile->height);
  int64_t column_tiles = ceil_div(g.columns(), plan.tile->width);
  GemmParameters parameters{
      .row_space = space_of(g.a, batch_rank, g.row_rank),
      .depth_space = space_of(g.a, depth_axis, depth_rank),
      .batch_space = space_of(g.a, 0, batch_rank),
      .a = operand(g.a, batch_rank, batch_rank, g.row_rank, depth_axis, depth_rank),
      .b = operand(g.b, batch_rank, g.b.rank() - 1, 1, batch_rank, depth_rank),
      .c = operand(g.c, batch_rank, batch_rank, g.row_rank, g.c.rank() - 1, 1),
      .column_tiles = column_tiles,
      .row_tiles = row_tiles,
      .splits = plan.splits,
      .rows = g.rows(),
      .columns = g.columns(),
      .split_depth = plan.split_depth,
      .split_stride = narrow(g.c.elements())};
  bool writes_quads = g.a.dtype != DType::kFloat64 && reads_as_quads(g.c, g.c.rank() - 1);
  parameters.traits = reading_traits(g.a, depth_axis - 1, g.a.rank() - 1) |
                      reading_traits(g.b, g.b.rank() - 1, g.b.rank() - 2) << kTraitsOfB |
                      writes_quads * kWritesQuads | kOnlyStores;

  hal::Features features = device.features();
  const hal::Shader& form = *shader_of(features, *plan.tile, g.a.dtype);
  // A generated kernel is the faster, as it knows the traits, but may wait for a compiler.
  constexpr int64_t kWorthCompiling = 1 << 26;
  const hal::Shader* built = nullptr;
  if (!features.generates || g.c.elements() * g.depth() < kWorthCompiling) {
    built = shader_for(features, {"gemm", plan.tile->name, name_of(g.a.dtype), name_of(g.c.dtype)});
  }
  require(built || features.generates || features.links);
  int64_t groups = g.batches() * plan.splits * row_tiles * column_tiles;
  // Writing a tile costs about as much as 32 steps of its depth.
  int64_t work = groups * plan.tile->height * plan.tile->width * (plan.split_depth + 32);
  int64_t depth = narrow(g.depth()), pass_depth = plan.splits * plan.split_depth;
  bool takes_epilogue =
      epilogue && pass_depth >= depth && writer_can_run(*epilogue, g, writes_quads);
  for (int64_t begin = 0; begin < depth; begin += pass_depth) {
    parameters.depth_begin = begin;
    parameters.depth_end = std::min(begin + pass_depth, depth);
    parameters.accumulate = begin > 0;
    GemmLaunch pass{form, g, parameters, groups, static_cast<double>(work)};
    if (takes_epilogue) return launch_with_epilogue(device, pass, *epilogue);
    if (built) {
      launch(device, *built, {reads(g.a), reads(g.b), writes(target)}, parameters,
             groups * built->group_size, work);
    } else {
      launch_plain(device, pass, target);
    }
  }
  apply(device, epilogue);
}

// Sums the splits of the depth apart, in the wider type, and then adds them up.
void run_split(Device& device, Gemm g, const GemmPlan& plan, const Epilogue* epilogue) {
  View result = g.c;
  Dims shape = result.shape;
  shape.insert(shape.begin(), plan.splits);
  Scratch partial_sums(device, accumulator_of(result.dtype), shape);
  g.c = partial_sums.select(0, 0);
  run_passes(device, g, plan, partial_sums, nullptr);
  if (!result.is_dense()) {
    Scratch sums(device, result.dtype, result.shape);
    reduce_axis(device, Reducer::kSum, partial_sums, 0, sums);
    copy(device, sums, result);
  } else if (epilogue && plan.splits > 1 && epilogue->sweep.body.folds().empty()) {
    Dims terms = epilogue->sweep.body.shape;
    terms.insert(terms.begin(), plan.splits);
    Routine body{terms};
    body.fold(Fold::kSum, body.load({partial_sums.reshape(terms)}));
    return epilogue->apply_to_totals(device, std::move(body), 0);
  } else {
    reduce_axis(device, Reducer::kSum, partial_sums, 0, result);
  }
  apply(device, epilogue);
}

}  // namespace

void run_plan(Device& device, const Gemm& g, const GemmPlan& plan, const Epilogue* epilogue) {
  if (plan.splits == 1 &&
      (plan.split_depth >= g.depth() || g.c.dtype == accumulator_of(g.c.dtype))) {
    return run_passes(device, g, plan, g.c, epilogue);
  }
  run_split(device, g, plan, epilogue);
}

}  // namespace tfdml
