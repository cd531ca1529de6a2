#include "fusion/attention/match.h"

#include <utility>

#include "fusion/attention/nodes.h"
#include "primitives/attention/attention_parameters.h"

namespace tfdml::fusion {
namespace {

constexpr size_t kLargestAttention = 128, kMostAttentionAxes = 5;
constexpr char kDepthLabel = AttentionRecipe::kDepth, kValueLabel = AttentionRecipe::kValueDepth;

// Follows everything that comes of the first product, giving each node its Term, until other
// products end it. Declines if a node has none.
class AttentionMatcher {
 public:
  AttentionMatcher(const IndexedGraph& indexed, int softmax, int root, int rank)
      : indexed_(indexed), graph_(indexed.graph), root_(root) {
    match.softmax = softmax;
    match.dtype = node(root).attributes.dtype("T");
    match.output = -1;
    require(is_shader_float(match.dtype));
    start_scores(rank);
    follow();
    require(match.output >= 0);
    if (!postponed_.empty()) {
      start_gradient();
      for (int index : std::exchange(postponed_, {})) enqueue(index);
      follow();
      require(match.gradients[0] >= 0 || match.gradients[1] >= 0);
    }
    finish();
  }

  AttentionMatch match;

 private:
  using Kind = Term::Kind;
  using Role = AttentionRecipe::Role;

  const GraphNode& node(int index) const { return graph_.nodes[index]; }
  AttentionRecipe& recipe() { return match.operands.recipe; }
  void enqueue(int index) { queue_.emplace(indexed_.positions[index], index); }
  bool can_hide(int index) const { return !node(index).is_fetched && !node(index).must_run; }

  void include(int index) {
    require(node(index).device == node(match.softmax).device && !node(index).is_pinned);
    match.region.insert(index);
    require(match.region.size() <= kLargestAttention);
  }

  void define(int index, Term term) {
    require(can_hide(index));
    include(index);
    terms_.insert_or_assign(index, std::move(term));
    for (int user : indexed_.data_users[index]) enqueue(user);
  }

  LabelledProduct label(int index, int side, const std::string& labels, const std::string& fresh) {
    require(node(index).has_dtype("T", match.dtype));
    LabelledProduct product = label_product(node(index), side, labels, fresh);
    if (index == root_) recipe().broadcastable = product.broadcastable;
    recipe().broadcastable = labels_in(recipe().broadcastable, product.broadcastable);
    most_absent_ = std::min<int64_t>(most_absent_, std::ssize(product.broadcastable));
    return product;
  }

  // What is behind any transposes, since the ops take strides.
  Labelled source_of(Labelled tensor, bool bypasses = true) {
    for (int steps = 0; steps < 4 && !node(tensor.edge.node).is_fetched; ++steps) {
      const GraphNode& transpose = node(tensor.edge.node);
      std::optional<std::string> labels = transposed_labels(graph_, transpose, tensor.labels, true);
      if (!labels) break;
      if (bypasses) transposed_.emplace(tensor.edge.node, tensor.labels);
      tensor = {transpose.inputs[0], *labels};
    }
    return tensor;
  }

  void start_scores(int rank) {
    size_t count = first_operand_rank(node(root_), rank);
    std::string first = std::string("abcdef").substr(0, count);
    std::string summed = labels_in(first, label(root_, 0, first, "ghijk").output, false);
    require(summed.size() == 1);
    std::ranges::replace(first, summed[0], kDepthLabel);
    LabelledProduct product = label(root_, 0, first, "ghijk");
    require(product.output.size() <= kMostAttentionAxes);
    query_ = source_of({node(root_).inputs[0], first});
    key_ = source_of({node(root_).inputs[1], product.other});
    match.roots = {root_};
    define(root_, {Kind::kScores, product.output});
  }

  // The product of the output's gradient and the values comes from outside, so it is looked for.
  void start_gradient() {
    for (int user : postponed_) {
      for (int i = 0; node(user).op == "Mul" && i < 2; ++i) {
        if (terms_.contains(node(user).inputs[i].node)) continue;
        for (int index : products_behind(graph_, node(user).inputs[i])) {
          if (try_incoming(index, 0) || try_incoming(index, 1)) return;
        }
      }
    }
    throw Declined();
  }

  bool try_incoming(int index, int side) {
    std::string places = std::string("012345").substr(0, value_.labels.size()), labels;
    Labelled source = source_of({node(index).inputs[side], places}, false);
    if (source.edge != value_.edge || match.region.contains(index)) return false;
    for (char place : places) labels += value_.labels[source.labels.find(place)];
    source_of({node(index).inputs[side], labels});
    LabelledProduct product = label(index, side, labels, labels_in(product_output_, labels, false));
    require(labels_in(labels, product.output, false) == std::string{kValueLabel});
    d_output_ = source_of({node(index).inputs[1 - side], product.other});
    match.roots.push_back(index);
    define(index, {Kind::kIncoming, product.output});
    return true;
  }

