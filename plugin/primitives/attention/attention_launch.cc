#include "primitives/attention/attention_launch.h"

#include <cmath>
#include <deque>

#include "primitives/attention/attention_parameters.h"
#include "primitives/launch.h"
#include "primitives/movement/copy.h"
#include "primitives/reductions/reduce.h"

namespace tfdml {
namespace {

// The other rows of one dispatch, times their depth. It bounds how long a group runs.
constexpr int64_t kLongestAttentionStretch = 4096 * 64;

uint32_t attention_element(DType dtype) {
  if (dtype == DType::kFloat32) return kAsFloat32;
  return dtype == DType::kFloat16 ? kAsFloat16 : kAsBfloat16;
}

AttentionBatch attention_batch(const View& view) {
  AttentionBatch batch;
  for (int i = 0; i < std::ssize(batch.sizes); ++i) {
    batch.sizes[i] = i < view.rank() - 2 ? view.size(-3 - i) : 1;
  }
  return batch;
}

AttentionLayout attention_layout(const View& view) {
  int rank = view.rank();
  require(rank - 2 <= int{kAttentionBatchAxes});
  AttentionLayout layout{{},
                         narrow(view.strides[rank - 2]),
                         narrow(view.strides[rank - 1]),
                         attention_element(view.dtype),
                         true};
  for (int i = 0; i < rank - 2; ++i) layout.batch[i] = narrow(view.strides[rank - 3 - i]);
  return layout;
}

Dims with_last_two(Dims shape, int64_t rows, int64_t columns) {
  shape.end()[-2] = rows;
  shape.back() = columns;
  return shape;
}

int64_t in_quads(int64_t count) { return ceil_div(count, 4) * 4; }

// Drops what a stride of zero repeats.
View without_repeats(View view) {
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.strides[axis] == 0) view.shape[axis] = 1;
  }
  return view;
}

// What the passes over one problem share.
class AttentionPasses {
 public:
  AttentionPasses(Device& device, const AttentionForm& form, const Attention& problem)
      : device_(device), form_(form) {
    const AttentionConstants& constants = problem.constants;
    View query = readable(problem.query), key = readable(problem.key);
    View value = readable(problem.value);
    batches_ = query.elements() / (query.size(-2) * query.size(-1));
    p.batch = attention_batch(query);
    p.queries = problem.queries();
    p.keys = problem.keys();
    p.depth = query.size(-1);
    p.value_depth = value.size(-1);
    p.divides = constants.divides;
    p.rounding = attention_element(constants.bias_rounding);
    p.scale = constants.scale;
    p.bias_sign = constants.bias_sign;
    p.shift = constants.shift;
    p.fill = constants.fill;
    p.weight_scale = constants.weight_scale;

    unused_ = reads(View::dense(query.address, query.dtype, {1}));
    bind(p.query, query, reads);
    bind(p.key, key, reads);
    bind(p.value, value, reads);
    std::optional<View> factor;
    if (problem.factor) factor = problem.factor->reshape({1, 1});
    for (auto [layout, view] : {std::pair(&p.bias, problem.bias), std::pair(&p.factor, factor),
                                std::pair(&p.mask, packed_masks(problem))}) {
      view ? bind(*layout, *view, reads) : bindings_.push_back(unused_);
    }
    bindings_.push_back(problem.dropout ? reads(problem.dropout->state.key) : unused_);
    bindings_.push_back(problem.dropout ? reads(problem.dropout->state.counter) : unused_);
    if (problem.dropout) set_dropout(problem.dropout->samples, constants);
    bindings_.push_back(unused_);
    shared_bindings_ = bindings_.size();
  }

  // Lets the passes skip the squares that the masks hide, where that could save anything.
  void find_finite_tiles(const Attention& problem, const View* d_output = nullptr) {
    constexpr int64_t kLongestUnskipped = 128;
    int64_t rows = std::max(problem.queries(), problem.keys()), tiles = ceil_div(rows, kMaskTile);
    if (!p.mask.is_given || rows <= kLongestUnskipped) return;
    View flags = temporary(DType::kInt32, with_last_two(problem.query.shape, tiles, 0), 1);
    d_output ? bind(p.d_output, *d_output, reads) : bindings_.push_back(unused_);
    bind(p.finite, flags, writes);
    p.slices = 1;
    p.own_tiles = tiles;
    const hal::Shader& program = shader({"attention_finite"});
    launch(device_, program, bindings_, p, flags.elements() * program.group_size,
           static_cast<double>(flags.elements() * kMaskTile * 16 * (p.depth + p.value_depth)));
    bindings_.resize(shared_bindings_);
    bindings_.back() = reads(flags);
  }

