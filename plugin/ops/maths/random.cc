// Random numbers. The ops differ in where their key and counter come from.
#include "primitives/random/random.h"

#include "ops/kernel.h"
#include "primitives/indexing/sort.h"
#include "primitives/reductions/reduce.h"
#include "primitives/reductions/scan.h"
#include "tf/kernel/random_stream.h"
#include "tf/kernel/variables.h"

namespace tfdml::ops {
namespace {

constexpr int32_t kPhilox = 1, kAutomatic = 3;

void require_philox(Context& context, int index) {
  int64_t algorithm = context.integer(index);
  require(algorithm == kPhilox || algorithm == kAutomatic);
}

bool is_named(Context& context, const char* part) {
  return context.op().find(part) != std::string::npos;
}

// The bounds, where there are any, are the last two inputs.
IntegerRange range_of(Context& context) {
  if (!is_named(context, "UniformInt")) return {};
  int64_t low = context.integer(context.input_count() - 2);
  int64_t high = context.integer(context.input_count() - 1);
  require(low < high || product(context.vector(0)) == 0);
  return {static_cast<uint64_t>(low), static_cast<uint64_t>(high) - static_cast<uint64_t>(low)};
}

void draw(Context& context, const PhiloxState& state) {
  IntegerRange range = range_of(context);
  View output = context.output(0, context.vector(0));
  if (is_named(context, "Int")) return sample_integers(context.device, range, state, output);
  Distribution distribution = is_named(context, "Uniform")     ? Distribution::kUniform
                              : is_named(context, "Truncated") ? Distribution::kTruncatedNormal
                                                               : Distribution::kNormal;
  sample(context.device, distribution, state, output);
}

PhiloxState state_in(const View& words) { return {words.slice(0, 2, 1), words.slice(0, 0, 2)}; }

}  // namespace

void random_algorithm(Context& context) {
  context.output_values(context.output_count() - 1, {}, &kPhilox);
}

void key_and_counter(Context& context) {
  require(context.shape(0) == Dims{2});
  seed_philox(context.device, context.input(0), {context.output(0, {1}), context.output(1, {2})});
  if (context.output_count() == 3) random_algorithm(context);
}

void random_from_seed(Context& context) {
  require(context.shape(1) == Dims{2});
  Scratch words(context.device, DType::kUint64, {3});
  seed_philox(context.device, context.input(1), state_in(words));
  draw(context, state_in(words));
}

void random_from_counter(Context& context) {
  require_philox(context, 3);
  require(context.shape(1) == Dims{1} && context.rank(2) == 1 && context.shape(2)[0] >= 2);
  draw(context, {context.input(1), context.input(2)});
}

void random_from_stream(Context& context) {
  // A call that fails or declines leaves the stream where it was.
  range_of(context);
  require(context.output_dtype(0) != DType::kFloat64 || context.device.features().float64);
  Scratch words(context.device, DType::kUint64, {3});
  reserve_samples(context, product(context.vector(0)), words);
  draw(context, state_in(words));
}

// Each sample is a point in the running total of the classes' weights. A small batch gets the CPU's
// samples. For a large one those depend on how the CPU's threads share the rows.
void draw_classes(Context& context) {
  Device& device = context.device;
  const View& logits = context.input(0);
  int64_t count = context.integer(1);
  bool is_stateless = context.input_count() == 3;
  require(logits.rank() == 2 && logits.shape[1] > 0 && count >= 0);
  require(!is_stateless || context.shape(2) == Dims{2});
  require(logits.dtype != DType::kFloat64 || device.features().float64);
  int64_t rows = logits.shape[0], classes = logits.shape[1];
  View output = context.output(0, {rows, count});
  if (output.empty()) return;
  Scratch words(device, DType::kUint64, {3}), bits(device, DType::kUint32, {rows, count, 2});
  if (is_stateless) {
    seed_philox(device, context.input(2), state_in(words));
  } else {
    reserve_samples(context, rows * ceil_div(count, 4) * 8, words);
  }
  sample_integers(device, {}, state_in(words), bits);

  DType wide = accumulator_of(logits.dtype);
  Scratch finite(device, wide, logits.shape), peaks(device, wide, {rows, 1});
  Scratch totals(device, DType::kFloat32, logits.shape),
      points(device, DType::kInt32, output.shape);
  map(device, "FiniteLogit", {logits}, finite);
  reduce_axis(device, Reducer::kMax, finite, 1, peaks);
  map(device, "ClassWeight", {finite, peaks}, totals);
  scan(device, Scanner::kSum, totals, 1, totals);
  map(device, "PointInTotal",
      {totals.slice(1, classes - 1, 1), bits.select(2, 0), bits.select(2, 1)}, points);
  // Floats that are not negative have the order of their bits.
  tfdml::cast(device, search(device, totals.as(DType::kInt32), points, true), output);
}

// The stateful ops are given the shape of the samples for each setting, and the others that of all.
void draw_by_rejection(Context& context) {
  Device& device = context.device;
  bool is_stateless = is_named(context, "Stateless"), has_counter = context.input_count() == 5;
  View settings = context.input(context.input_count() - 1);
  Dims shape = context.vector(0);
  if (!is_stateless) shape.insert(shape.end(), settings.shape.begin(), settings.shape.end());
  require(std::ssize(shape) >= settings.rank() && !settings.empty() &&
          std::equal(settings.shape.rbegin(), settings.shape.rend(), shape.rbegin()));
  // A large rate's probabilities cancel to nothing in float32.
  bool is_gamma = is_named(context, "Gamma");
  DType wide = is_gamma && settings.dtype != DType::kFloat64 ? DType::kFloat32 : DType::kFloat64;
  require(device.features().float64 ||
          (wide != DType::kFloat64 && context.output_dtype(0) != DType::kFloat64));
  Scratch words(device, DType::kUint64, {3});
  PhiloxState state = state_in(words);
  if (has_counter) {
    require_philox(context, 3);
    require(context.shape(1) == Dims{1} && context.rank(2) == 1 && context.shape(2)[0] >= 2);
    state = {context.input(1), context.input(2)};
  } else if (is_stateless) {
    require(context.shape(1) == Dims{2});
    seed_philox(device, context.input(1), state);
  } else {
    reserve_samples(context, product(shape), words);
  }
  View output = context.output(0, shape);
  std::optional<Scratch> widened, samples;
  if (settings.dtype != wide) settings = widened.emplace(converted(device, settings, wide));
  if (output.dtype != wide) samples.emplace(device, wide, shape);
  sample_by_rejection(device, is_gamma, state, settings, samples ? *samples : output);
  if (samples) tfdml::cast(device, *samples, output);
}

// Advances a tf.random.Generator, and may return the state that it had.
void skip_random(Context& context) {
  require(context.integer(1) == kPhilox);
  Element samples = context.element(2);
  require(samples[1] >> 31 == 0);  // The CPU loses a carry for a step backwards.
  Variables variables(context, 1, VariableUse::kWhole);
  const View& state = variables[0];
  require(state.dtype == DType::kInt64 && state.rank() == 1 && state.shape[0] >= 3);
  if (context.output_count()) copy(context.device, state.slice(0, 0, 3), context.output(0, {3}));
  std::vector<View> counter{state.select(0, 0), state.select(0, 1)};
  map(context.device, "SkipSamples", DType::kInt64, counter, counter,
      {{static_cast<int32_t>(samples[0]), static_cast<int32_t>(samples[1])}});
}

}  // namespace tfdml::ops
