#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "primitives/scratch.h"

namespace tfdml::benchmarks {

// Random floats, on the device and on the host.
struct Data {
  Data(Device& device, DType dtype, const Dims& shape);

  Scratch view;
  std::vector<float> values;
};

inline std::shared_ptr<Data> data(Device& device, DType dtype, const Dims& shape) {
  return std::make_shared<Data>(device, dtype, shape);
}

struct Workload {
  std::vector<std::shared_ptr<Data>> tensors;  // The last is the result.
  std::function<void()> run;
  std::function<double(int64_t index)> expected;  // One element of the result, from the host.
};

struct Case {
  std::string name;
  double work;  // Floating-point operations, or elements moved.
  bool is_arithmetic;
  std::function<Workload(Device&, DType)> make;
};

std::vector<Case> product_cases();
std::vector<Case> streaming_cases();
std::vector<Case> all_cases();

}  // namespace tfdml::benchmarks
