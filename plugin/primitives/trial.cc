#include "primitives/trial.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "primitives/movement/copy.h"

namespace tfdml {
namespace {

// Noise repeats after this many values. A prime falls in step with no tensor's rows.
constexpr int64_t kNoisePeriod = 65521;
constexpr int64_t kComparedAtOnce = 1 << 21;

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
  float largest = 0, worst = 0;
  for (int64_t first = 0; first < got.elements(); first += kComparedAtOnce) {
    int64_t count = std::min(kComparedAtOnce, got.elements() - first);
    std::vector<float> theirs = read_floats(device, got.flat().slice(0, first, count));
    std::vector<float> ours = read_floats(device, expected.flat().slice(0, first, count));
    for (int64_t i = 0; i < count; ++i) {
      if (std::isnan(theirs[i]) != std::isnan(ours[i])) return false;
      if (std::isnan(ours[i])) continue;
      largest = std::max(largest, std::abs(ours[i]));
      worst = std::max(worst, std::abs(theirs[i] - ours[i]));
    }
  }
  return worst <= largest * tolerance;
}

}  // namespace tfdml
