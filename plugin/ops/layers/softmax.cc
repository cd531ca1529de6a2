// Softmax and cross-entropy, along the last axis.
#include "primitives/reductions/softmax.h"
#include "ops/kernel.h"
#include "primitives/reductions/reduce.h"

namespace tfdml::ops {
namespace {

// `labels` are the formula's inputs after the logits and their normalizer.
void run_cross_entropy(Context& context, const char* formula, const View& logits,
                       std::vector<View> labels, const MapOptions& options = {}) {
  Device& device = context.device;
  View loss = context.output(0, {logits.shape[0]}), slope = context.output(1, logits.shape);
  Normalizer rows(device, logits);
  Scratch terms(device, accumulator_of(logits.dtype), logits.shape);
  labels.insert(labels.begin(), {logits, rows.peak, rows.total});
  map(device, formula, logits.dtype, labels, {terms, slope}, options);
  reduce_axis(device, Reducer::kSum, terms, 1, loss);
}

}  // namespace

void softmax(Context& context) {
  const View& input = context.input(0);
  require(input.rank() >= 1);
  View output = context.output(0, input.shape, {0});
  if (output.empty()) return;
  Dims shape{input.elements() / input.size(-1), input.size(-1)};
  tfdml::softmax(context.device, input.reshape(shape), context.op() == "LogSoftmax",
                 output.reshape(shape));
}

void cross_entropy(Context& context) {
  Dims shape = broadcast_shapes(context.shape(0), context.shape(1));
  require(shape.size() == 2);
  run_cross_entropy(context, "CrossEntropy", context.input(0).broadcast_to(shape),
                    {context.input(1)});
}

void sparse_cross_entropy(Context& context) {
  const View& logits = context.input(0);
  View labels = context.input(1);
  require(logits.rank() == 2 && labels.shape == Dims{logits.shape[0]} && logits.shape[1] > 0);
  Fault fault = context.check_indices(labels, logits.shape[1]);
  std::optional<Scratch> widened;
  if (labels.dtype != DType::kInt64) {
    labels = widened.emplace(converted(context.device, labels, DType::kInt64));
  }
  Scratch classes = iota(context.device, logits.shape[1]);
  run_cross_entropy(context, "SparseCrossEntropy", logits, {labels.unsqueeze(1), classes},
                    {{static_cast<int32_t>(logits.shape[1])}, fault});
}

}  // namespace tfdml::ops
