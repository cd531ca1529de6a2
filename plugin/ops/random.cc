// Stateless random numbers.
#include "primitives/random.h"

#include "ops/kernel.h"

namespace tfdml::ops {
namespace {

constexpr int64_t kPhilox = 1, kAutomatic = 3;

Distribution distribution_of(const std::string& op) {
  if (op.find("Uniform") != std::string::npos) return Distribution::kUniform;
  bool truncated = op.find("Truncated") != std::string::npos;
  return truncated ? Distribution::kTruncatedNormal : Distribution::kNormal;
}

}  // namespace

void key_and_counter(Context& context) {
  require(context.shape(0) == Dims{2});
  seed_philox(context.device, context.input(0), {context.output(0, {1}), context.output(1, {2})});
}

void stateless_random(Context& context) {
  std::optional<Scratch> seeded;
  PhiloxState state;
  if (context.input_count() == 2) {
    require(context.shape(1) == Dims{2});
    seeded.emplace(context.device, DType::kUint64, Dims{3});
    state = {seeded->slice(0, 2, 1), seeded->slice(0, 0, 2)};
    seed_philox(context.device, context.input(1), state);
  } else {
    int64_t algorithm = context.integer(3);
    require(algorithm == kPhilox || algorithm == kAutomatic);
    require(context.shape(1) == Dims{1} && context.rank(2) == 1 && context.shape(2)[0] >= 2);
    state = {context.input(1), context.input(2)};
  }
  sample(context.device, distribution_of(context.op()), state,
         context.output(0, context.vector(0)));
}

}  // namespace tfdml::ops
