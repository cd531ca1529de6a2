#include "primitives/indexing/sort.h"

#include <algorithm>
#include <optional>

#include "primitives/indexing/indexing_parameters.h"
#include "primitives/launch.h"
#include "primitives/movement/copy.h"

namespace tfdml {
namespace {

// Wider merges search more in all, but take fewer passes, which is what a small sort pays for.
int64_t fan_for(int64_t run, int64_t threads) {
  bool small = threads <= 1 << 15;
  return run == 1 ? (small ? 32 : 16) : (small ? 8 : 4);
}

int64_t search_work(int64_t length) { return 16 * (1 + std::bit_width<uint64_t>(length)); }

}  // namespace

Sorted sort(Device& device, const View& keys, int64_t keep) {
  require(keys.rank() == 2 && keys.is_dense() && keep >= 0 && keep <= keys.shape[1]);
  require(keys.dtype == DType::kInt32 || keys.dtype == DType::kInt64);
  int64_t lines = keys.shape[0], length = keys.shape[1], run = 1;
  auto allocate = [&](int64_t size) {
    return Sorted{{device, keys.dtype, {lines, size}}, {device, DType::kInt32, {lines, size}}};
  };
  if (lines == 0 || keep == 0) return allocate(keep);

  std::optional<Sorted> sorted;
  do {
    int64_t threads = lines * length;
    int64_t fan = std::min(fan_for(run, threads), ceil_div(length, run));
    int64_t merged_run = std::min(run * fan, keep);
    int64_t merged_length =
        length / (run * fan) * merged_run + std::min(length % (run * fan), merged_run);
    SortParameters parameters{length, run, fan, threads, merged_run, merged_length, !sorted};
    Sorted merged = allocate(merged_length);
    launch(device, shader({"sort", name_of(keys.dtype)}),
           {reads(sorted ? sorted->keys : keys), reads(sorted ? sorted->order : keys),
            writes(merged.keys), writes(merged.order)},
           parameters, threads, threads * fan * search_work(run));
    sorted = std::move(merged);
    run = merged_run;
    length = merged_length;
  } while (run < length);
  return std::move(*sorted);
}

Sorted sort(Device& device, const View& keys) {
  return sort(device, keys.flat().unsqueeze(0), keys.elements());
}

Scratch search(Device& device, const View& keys, const View& values, bool after_equals) {
  require(keys.rank() == 2 && values.rank() == 2 && keys.shape[0] == values.shape[0]);
  require(keys.is_dense() && values.is_dense() && keys.dtype == values.dtype);
  Scratch places(device, DType::kInt32, values.shape);
  if (keys.empty() || values.empty()) {
    fill(device, places);
    return places;
  }
  narrow(keys.elements());
  SearchParameters parameters{values.shape[1], values.elements(), keys.shape[1], after_equals};
  launch(device, shader({"search", name_of(keys.dtype)}),
         {reads(keys), reads(values), writes(places)}, parameters, parameters.threads,
         parameters.threads * search_work(keys.shape[1]));
  return places;
}

}  // namespace tfdml
