#include "primitives/gemm.h"

#include "primitives/copy.h"
#include "primitives/gemm_plan.h"
#include "primitives/launch.h"
#include "primitives/reduce.h"
#include "runtime/tuner.h"

namespace tfdml {
namespace {

constexpr int kMostAxes = 4;

// These mirror shaders/gemm.slang.
struct Space {
  Divisor sizes[kMostAxes - 1];

  explicit Space(const Dims& shape) {
    if (shape.size() == 1) return;
    for (size_t i = 0; i < std::size(sizes); ++i) {
      sizes[i] = i < shape.size() ? shape[shape.size() - 1 - i] : 1;
    }
  }
};

struct Operand {
  Int4 outer, inner, batch;
  uint32_t along_depth = 0, quads = 0, padding[2] = {};
};

struct Parameters {
  Space row_space, depth_space, batch_space;
  Operand a, b, c;
  Divisor column_tiles, row_tiles, slices;
  int32_t rows, columns, depth_begin, depth_end, slice_depth, slice_stride;
  uint32_t accumulate, biased;
  float floor, ceiling;
};

View axes_of(const View& view, int first, int count) {
  auto part = [&](const Dims& dims) {
    return Dims(dims.begin() + first, dims.begin() + first + count);
  };
  return {view.address, view.dtype, part(view.shape), part(view.strides)};
}

View joined(View view, const View& second, const View& third) {
  for (const View* part : {&second, &third}) {
    view.shape.insert(view.shape.end(), part->shape.begin(), part->shape.end());
    view.strides.insert(view.strides.end(), part->strides.begin(), part->strides.end());
  }
  return view;
}

// The same product, with as few axes as there can be and at least one of each kind.
Gemm collapsed(const Gemm& g) {
  int batch_rank = g.batch_rank, depth_rank = g.depth_rank();
  View batch[] = {axes_of(g.a, 0, batch_rank), axes_of(g.b, 0, batch_rank),
                  axes_of(g.c, 0, batch_rank)};
  View rows[] = {axes_of(g.a, batch_rank, g.row_rank), axes_of(g.c, batch_rank, g.row_rank)};
  View depth[] = {axes_of(g.a, batch_rank + g.row_rank, depth_rank),
                  axes_of(g.b, batch_rank, depth_rank)};
  collapse(batch);
  collapse(rows);
  collapse(depth);
  require(rows[0].rank() <= kMostAxes && depth[0].rank() <= kMostAxes);
  return {joined(batch[0], rows[0], depth[0]),
          joined(batch[1], depth[1], axes_of(g.b, g.b.rank() - 1, 1)),
          joined(batch[2], rows[1], axes_of(g.c, g.c.rank() - 1, 1)), batch[0].rank(),
          rows[0].rank()};
}

// Innermost first.
Int4 strides_of(const View& view, int first, int count) {
  Int4 strides{};
  for (int i = 0; i < count; ++i) strides[i] = narrow(view.strides[first + count - 1 - i]);
  return strides;
}

Operand operand(const View& view, int batch_rank, int outer, int outer_rank, int inner,
                int inner_rank) {
  int last_outer = outer + outer_rank - 1, last_inner = inner + inner_rank - 1;
  bool along_depth = view.shape[last_inner] > 1 && view.strides[last_inner] == 1;
  return {strides_of(view, outer, outer_rank), strides_of(view, inner, inner_rank),
          strides_of(view, 0, batch_rank), along_depth,
          reads_as_quads(view, along_depth ? last_inner : last_outer)};
}

// Writes each slice's sums to a copy of `g.c`, the copies lying one after another in `target`.
void run_passes(Device& device, const Gemm& g, const GemmPlan& plan, const View& target,
                const Epilogue& epilogue) {
  int batch_rank = g.batch_rank, depth_rank = g.depth_rank(), depth_axis = batch_rank + g.row_rank;
  int64_t row_tiles = ceil_div(g.rows(), plan.tile.height);
  int64_t column_tiles = ceil_div(g.columns(), plan.tile.width);
  Parameters parameters{
      .row_space = Space(axes_of(g.a, batch_rank, g.row_rank).shape),
      .depth_space = Space(axes_of(g.a, depth_axis, depth_rank).shape),
      .batch_space = Space(axes_of(g.a, 0, batch_rank).shape),
      .a = operand(g.a, batch_rank, batch_rank, g.row_rank, depth_axis, depth_rank),
      .b = operand(g.b, batch_rank, g.b.rank() - 1, 1, batch_rank, depth_rank),
      .c = operand(g.c, batch_rank, batch_rank, g.row_rank, g.c.rank() - 1, 1),
      .column_tiles = column_tiles,
      .row_tiles = row_tiles,
      .slices = plan.slices,
      .rows = narrow(g.rows()),
      .columns = narrow(g.columns()),
      .slice_depth = narrow(plan.slice_depth),
      .slice_stride = narrow(g.c.elements())};
  const View& bias = epilogue.bias ? *epilogue.bias : g.b;
  parameters.c.quads =
      reads_as_quads(g.c, g.c.rank() - 1) && (!epilogue.bias || reads_as_quads(bias, 0));
  parameters.floor = epilogue.floor;
  parameters.ceiling = epilogue.ceiling;

  const hal::Shader& program =
      shader({"gemm", plan.tile.name, name_of(g.a.dtype), name_of(g.c.dtype)});
  int64_t groups = g.batches() * plan.slices * row_tiles * column_tiles;
  // Writing a tile costs about as much as 32 steps of its depth.
  int64_t work = groups * plan.tile.height * plan.tile.width * (plan.slice_depth + 32);
  int64_t depth = narrow(g.depth()), pass_depth = plan.slices * plan.slice_depth;
  for (int64_t begin = 0; begin < depth; begin += pass_depth) {
    parameters.depth_begin = narrow(begin);
    parameters.depth_end = narrow(std::min(begin + pass_depth, depth));
    parameters.accumulate = begin > 0;
    parameters.biased = epilogue.bias && parameters.depth_end == depth;
    launch(device, program, {reads(g.a), reads(g.b), writes(target), reads(bias)}, parameters,
           groups, work);
  }
}

// Sums the slices of the depth apart, in float32, and then adds them up.
void run_sliced(Device& device, Gemm g, const GemmPlan& plan) {
  View result = g.c;
  Dims shape = result.shape;
  shape.insert(shape.begin(), plan.slices);
  Scratch partial_sums(device, DType::kFloat32, shape);
  g.c = partial_sums.select(0, 0);
  run_passes(device, g, plan, partial_sums, {});
  if (result.is_dense()) return reduce_axis(device, Reducer::kSum, partial_sums, 0, result);
  Scratch sums(device, result.dtype, result.shape);
  reduce_axis(device, Reducer::kSum, partial_sums, 0, sums);
  copy(device, sums, result);
}

void run(Device& device, const Gemm& g, const GemmPlan& plan, const Epilogue& epilogue) {
  if (plan.slices == 1 && (plan.slice_depth >= g.depth() || g.c.dtype == DType::kFloat32)) {
    return run_passes(device, g, plan, g.c, epilogue);
  }
  run_sliced(device, g, plan);
  epilogue.apply(device, g.c);
}

// Rows a multiple of a kilobyte apart share a few sets of a processor's cache, and evict each
// other.
bool thrashes_cache(const Device& device, const Gemm& g) {
  return device.is_software() && g.b.rank() == 3 && g.batches() == 1 && g.rows() >= 512 &&
         g.b.strides[2] == 1 && g.b.strides[1] % 256 == 0 && g.depth() >= 512;
}

void run_best_plan(Device& device, Gemm g, const Epilogue& epilogue) {
  std::optional<Scratch> spaced;
  if (thrashes_cache(device, g)) {
    spaced.emplace(device, g.b.dtype, Dims{1, g.depth(), ceil_div(g.columns(), 256) * 256 + 32});
    copy(device, g.b, spaced->slice(2, 0, g.columns()));
    g.b = spaced->slice(2, 0, g.columns());
  }
  std::vector<GemmPlan> plans = plan_gemm(device, g);
  Dims problem{g.batches(),        g.rows(),           g.depth(),          g.columns(),
               g.a.strides.back(), g.b.strides.back(), size_of(g.a.dtype), plans[0].tile.threads};
  run_tuned(device, problem, static_cast<double>(g.c.elements()) * static_cast<double>(g.depth()),
            static_cast<int>(plans.size()), [&](int way) { run(device, g, plans[way], epilogue); });
}

}  // namespace

void gemm(Device& device, const Gemm& problem, const Epilogue& epilogue) {
  if (problem.c.empty()) return;
  if (problem.depth() == 0) {
    fill(device, problem.c);
    return epilogue.apply(device, problem.c);
  }
  Gemm g = collapsed(problem);
  if (g.batch_rank <= kMostAxes) return run_best_plan(device, g, epilogue);
  for (int64_t i = 0; i < g.c.shape[0]; ++i) {
    gemm(device,
         {g.a.select(0, i), g.b.select(0, i), g.c.select(0, i), g.batch_rank - 1, g.row_rank},
         epilogue);
  }
}

}  // namespace tfdml
