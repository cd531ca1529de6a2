// The ops that fusion/attention/rewrite.cc puts in a graph.
#include "primitives/attention/attention.h"

#include <map>
#include <memory>

#include "ops/kernel.h"
#include "ops/layers/attention_recipe.h"
#include "tf/kernel/random_stream.h"

namespace tfdml::ops {
namespace {

using Role = AttentionRecipe::Role;
using ExtentUse = AttentionRecipe::Extent::Use;

// Stands for the leading axes that only the output's gradient has, as in a Jacobian.
constexpr char kStacked = '*';

const AttentionRecipe& recipe_of(Context& context) {
  return *context.node.state([&] {
    return std::make_shared<AttentionRecipe>(
        AttentionRecipe::decode(context.attributes.text("recipe")));
  });
}

std::vector<Dims> extents_of(Context& context, const AttentionRecipe& recipe) {
  std::vector<Dims> extents;
  int next = static_cast<int>(recipe.inputs.size());
  for (const AttentionRecipe::Extent& extent : recipe.extents) {
    extents.push_back(extent.sizes ? *extent.sizes : context.integers(next++));
  }
  return extents;
}

// The sizes of a recipe's labels, for the tensors of one call. Declines what is not attention.
class LabelledAttention {
 public:
  explicit LabelledAttention(Context& context) : recipe(recipe_of(context)), context_(context) {
    absent_ = std::ssize(recipe.inputs[0].labels) - context.rank(0);
    require(absent_ >= 0 && absent_ <= recipe.most_absent);
    for (int index : {0, 1, 2}) {
      const std::string& labels = recipe.inputs[index].labels;
      require(context.rank(index) == std::ssize(labels) - absent_ && !context.given(index).empty());
      for (int axis = 0; axis < context.rank(index); ++axis) {
        char label = labels[absent_ + axis];
        int64_t size = context.shape(index)[axis];
        int64_t& known = sizes_.try_emplace(label, size).first->second;
        // The values must not enlarge the scores.
        if (known == 1 && index < 2 && can_broadcast(label)) known = size;
        require(known == size || (size == 1 && can_broadcast(label)));
      }
    }
    for (char label : recipe.single) require(size(label) == 1);
    batch_ = recipe.axes.substr(0, recipe.axes.size() - 2);
  }

  const AttentionRecipe& recipe;

  char queries() const { return recipe.axes.end()[-2]; }
  char keys() const { return recipe.axes.back(); }

  Dims shape(const std::string& labels) const {
    Dims sizes = stacked_;
    for (char label : labels.substr(absent_)) sizes.push_back(size(label));
    return sizes;
  }

  // A tensor as [batch..., rows, columns].
  View arranged(const View& tensor, const std::string& labels, char rows, char columns) const {
    std::string order = batch_ + rows + columns;
    View result{tensor.address, tensor.dtype, {}, Dims(order.size())};
    for (char label : order) result.shape.push_back(size(label));
    for (int axis = 1; axis <= tensor.rank(); ++axis) {
      if (tensor.size(-axis) == 1) continue;
      size_t place = order.find(labels.end()[-axis]);
      require(place != order.npos && tensor.size(-axis) == result.shape[place]);
      result.strides[place] = tensor.strides.end()[-axis];
    }
    return result;
  }

  Attention problem() const {
    auto input = [&](int index, char rows, char columns) {
      const View& tensor = context_.given(index);
      const std::string& labels = recipe.inputs[index].labels;
      require(tensor.rank() <= std::ssize(labels) - absent_);
      return arranged(tensor, labels, rows, columns);
    };
    Attention result{input(0, queries(), recipe.kDepth), input(1, keys(), recipe.kDepth),
                     input(2, keys(), recipe.kValueDepth), recipe.constants};
    for (int index = 3; index < std::ssize(recipe.inputs); ++index) {
      const View& tensor = context_.given(index);
      Role role = recipe.inputs[index].role;
      if (role == Role::kNoiseKey) {
        const View& counter = context_.given(++index);
        require(tensor.shape == Dims{1} && counter.rank() == 1 && counter.shape[0] >= 2);
        result.dropout = {{tensor, counter}, samples()};
        continue;
      }
      View spread = input(index, queries(), keys());
      if (role == Role::kMask) result.masks.push_back({spread, recipe.inputs[index].mask_use});
      if (role == Role::kBias) result.bias = spread;
      if (role == Role::kFactor) {
        require(tensor.elements() == 1);
        result.factor = tensor;
      }
    }
    return result;
  }

  // Takes in what the output's gradient has beyond the output, and gives it as the problem's own.
  View widen_to(const View& gradient) {
    const std::string& labels = recipe.d_output;
    int extra = std::max<int>(gradient.rank() - (std::ssize(labels) - absent_), 0);
    forward_sizes_ = sizes_;
    for (int axis = 1; axis <= gradient.rank() - extra; ++axis) {
      char label = labels.end()[-axis];
      if (size(label) == 1 && can_broadcast(label)) sizes_[label] = gradient.size(-axis);
    }
    stacked_.assign(gradient.shape.begin(), gradient.shape.begin() + extra);
    sizes_[kStacked] = product(stacked_);
    batch_ = kStacked + batch_;
    return gradient_arranged(gradient, labels, queries(), recipe.kValueDepth);
  }

  // The same as arranged(), for a dense tensor that may have those leading axes.
  View gradient_arranged(const View& tensor, const std::string& labels, char rows,
                         char columns) const {
    Dims sizes(tensor.shape.begin() + std::ssize(stacked_), tensor.shape.end());
    sizes.insert(sizes.begin(), labels.size() - sizes.size(), 1);
    sizes.insert(sizes.begin(), size(kStacked));
    return arranged(tensor.reshape(sizes), kStacked + labels, rows, columns);
  }

