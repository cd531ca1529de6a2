#include "primitives/reductions/channel_sums.h"

#include <algorithm>

#include "primitives/launch.h"
#include "primitives/movement/copy.h"
#include "primitives/reductions/reduce.h"
#include "primitives/reductions/team_parameters.h"

namespace tfdml {

Scratch channel_sums(Device& device, const View& x, const View& mean, const View* weights) {
  int64_t rows = x.shape[0], channels = x.shape[1], after = x.shape[2];
  Scratch sums(device, DType::kFloat32, {2, channels});
  if (x.empty()) {
    fill(device, sums);
    return sums;
  }
  int64_t chunk_rows = std::clamp<int64_t>(narrow(x.elements()) >> 16, 32, 256);
  Scratch partial(device, DType::kFloat32, {ceil_div(rows, chunk_rows), 2, channels, after});
  ChannelSumsParameters parameters{
      channels * after, after, partial.elements() / 2, rows, chunk_rows, weights != nullptr};
  launch(device, shader({"channel_sums", name_of(x.dtype)}),
         {reads(x), reads(weights ? *weights : x), reads(mean), writes(partial)}, parameters,
         parameters.threads, 16 * x.elements());
  reduce(device, Reducer::kSum, partial, {true, false, false, true}, sums);
  return sums;
}

}  // namespace tfdml
