// CTCLoss, whose blank is the last class, and cuDNN's CTCLossV2, whose blank is the first.
#include "primitives/sequences/ctc.h"

#include "ops/kernel.h"

namespace tfdml::ops {

void ctc_loss(Context& context) {
  const Attributes& attributes = context.attributes;
  bool is_v2 = context.op().ends_with("V2");
  // The first has a CPU kernel, which gives the errors.
  auto check = [&](bool condition, const auto&... message) {
    is_v2 ? context.check(condition, message...) : require(condition);
  };
  check(context.rank(0) == 3 && context.shape(0)[0] > 0 && context.shape(0)[1] > 0 &&
            context.shape(0)[2] > 0,
        "inputs must be [steps, batch, classes], not ", describe(context.shape(0)));
  const View& logits = context.input(0);
  int64_t steps = logits.shape[0], batch = logits.shape[1], classes = logits.shape[2];
  check(context.rank(2) == 1 && context.shape(1) == Dims{context.shape(2)[0], 2},
        "labels must be a sparse matrix");
  check(context.shape(3) == Dims{batch}, "sequence_length must have shape [", batch, "]");

  CtcProblem problem{{}, is_v2 ? 0 : classes - 1, attributes.flag("ctc_merge_repeated")};
  for (int64_t length : context.integers(3)) {
    check(length >= 0 && length <= steps, "a sequence_length is not from 0 to ", steps);
    problem.examples.push_back({{}, length});
  }
  Dims indices = context.integers(1), values = context.integers(2);
  bool collapses = attributes.flag("preprocess_collapse_repeated");
  std::pair<int64_t, int64_t> previous{0, -1};
  for (size_t i = 0; i < values.size(); ++i) {
    std::pair place{indices[2 * i], indices[2 * i + 1]};
    check(place > std::exchange(previous, place) && place.first < batch && place.second >= 0,
          "the labels' indices are out of order, or outside the batch");
    check(values[i] >= 0 && values[i] < classes && values[i] != problem.blank, "the label ",
          values[i], " is the blank, or not one of the ", classes, " classes");
    Dims& labels = problem.examples[place.first].labels;
    if (!collapses || labels.empty() || labels.back() != values[i]) labels.push_back(values[i]);
  }
  for (CtcExample& example : problem.examples) {
    require(is_v2 || !example.labels.empty());
    if (example.steps >= std::ssize(example.labels)) continue;
    check(attributes.flag("ignore_longer_outputs_than_inputs"), example.steps,
          " steps are too few for ", example.labels.size(), " labels");
    example = {};
  }
  tfdml::ctc_loss(context.device, problem, logits, context.output(0, {batch}),
                  context.output(1, logits.shape));
}

}  // namespace tfdml::ops