  AttentionParameters p{};

  // The next tensor, in the order of primitives/attention/attention_operands.slang.
  void bind(AttentionLayout& layout, const View& view, const Binding& binding) {
    layout = attention_layout(view);
    bindings_.push_back(binding);
  }
  void bind(AttentionLayout& layout, const View& view, Binding (*access)(const View&)) {
    bind(layout, view, access(view));
  }

  // The view, or a copy whose rows are whole quads.
  View readable(const View& view) {
    if (reads_as_quads(view, view.rank() - 1)) return view;
    View whole = temporary(view.dtype, view.shape, in_quads(view.size(-1)));
    pad(device_, view, whole, Dims(view.rank()));
    return whole;
  }

  // The result, or a stand-in that deliver() then moves there.
  View writable(const View& result, int64_t others) {
    bool is_final = others <= stretch() && without_repeats(result).shape == result.shape;
    if (is_final && reads_as_quads(result, result.rank() - 1)) return result;
    return temporary(DType::kFloat32, result.shape, in_quads(result.size(-1)));
  }

  void deliver(const View& written, const View& result) {
    if (written.address == result.address) return;
    View values = written.slice(result.rank() - 1, 0, result.size(-1));
    View target = without_repeats(result);
    if (target.shape == result.shape) return cast(device_, values, result);
    std::vector<bool> axes;
    for (int i = 0; i < result.rank(); ++i) axes.push_back(target.shape[i] != result.shape[i]);
    Scratch sums(device_, DType::kFloat32, target.shape);
    reduce(device_, Reducer::kSum, values, axes, sums);
    cast(device_, sums, target);
  }

  View temporary(DType dtype, Dims shape, int64_t columns) {
    shape.back() = columns;
    return temporaries_.emplace_back(device_, dtype, shape);
  }

  // `work` is the multiply-adds that one score takes, in one slice.
  void run(const char* pass, int64_t own, int64_t others, int64_t columns, int64_t work) {
    const hal::Shader& program = shader({"attention", pass, form_.name});
    int64_t slices = ceil_div(columns, form_.width), tiles = ceil_div(own, form_.side);
    int64_t groups = batches_ * tiles * slices;
    p.slices = slices;
    p.own_tiles = tiles;
    // The softmax, and the random numbers, cost as much as this many.
    work += p.noise.is_given ? 96 : 32;
    for (int64_t begin = 0; begin < others; begin += stretch()) {
      p.begin = begin;
      p.end = std::min(begin + stretch(), others);
      p.is_last = p.end == others;
      int64_t scores = form_.side * form_.side * ceil_div(p.end - begin, form_.side);
      launch(device_, program, bindings_, p, groups * program.group_size,
             static_cast<double>(groups) * static_cast<double>(scores * work));
    }
    bindings_.resize(shared_bindings_);
  }

 private:
  int64_t stretch() const {
    int64_t depth = std::max<int64_t>({p.depth, p.value_depth, 64});
    return ceil_div(kLongestAttentionStretch / depth, form_.side) * form_.side;
  }

  // A sample is a whole number of its dtype's steps, taken from the low bits of a random word.
  void set_dropout(View samples, const AttentionConstants& constants) {
    DType dtype = constants.noise_dtype;
    int64_t steps = 1 << (dtype == DType::kFloat32 ? 23 : dtype == DType::kFloat16 ? 10 : 7);
    for (int64_t& stride : samples.strides) stride /= p.keys;  // The shader counts in rows.
    p.noise = attention_layout(samples);
    p.noise_bits = steps - 1;
    p.noise_threshold = std::llround(std::ceil(constants.dropout_rate * static_cast<float>(steps)));
  }