 private:
  bool can_broadcast(char label) const {
    return recipe.broadcastable.find(label) != std::string::npos;
  }
  int64_t size(char label) const { return sizes_.contains(label) ? sizes_.at(label) : 1; }

  View samples() const {
    const std::map<char, int64_t>& sizes = forward_sizes_.empty() ? sizes_ : forward_sizes_;
    Dims drawn;
    for (char label : recipe.noise.substr(absent_)) drawn.push_back(sizes.at(label));
    return arranged(View::dense(0, DType::kFloat32, drawn), recipe.noise, queries(), keys());
  }

  Context& context_;
  int64_t absent_;
  std::map<char, int64_t> sizes_, forward_sizes_;
  std::string batch_;
  Dims stacked_;
};

bool can_fuse_attention(Context& context) {
  try {
    LabelledAttention labelled(context);
    const AttentionRecipe& recipe = labelled.recipe;
    for (int index = std::ssize(recipe.inputs); index < context.input_count(); ++index) {
      require(context.rank(index) == 1);
    }
    for (size_t next = 0; const Dims& sizes : extents_of(context, recipe)) {
      const AttentionRecipe::Extent& extent = recipe.extents[next++];
      Dims whole = labelled.shape(extent.labels);
      require((extent.use == ExtentUse::kBroadcasts ? broadcast_shapes(sizes, whole) : sizes) ==
              whole);
    }
    return labelled.problem().is_worth_fusing();
  } catch (const Declined&) {
    return false;
  }
}

}  // namespace

void attention_fits(Context& context) {
  bool fits = can_fuse_attention(context);
  int32_t token = 0;
  context.output_values(0, {}, &fits);
  context.output_values(1, {}, &token);
}

// Shapes that do not go together give any result: the unfused graph then runs, and raises.
void attention_shape(Context& context) {
  const AttentionRecipe& recipe = recipe_of(context);
  std::map<int, int32_t> sizes;  // An axis before the first label goes by its negative place.
  int64_t most_extra = INT32_MIN;
  auto take = [&](const Dims& shape, const std::string& labels) {
    int64_t extra = std::ssize(shape) - std::ssize(labels);
    most_extra = std::max(most_extra, extra);
    for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
      int label = static_cast<int>(axis < extra ? axis - extra : labels[axis - extra]);
      int32_t& known = sizes.try_emplace(label, 1).first->second;
      if (known == 1) known = static_cast<int32_t>(std::max<int64_t>(shape[axis], 0));
    }
  };
  for (int i = 0; i < std::ssize(recipe.inputs); ++i)
    take(context.shape(i), recipe.inputs[i].labels);
  for (size_t next = 0; const Dims& shape : extents_of(context, recipe)) {
    take(shape, recipe.extents[next++].labels);
  }
  std::vector<int32_t> result;
  for (int64_t place = -most_extra; place < std::ssize(recipe.output); ++place) {
    int label = static_cast<int>(place < 0 ? place : recipe.output[place]);
    result.push_back(sizes.try_emplace(label, 1).first->second);
  }
  context.output_values(0, {std::ssize(result)}, result.data());
}

void attention(Context& context) {
  LabelledAttention labelled(context);
  const AttentionRecipe& recipe = labelled.recipe;
  Attention problem = labelled.problem();
  View output = context.output(0, labelled.shape(recipe.output));
  attend(context.device, problem,
         labelled.arranged(output, recipe.output, labelled.queries(), recipe.kValueDepth),
         context.output(1, problem.statistics_shape()));
}

void attention_gradient(Context& context) {
  LabelledAttention labelled(context);
  const AttentionRecipe& recipe = labelled.recipe;
  int first = static_cast<int>(recipe.inputs.size());
  View d_output;
  try {
    d_output = labelled.widen_to(context.input(first + 2));
  } catch (const Declined&) {
    context.check(false, "a gradient of shape ", describe(context.shape(first + 2)),
                  " does not go with an output of shape ", describe(context.shape(first)));
  }
  std::vector<View> results;
  for (const std::string& labels : {recipe.d_query, recipe.d_key, recipe.d_value}) {
    results.push_back(context.output(static_cast<int>(results.size()), labelled.shape(labels)));
  }
  if (d_output.empty()) {
    for (const View& result : results) fill(context.device, result);
    return;
  }
  char queries = labelled.queries(), keys = labelled.keys();
  Attention problem = labelled.problem();
  attend_backward(
      context.device, problem,
      labelled.arranged(context.input(first), recipe.output, queries, recipe.kValueDepth),
      context.input(first + 1).broadcast_to(problem.statistics_shape()), d_output,
      {labelled.gradient_arranged(results[0], recipe.d_query, queries, recipe.kDepth),
       labelled.gradient_arranged(results[1], recipe.d_key, keys, recipe.kDepth),
       labelled.gradient_arranged(results[2], recipe.d_value, keys, recipe.kValueDepth)});
}

// The key and counter with which a stateless op draws what this node's stateful one would have.
void attention_random_state(Context& context) {
  int64_t count = 0;
  try {
    count = product(context.vector(0));
  } catch (const Declined&) {  // The stateless op raises.
  }
  PhiloxWords words{};
  try {
    words = reserve_samples(context.node, count);
  } catch (const Declined&) {
    throw Error(ErrorCode::kInvalidArgument,
                "When determinism is enabled, random ops must have a seed specified.");
  }
  const int32_t philox = 1;
  context.output_values(0, {1}, &words.key);
  context.output_values(1, {2}, words.counter);
  context.output_values(2, {}, &philox);
}

}  // namespace tfdml::ops
