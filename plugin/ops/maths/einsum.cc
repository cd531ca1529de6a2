// Einsum. A tensor is a stride for each label, so transposes and diagonals cost nothing.
#include <map>

#include "ops/kernel.h"
#include "primitives/products/gemm.h"
#include "primitives/products/matmul.h"
#include "primitives/reductions/reduce.h"
#include "tf/kernel/kernels.h"

namespace tfdml::ops {
namespace {

// A label is a letter or, under an ellipsis, the axis's negative index there.
using Labels = std::vector<int>;

Labels operator+(Labels first, const Labels& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

constexpr std::string_view kEllipsis = "...";

int letters_in(std::string_view term) {
  bool open = term.find(kEllipsis) != term.npos;
  return static_cast<int>(term.size() - (open ? kEllipsis.size() : 0));
}

Labels labels_of(std::string_view term, int unnamed) {
  Labels labels;
  size_t ellipsis = term.find(kEllipsis);
  require(unnamed == 0 || (unnamed > 0 && ellipsis != term.npos));
  for (size_t i = 0; i < term.size(); ++i) {
    if (i == ellipsis) {
      for (int axis = -unnamed; axis < 0; ++axis) labels.push_back(axis);
      i += kEllipsis.size() - 1;
    } else {
      require(std::string_view(".,->").find(term[i]) == term.npos);
      labels.push_back(static_cast<unsigned char>(term[i]));
    }
  }
  return labels;
}

// Axes of size 1 are left out, which is all that broadcasting needs.
struct Operand {
  Address address;
  DType dtype;
  std::map<int, int64_t> strides;

  Operand(const View& view, const Labels& labels) : address(view.address), dtype(view.dtype) {
    for (int axis = 0; axis < view.rank(); ++axis) {
      if (view.shape[axis] != 1) strides[labels[axis]] += view.strides[axis];
    }
  }

  bool has(int label) const { return strides.contains(label); }
  int64_t stride(int label) const { return has(label) ? strides.at(label) : 0; }

  // Those that pass the test, in their order in memory.
  template <class Test>
  Labels labels(Test test) const {
    Labels found;
    for (const auto& entry : strides) {
      if (test(entry.first)) found.push_back(entry.first);
    }
    std::ranges::sort(found, [&](int x, int y) { return stride(x) > stride(y); });
    return found;
  }
  Labels labels() const {
    return labels([](int) { return true; });
  }
};

class Einsum {
 public:
  explicit Einsum(Context& context) : context_(context), device_(context.device) {}

  Operand input(const View& view, const Labels& labels) {
    for (int axis = 0; axis < view.rank(); ++axis) {
      int64_t size = view.shape[axis];
      int64_t& known = sizes_.try_emplace(labels[axis], size).first->second;
      require(known == size || (labels[axis] < 0 && (known == 1 || size == 1)));
      if (size != 1) known = size;
    }
    return {view, labels};
  }

  Dims shape(const Labels& labels) const {
    Dims sizes;
    for (int label : labels) {
      require(sizes_.contains(label));
      sizes.push_back(sizes_.at(label));
    }
    return sizes;
  }

  // Sums the labels that neither of the others has.
  Operand summed(const Operand& operand, const Operand& other, const Operand& result) {
    auto needed = [&](int label) { return other.has(label) || result.has(label); };
    Labels all = operand.labels(), kept = operand.labels(needed);
    if (kept == all) return operand;
    std::vector<bool> axes;
    for (int label : all) axes.push_back(!needed(label));
    Operand sums = temporary(operand.dtype, kept);
    reduce(device_, Reducer::kSum, view(operand, all), axes, view(sums, kept));
    return sums;
  }

  void assign(const Operand& from, const Operand& to) {
    copy(device_, view(from, to.labels()), view(to, to.labels()));
  }

  // Every label is in at least two of the three.
  void contract(Operand a, Operand b, const Operand& c) {
    Labels kept = c.labels();
    // Columns are what a product writes side by side.
    if (!kept.empty() && !b.has(kept.back())) std::swap(a, b);
    Groups groups{c.labels([&](int label) { return a.has(label) && b.has(label); }),
                  c.labels([&](int label) { return !b.has(label); }),
                  a.labels([&](int label) { return !c.has(label); }),
                  c.labels([&](int label) { return !a.has(label); })};
    if (groups.depth.empty())
      return map(device_, "Mul", {view(a, kept), view(b, kept)}, view(c, kept));
    if (product(shape(groups.rows + groups.columns)) < kSmallestTile) {
      return multiply_and_sum(a, b, c, groups.depth);
    }

    // Columns that cannot be one axis are more batches, if the last of them still fills tiles.
    while (!is_one_axis(b, groups.columns) || !is_one_axis(c, groups.columns)) {
      if (sizes_.at(groups.columns.back()) < kWideColumns) break;
      groups.batch.push_back(groups.columns.front());
      groups.columns.erase(groups.columns.begin());
    }
    auto fits = [&](const Operand& operand, const Labels& labels) {
      return labels.size() <= kMostGemmAxes || is_one_axis(operand, labels);
    };
    const auto& [batch, rows, depth, columns] = groups;
    if (!fits(a, rows) || !fits(a, depth)) a = packed(a, batch + rows + depth);
    if (!fits(b, depth) || !is_one_axis(b, columns)) b = packed(b, batch + depth + columns);
    if (fits(c, rows) && is_one_axis(c, columns)) return multiply(a, b, c, groups);
    Operand staged = temporary(c.dtype, batch + rows + columns);
    multiply(a, b, staged, groups);
    assign(staged, c);
  }

 private:
  static constexpr int64_t kSmallestTile = 16, kWideColumns = 64;
  static constexpr size_t kMostGemmAxes = 4;

  struct Groups {
    Labels batch, rows, depth, columns;
  };

  View view(const Operand& operand, const Labels& labels) const {
    View result{operand.address, operand.dtype, shape(labels), {}};
    for (int label : labels) result.strides.push_back(operand.stride(label));
    return result;
  }

  bool is_one_axis(const Operand& operand, const Labels& labels) const {
    View axes = view(operand, labels);
    collapse({&axes, 1});
    return axes.rank() == 1;
  }

  Operand temporary(DType dtype, const Labels& labels) {
    return {temporaries_.emplace_back(device_, dtype, shape(labels)), labels};
  }

  Operand packed(const Operand& operand, Labels order) {
    std::erase_if(order, [&](int label) { return !operand.has(label); });
    Operand result = temporary(operand.dtype, order);
    assign(operand, result);
    return result;
  }

  // For dot products and the like, which would leave nearly all of a GEMM's tile idle.
  void multiply_and_sum(const Operand& a, const Operand& b, const Operand& c, const Labels& depth) {
    Labels kept = c.labels(), all = kept + depth;
    Scratch terms(device_, accumulator_of(c.dtype), shape(all)),
        sums(device_, c.dtype, shape(kept));
    map(device_, "WideProduct", {view(a, all), view(b, all)}, terms);
    View target = view(c, kept);
    reduce_axis(device_, Reducer::kSum, terms.reshape({sums.elements(), product(shape(depth))}), 1,
                target.is_dense() ? target : sums);
    if (!target.is_dense()) copy(device_, sums, target);
  }

  // Adds a group's axes to the two views that have them, as few as there can be.
  int append(const Labels& labels, const Operand& x, View& to_x, const Operand& y, View& to_y) {
    View parts[] = {view(x, labels), view(y, labels)};
    collapse(parts);
    for (auto [part, whole] : {std::pair(&parts[0], &to_x), std::pair(&parts[1], &to_y)}) {
      whole->shape.insert(whole->shape.end(), part->shape.begin(), part->shape.end());
      whole->strides.insert(whole->strides.end(), part->strides.begin(), part->strides.end());
    }
    return parts[0].rank();
  }

  void multiply(const Operand& a, const Operand& b, const Operand& c, const Groups& groups) {
    View left = view(a, groups.batch), right = view(b, groups.batch), out = view(c, groups.batch);
    int batch_rank = out.rank(), row_rank = append(groups.rows, a, left, c, out);
    int depth_rank = append(groups.depth, a, left, b, right);
    append(groups.columns, b, right, c, out);
    const Epilogue* next = context_.epilogue;
    bool is_whole =
        next && out.address == next->result.address && out.elements() == next->result.elements();
    const Epilogue* epilogue = is_whole ? context_.take_epilogue() : nullptr;
    if (row_rank == 1 && depth_rank == 1) return matmul(device_, left, right, out, epilogue);
    gemm(device_, {left, right, out, batch_rank, row_rank}, epilogue);
  }

  Context& context_;
  Device& device_;
  std::map<int, int64_t> sizes_;
  std::vector<Scratch> temporaries_;
};

}  // namespace

void einsum(Context& context) {
  std::string_view equation = context.attributes.text("equation");
  size_t arrow = equation.find("->"), comma = equation.find(',');
  require(arrow != equation.npos && context.input_count() == (comma < arrow ? 2 : 1));
  std::vector terms{equation.substr(0, std::min(comma, arrow))};
  if (comma < arrow) terms.push_back(equation.substr(comma + 1, arrow - comma - 1));

  Einsum work(context);
  std::vector<Operand> inputs;
  int most_unnamed = 0;
  bool no_terms = false;
  for (int i = 0; i < context.input_count(); ++i) {
    int unnamed = context.rank(i) - letters_in(terms[i]);
    inputs.push_back(work.input(context.input(i), labels_of(terms[i], unnamed)));
    most_unnamed = std::max(most_unnamed, unnamed);
    no_terms |= context.input(i).empty();
  }
  Labels labels = labels_of(equation.substr(arrow + 2), most_unnamed);
  View output = context.output(0, work.shape(labels));
  Operand result(output, labels);
  // A repeated label writes only a diagonal.
  if (no_terms || product(work.shape(result.labels())) < output.elements()) {
    fill(context.device, output);
  }
  if (no_terms) return;
  if (inputs.size() == 1) return work.assign(work.summed(inputs[0], result, result), result);
  work.contract(work.summed(inputs[0], inputs[1], result),
                work.summed(inputs[1], inputs[0], result), result);
}

void summed_product(Context& context) {
  const Attributes& attributes = context.attributes;
  const Dims &a = context.shape(0), &b = context.shape(1);
  size_t rank = attributes.text("equation").find(',');
  if (a.size() == rank && b.size() == rank && std::equal(a.begin(), a.end() - 2, b.begin()) &&
      a[rank - 1 - attributes.flag("adj_x")] == b[rank - 2 + attributes.flag("adj_y")]) {
    return einsum(context);
  }
  DType dtype = context.dtype(0);
  Attributes multiplying, summing;
  multiplying.copy("T", attributes).copy("adj_x", attributes).copy("adj_y", attributes);
  summing.copy("T", attributes).set_dtype("Tidx", DType::kInt64).set_flag("keep_dims", false);
  View operands[] = {context.input(0), context.input(1)};
  Scratch products = run_part(context, attributes.text("product"), multiplying, operands, dtype);
  const Dims& axes = attributes.integers("axes");
  View terms[] = {products, View::dense(reinterpret_cast<Address>(axes.data()), DType::kInt64,
                                        {std::ssize(axes)})};
  Scratch sums = run_part(context, "Sum", summing, terms, dtype);
  copy(context.device, sums, context.output(0, sums.shape));
}

}  // namespace tfdml::ops
