#include "case.h"

#include <random>

namespace tfdml::benchmarks {

Data::Data(Device& device, const Dims& shape)
    : view(device, DType::kFloat32, shape), values(view.elements()) {
  static std::minstd_rand random;
  for (float& value : values) value = static_cast<float>(random() % 2001) / 1000 - 1;
  device.upload(view.address, values.data(), view.bytes());
}

std::vector<Case> all_cases() {
  std::vector<Case> cases = product_cases();
  for (const Case& each : streaming_cases()) cases.push_back(each);
  return cases;
}

}  // namespace tfdml::benchmarks