  void follow() {
    while (!queue_.empty()) {
      int index = queue_.extract(queue_.begin()).value().second;
      std::vector<const Term*> inputs;
      for (int i = 0; i < node(index).data_inputs(); ++i) {
        auto found = terms_.find(node(index).inputs[i].node);
        inputs.push_back(found == terms_.end() ? nullptr : &found->second);
        require(!inputs[i] || !inputs[i]->is_loose || node(index).is_one_of({"Cast", "Reshape"}));
      }
      try {
        visit(index, inputs);
      } catch (const Declined&) {
        if (d_output_) throw;
        postponed_.insert(index);  // It may be part of the gradient.
        require(postponed_.size() <= kLargestAttention);
      }
    }
  }

  void visit(int index, const std::vector<const Term*>& inputs) {
    const GraphNode& user = node(index);
    if (is_batched_product(user)) {
      require(!inputs[0] || !inputs[1]);
      return end_with(index, inputs[0] ? 0 : 1, *inputs[inputs[0] ? 0 : 1]);
    }
    if (!user.is_one_of({"Shape", "Softmax", "Transpose", "Sum", "Reshape"})) {
      return define(index,
                    apply_elementwise(graph_, user, inputs, weights_.coefficient, match.bypassed));
    }
    require(inputs[0]);
    Term term = *inputs[0];
    if (user.op == "Shape") {
      require(term.kind == Kind::kScores || term.kind == Kind::kWeights);
      shapes_.insert(index);
      return;
    }
    if (user.op == "Softmax") {
      require(index == match.softmax && term.kind == Kind::kScores);
      name_axes(term.labels);
      scores_ = std::exchange(term, {Kind::kWeights, term.labels});
    } else if (user.op == "Transpose") {
      std::optional<std::string> labels = transposed_labels(graph_, user, term.labels);
      require(labels.has_value());
      term.labels = *labels;
      most_absent_ = 0;
    } else if (user.op == "Sum") {
      sum(user, term);
    } else {
      // Only the gradient's, which restore the shape that a term has already.
      require(term.kind != Kind::kScores && term.kind != Kind::kWeights &&
              term.kind != Kind::kMean);
      if (known_integers(graph_, user.inputs[1])) {
        match.operands.add_extent(graph_, AttentionOperands::ExtentUse::kEquals,
                                  {user.inputs[1], term.labels});
      } else {
        require(shapes_.contains(user.inputs[1].node) &&
                terms_.at(node(user.inputs[1].node).inputs[0].node).labels == term.labels);
      }
      term.is_loose = false;
    }
    define(index, std::move(term));
  }

  // Gradients sum over the axes that were broadcast, of which the fused ops allow none.
  void sum(const GraphNode& user, Term& term) {
    require(d_output_ && term.kind != Kind::kScores && term.kind != Kind::kWeights);
    std::optional<Dims> axes = known_integers(graph_, user.inputs[1]);
    if (!axes || (!axes->empty() && !user.attributes.flag("keep_dims"))) {
      term.is_loose = true;
      return;
    }
    std::string summed;
    for (int64_t rank = std::ssize(term.labels); int64_t axis : *axes) {
      require(axis >= -rank && axis < rank);
      summed += term.labels[axis < 0 ? axis + rank : axis];
      if (axis != -1) most_absent_ = 0;
    }
    if (term.kind == Kind::kWeighted && summed == std::string{keys_}) {
      term.kind = Kind::kMean;
    } else {
      recipe().single += summed;
    }
  }

  void name_axes(const std::string& labels) {
    keys_ = labels.back();
    if (has_label(query_.labels, keys_)) std::swap(query_, key_);
    std::string own = labels_in(labels, key_.labels, false);
    require(!has_label(query_.labels, keys_) && !own.empty());
    queries_ = own.back();
    recipe().axes = labels_in(labels, {queries_, keys_}, false) + queries_ + keys_;
  }

  void end_with(int index, int side, const Term& term) {
    bool of_weights = term.kind == Kind::kWeights;
    require(of_weights || term.kind == Kind::kOutgoing);
    char depth = of_weights ? kValueLabel : kDepthLabel;
    LabelledProduct product = label(index, side, term.labels, {depth});
    bool by_queries = has_label(product.output, queries_);
    require(has_label(product.output, depth) && by_queries != has_label(product.output, keys_));
    Labelled other{node(index).inputs[1 - side], product.other};
    if (of_weights && by_queries) {
      require(match.output < 0 && !has_label(other.labels, queries_) &&
              product.output.size() == term.labels.size());
      value_ = source_of(other);
      weights_ = term;
      product_output_ = recipe().output = product.output;
      match.output = last_of_result(index, recipe().output, nullptr);
      return;
    }
    int which = of_weights ? 2 : by_queries ? 0 : 1;
    require(d_output_ && match.gradients[which] < 0);
    require(source_of(other) == (of_weights ? *d_output_ : by_queries ? key_ : query_));
    require(term.coefficient.matches((of_weights ? weights_ : scores_).coefficient));
    std::string& labels = *std::array{&recipe().d_query, &recipe().d_key, &recipe().d_value}[which];
    labels = product.output;
    match.gradients[which] =
        last_of_result(index, labels, std::array{&query_, &key_, &value_}[which]);
  }

