#include "primitives/random/random.h"

#include "primitives/launch.h"
#include "primitives/random/random_parameters.h"

namespace tfdml {

void seed_philox(Device& device, const View& seeds, const PhiloxState& state) {
  launch(device, shader({"random_seed", name_of(seeds.dtype)}),
         {reads(seeds), writes(state.key), writes(state.counter)}, 0, 1, 100);
}

void sample(Device& device, Distribution distribution, const PhiloxState& state,
            const View& output) {
  constexpr const char* kNames[] = {"uniform", "normal", "truncated_normal"};
  if (output.empty()) return;
  int64_t count = output.elements();
  launch(device, shader({"random", kNames[static_cast<int>(distribution)], name_of(output.dtype)}),
         {reads(state.key), reads(state.counter), writes(output)}, RandomParameters{count},
         ceil_div(count, output.dtype == DType::kFloat64 ? 2 : 4), count * 64);
}

void sample_integers(Device& device, IntegerRange range, const PhiloxState& state,
                     const View& output) {
  if (output.empty()) return;
  RandomIntegerParameters parameters{std::bit_cast<uint4>(range), output.elements()};
  launch(device, shader({"random_integers", bits_of(output.dtype)}),
         {reads(state.key), reads(state.counter), writes(output)}, parameters,
         ceil_div(output.bytes(), 16), output.bytes() * 32);
}

}  // namespace tfdml
