#include "primitives/trial.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "primitives/copy.h"

namespace tfdml {

Scratch noise(Device& device, DType dtype, const Dims& shape) {
  Scratch exact(device, DType::kFloat32, shape);
  std::minstd_rand random(static_cast<uint32_t>(exact.elements()));
  std::vector<float> values(exact.elements());
  for (float& value : values) value = static_cast<float>(random() % 2001) / 1000 - 1;
  device.upload(exact.address, values.data(), exact.bytes());
  return converted(device, exact, dtype);
}

std::vector<float> read_floats(Device& device, const View& view) {
  Scratch wide = converted(device, view, DType::kFloat32);
  std::vector<float> values(wide.elements());
  device.download(values.data(), wide.address, wide.bytes());
  return values;
}

bool agree(const std::vector<float>& got, const std::vector<float>& expected, float tolerance) {
  float largest = std::abs(std::ranges::max(expected, {}, [](float x) { return std::abs(x); }));
  return std::ranges::equal(
      got, expected, [&](float x, float y) { return std::abs(x - y) <= largest * tolerance; });
}

}  // namespace tfdml