  // As [batch..., tiles of queries, words]. What no mask varies along is packed once.
  std::optional<View> packed_masks(const Attention& problem) {
    if (problem.masks.empty()) return std::nullopt;
    Dims shape;
    for (const Attention::Mask& mask : problem.masks) {
      shape = broadcast_shapes(shape, without_repeats(mask.view).shape);
    }
    int64_t rows = shape.end()[-2], query_tiles = ceil_div(rows, kMaskTile);
    int64_t key_tiles = ceil_div(p.keys, kMaskTile), words = key_tiles * kMaskTileWords;
    View packed = temporary(DType::kInt32, with_last_two(shape, query_tiles, 0), words);
    AttentionMaskParameters parameters{
        attention_batch(packed), {}, key_tiles, query_tiles, rows, p.keys};
    std::vector<Binding> bindings(1 + kMostAttentionMasks, unused_);
    bindings[0] = writes(packed);
    for (size_t i = 0; i < problem.masks.size(); ++i) {
      parameters.masks[i] = attention_layout(problem.masks[i].view);
      parameters.masks[i].element = problem.masks[i].use;
      bindings[1 + i] = reads(problem.masks[i].view);
    }
    int64_t blocks = packed.elements() / kMaskTileWords * (kMaskTileWords - 1);
    launch(device_, shader({"attention_masks"}), bindings, parameters, blocks,
           static_cast<double>(blocks * 64 * std::ssize(problem.masks)));
    return packed.broadcast_to(
        with_last_two(problem.query.shape, ceil_div(p.queries, kMaskTile), words));
  }

  Device& device_;
  const AttentionForm& form_;
  int64_t batches_;
  Binding unused_;  // Something must be bound even where a shader will not look.
  std::vector<Binding> bindings_;
  size_t shared_bindings_;
  std::deque<Scratch> temporaries_;
};

}  // namespace

void run_forward(Device& device, const AttentionForm& form, const Attention& problem,
                 const View& output, const View& statistics) {
  AttentionPasses passes(device, form, problem);
  AttentionParameters& p = passes.p;
  passes.find_finite_tiles(problem);
  View target = passes.writable(output, p.keys);
  // Each slice keeps a copy of the statistics, which follow one another.
  int64_t slices = ceil_div(p.value_depth, form.width);
  Dims shape = statistics.shape;
  shape.insert(shape.begin(), slices);
  View copies = slices == 1 ? statistics.unsqueeze(0) : passes.temporary(DType::kFloat32, shape, 4);
  passes.bind(p.statistics, copies.select(0, 0), writes(copies));
  p.statistics.column = narrow(statistics.elements());
  passes.bind(p.target, target, writes);
  passes.run("forward", p.queries, p.keys, p.value_depth, p.depth + form.width);
  passes.deliver(target, output);
  if (slices > 1) copy(device, copies.select(0, 0), statistics);
}

void run_backward(Device& device, const AttentionForm& form, const Attention& problem,
                  const View& output, const View& statistics, const View& d_output,
                  const AttentionGradients& gradients) {
  AttentionPasses passes(device, form, problem);
  AttentionParameters& p = passes.p;
  View d_rows = passes.readable(d_output);
  passes.find_finite_tiles(problem, &d_rows);
  View summary = passes.temporary(DType::kFloat32, statistics.shape, 4);
  auto bind_all_but_the_last = [&](const View& target, Binding (*summary_access)(const View&)) {
    passes.bind(p.statistics, statistics, reads);
    passes.bind(p.target, target, writes);
    passes.bind(p.d_output, d_rows, reads);
    passes.bind(p.summary, summary, summary_access);
  };
  int64_t dots = p.depth + p.value_depth;

  View d_query = passes.writable(gradients.query, p.keys);
  bind_all_but_the_last(d_query, writes);
  passes.bind(p.other, passes.readable(output), reads);
  passes.run("queries", p.queries, p.keys, p.depth, dots + form.width);
  passes.deliver(d_query, gradients.query);

  View d_key = passes.writable(gradients.key, p.queries);
  View d_value = passes.writable(gradients.value, p.queries);
  bind_all_but_the_last(d_key, reads);
  passes.bind(p.other, d_value, writes);
  passes.run("keys", p.keys, p.queries, std::max<int64_t>(p.depth, p.value_depth),
             dots + 2 * form.width);
  passes.deliver(d_key, gradients.key);
  passes.deliver(d_value, gradients.value);
}

}  // namespace tfdml
