#include "primitives/trial.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "primitives/elementwise/map.h"
#include "primitives/movement/copy.h"
#include "primitives/reductions/reduce.h"

namespace tfdml {
namespace {

// Noise repeats after this many values. A prime falls in step with no tensor's rows.
constexpr int64_t kNoisePeriod = 65521;

}  // namespace

Scratch noise(Device& device, DType dtype, const Dims& shape, float lowest, float highest) {
  Scratch result(device, dtype, shape);
  int64_t count = result.elements(), period = std::min(count, kNoisePeriod);
  std::minstd_rand random(static_cast<uint32_t>(count));
  std::vector<float> values(period);
  for (float& value : values) {
    value = std::lerp(lowest, highest, static_cast<float>(random() % 2001) / 2000);
  }
  Scratch exact(device, DType::kFloat32, {period});
  device.memory.upload(exact.address, values.data(), exact.bytes());
  Scratch block = converted(device, exact, dtype);
  int64_t blocks = count / period, rest = count % period;
  copy(device, block, result.flat().slice(0, 0, count - rest).reshape({blocks, period}));
  if (rest > 0) copy(device, block.slice(0, 0, rest), result.flat().slice(0, count - rest, rest));
  return result;
}

std::vector<float> read_floats(Device& device, const View& view) {
  Scratch wide = converted(device, view, DType::kFloat32);
  std::vector<float> values(wide.elements());
  device.memory.download(values.data(), wide.address, wide.bytes());
  return values;
}

bool agree(Device& device, const View& got, const View& expected, float tolerance) {
  Scratch measures(device, DType::kFloat32, {2, got.elements()}),
      peaks(device, measures.dtype, {2});
  map(device, "Disagreement", got.dtype, {got.flat(), expected.flat()},
      {measures.select(0, 0), measures.select(0, 1)});
  reduce_axis(device, Reducer::kMax, measures, 1, peaks);
  float worst_and_largest[2];
  device.memory.download(worst_and_largest, peaks.address, peaks.bytes());
  return worst_and_largest[0] <= worst_and_largest[1] * tolerance;
}

}  // namespace tfdml
