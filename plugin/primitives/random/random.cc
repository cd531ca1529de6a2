#include "primitives/random/random.h"

#include "primitives/cuts.h"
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
  const hal::Shader& program =
      shader({"random", kNames[static_cast<int>(distribution)], name_of(output.dtype)});
  int64_t share = output.dtype == DType::kFloat64 ? 2 : 4;
  View all = output.flat();
  in_ranges_of_rows(device, {&all, 1}, share, [&](int64_t first, int64_t count) {
    launch(device, program,
           {reads(state.key), reads(state.counter), writes(all.slice(0, first, count))},
           RandomParameters{count, first / share}, ceil_div(count, share), count * 64);
  });
}

void sample_by_rejection(Device& device, bool is_gamma, const PhiloxState& state,
                         const View& settings, const View& output) {
  if (output.empty()) return;
  int64_t count = narrow(output.elements());
  launch(device, shader({"rejection", is_gamma ? "gamma" : "poisson", name_of(output.dtype)}),
         {reads(state.key), reads(state.counter), reads(settings), writes(output)},
         RejectionParameters{settings.elements(), count / settings.elements()}, count,
         count * 2048);
}

void sample_integers(Device& device, IntegerRange range, const PhiloxState& state,
                     const View& output) {
  if (output.empty()) return;
  int64_t share = 16 / size_of(output.dtype);
  View all = output.flat();
  in_ranges_of_rows(device, {&all, 1}, share, [&](int64_t first, int64_t count) {
    launch(device, shader({"random_integers", bits_of(output.dtype)}),
           {reads(state.key), reads(state.counter), writes(all.slice(0, first, count))},
           RandomIntegerParameters{std::bit_cast<uint4>(range), count, first / share},
           ceil_div(count, share), count * 512 / share);
  });
}

}  // namespace tfdml
