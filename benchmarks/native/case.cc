#include "case.h"

#include <random>

#include "primitives/movement/copy.h"

namespace tfdml::benchmarks {

Data::Data(Device& device, DType dtype, const Dims& shape)
    : view(device, dtype, shape), values(view.elements()) {
  static std::minstd_rand random;
  // Even bfloat16 holds these exactly.
  for (float& value : values) value = static_cast<float>(random() % 257) / 128 - 1;
  Scratch exact(device, DType::kFloat32, shape);
  device.memory.upload(exact.address, values.data(), exact.bytes());
  cast(device, exact, view);
}

std::vector<Case> all_cases() {
  std::vector<Case> cases = product_cases();
  for (const Case& each : streaming_cases()) cases.push_back(each);
  return cases;
}

}  // namespace tfdml::benchmarks