  // Takes in the transposes after a product, and the Sum and Reshape that undo no broadcast.
  int last_of_result(int index, std::string& labels, const Labelled* differentiated) {
    auto only_user = [&](int of) {
      const std::vector<int>& users = indexed_.data_users[of];
      bool is_alone = users.size() == 1 && can_hide(of) && !node(users[0]).is_pinned &&
                      node(users[0]).device == node(of).device;
      return is_alone ? users[0] : of;
    };
    for (include(index); only_user(index) != index; include(index)) {
      int user = only_user(index), next = only_user(user);
      if (std::optional<std::string> moved = transposed_labels(graph_, node(user), labels)) {
        labels = *moved;
        most_absent_ = 0;
        index = user;
        continue;
      }
      if (!differentiated || node(user).op != "Sum" || node(next).op != "Reshape") break;
      const GraphNode& shape = node(node(next).inputs[1].node);
      if (shape.op != "Shape" || source_of({shape.inputs[0], labels}, false) != *differentiated)
        break;
      recipe().broadcastable.clear();
      include(user);
      index = next;
    }
    return index;
  }

  void finish();
  AttentionOperands operands_of(const Term& term) const;
  void find_shapes();

  const IndexedGraph& indexed_;
  const Graph& graph_;
  const int root_;
  std::set<std::pair<int, int>> queue_;  // By position.
  std::set<int> postponed_, shapes_;
  std::map<int, Term> terms_;
  std::map<int, std::string> transposed_;  // The labels of the transposes that are bypassed.
  Labelled query_, key_, value_;
  std::optional<Labelled> d_output_;
  Term scores_{}, weights_{};  // What the softmax takes, and what the output's product does.
  std::string product_output_;
  char queries_ = 0, keys_ = 0;
  int64_t most_absent_ = kMostAttentionAxes;
};

void AttentionMatcher::finish() {
  AttentionOperands& operands = match.operands;
  operands.add(Role::kQuery, query_, match.dtype);
  operands.add(Role::kKey, key_, match.dtype);
  operands.add(Role::kValue, value_, match.dtype);
  operands.add_those_of(graph_, scores_, keys_);
  operands.add_those_of(graph_, weights_, keys_);
  require(std::ranges::count(operands.dtypes, DType::kBool) <= kMostAttentionMasks);
  AttentionConstants& constants = recipe().constants;
  constants.scale = static_cast<float>(scores_.coefficient.scale);
  constants.divides = scores_.coefficient.divides;
  constants.bias_sign = static_cast<float>(scores_.bias_sign);
  constants.shift = static_cast<float>(scores_.shift);
  constants.bias_rounding = scores_.bias_rounding;
  constants.fill = static_cast<float>(scores_.fill);
  constants.weight_scale = static_cast<float>(weights_.coefficient.scale);
  if (transposed_.empty()) recipe().most_absent = most_absent_;

  if (d_output_) {
    match.d_output = d_output_->edge;
    recipe().d_output = d_output_->labels;
    if (match.gradients[0] < 0) recipe().d_query = query_.labels;
    if (match.gradients[1] < 0) recipe().d_key = key_.labels;
    if (match.gradients[2] < 0) recipe().d_value = value_.labels;
  }
  match.bypassed.insert(operands.bypassed.begin(), operands.bypassed.end());
  for (const auto& entry : transposed_) match.bypassed.insert(entry.first);
  find_shapes();
}

// All that has a say in a term's shape.
AttentionOperands AttentionMatcher::operands_of(const Term& term) const {
  AttentionOperands operands;
  operands.add(Role::kQuery, query_, match.dtype);
  operands.add(Role::kKey, key_, match.dtype);
  if (term.kind == Kind::kWeights) operands.add_those_of(graph_, scores_, keys_);
  operands.add_those_of(graph_, term, keys_);
  operands.recipe.output = term.labels;
  return operands;
}

void AttentionMatcher::find_shapes() {
  auto can_replace = [&](int index) {
    return node(index).op == "Shape" && !node(index).has_dtype("out_type", DType::kInt64) &&
           node(index).is_on_gpu();
  };
  for (int index : shapes_) {
    require(can_replace(index));
    match.shapes[index] = operands_of(terms_.at(node(index).inputs[0].node));
  }
  for (const auto& [transpose, labels] : transposed_) {
    for (int user : indexed_.data_users[transpose]) {
      if (!can_replace(user)) continue;
      match.shapes[user] = {};
      match.shapes[user].add(Role::kQuery, source_of({{transpose}, labels}, false), match.dtype);
      match.shapes[user].recipe.output = labels;
    }
  }
}

}  // namespace

AttentionMatch follow_attention(const IndexedGraph& indexed, int softmax, int root, int rank) {
  return AttentionMatcher(indexed, softmax, root, rank).match;
}

}  // namespace tfdml::fusion
