// The cases that are bound by arithmetic.
#include <cmath>

#include "base/error.h"
#include "case.h"
#include "primitives/convolution/convolution.h"
#include "primitives/products/matmul.h"

namespace tfdml::benchmarks {
namespace {

Case product(const std::string& name, int64_t m, int64_t k, int64_t n, char flipped = 0) {
  auto make = [=](Device& device, DType dtype) {
    auto a = data(device, dtype, {m, k}), b = data(device, dtype, {k, n}),
         c = data(device, dtype, {m, n});
    View left = flipped == 'a' ? a->view.reshape({k, m}).permute({1, 0}) : a->view;
    View right = flipped == 'b' ? b->view.reshape({n, k}).permute({1, 0}) : b->view;
    auto expected = [=](int64_t index) {
      double sum = 0;
      for (int64_t i = 0; i < k; ++i) {
        sum += a->values[index / n * left.strides[0] + i * left.strides[1]] *
               b->values[i * right.strides[0] + index % n * right.strides[1]];
      }
      return sum;
    };
    return Workload{{a, b, c}, [=, &device] { matmul(device, left, right, c->view); }, expected};
  };
  return {"matmul/" + name, 2.0 * static_cast<double>(m * k * n), true, make};
}

// Of stride 1, padded to keep its size. `result` is 0 for the input, 1 the filter, 2 the output.
Case convolution(int result, int64_t side, int64_t size, int64_t inputs, int64_t outputs) {
  auto make = [=](Device& device, DType dtype) {
    std::array parts{data(device, dtype, {1, 1, side, side, inputs}),
                     data(device, dtype, {1, size, size, inputs, outputs}),
                     data(device, dtype, {1, 1, side, side, outputs})};
    Convolution problem{{.size = {1, size, size}, .padding = {0, size / 2, size / 2}},
                        parts[0]->view,
                        parts[1]->view,
                        parts[2]->view};
    auto run = [=, &device] {
      if (result == 0) convolve_input_gradient(device, problem);
      if (result == 1) convolve_filter_gradient(device, problem);
      if (result == 2) convolve(device, problem);
    };
    // Sums every term of the convolution that has this element in it, less that factor.
    auto expected = [=](int64_t index) {
      int64_t in = result == 0 ? index % inputs : index / outputs % inputs, out = index % outputs;
      int64_t channels = result == 0 ? outputs : result == 2 ? inputs : 1;
      double sum = 0;
      for (int64_t pixel = 0; pixel < side * side; ++pixel) {
        for (int64_t tap = 0; tap < size * size; ++tap) {
          int64_t y = pixel / side + tap / size - size / 2,
                  x = pixel % side + tap % size - size / 2;
          if (std::min(x, y) < 0 || std::max(x, y) >= side) continue;
          for (int64_t channel = 0; channel < channels; ++channel) {
            int64_t i = result == 2 ? channel : in, o = result == 0 ? channel : out;
            int64_t at[] = {(y * side + x) * inputs + i, (tap * inputs + i) * outputs + o,
                            pixel * outputs + o};
            if (at[result] != index) break;
            int first = (result + 1) % 3, second = (result + 2) % 3;
            sum += parts[first]->values[at[first]] * parts[second]->values[at[second]];
          }
        }
      }
      return sum;
    };
    return Workload{
        {parts[(result + 1) % 3], parts[(result + 2) % 3], parts[result]}, run, expected};
  };
  constexpr const char* kNames[] = {"conv-input-gradient/", "conv-filter-gradient/", "conv/"};
  return {concat(kNames[result], size, 'x', size, '-', side, '-', inputs, '-', outputs),
          2.0 * static_cast<double>(side * side * size * size * inputs * outputs), true, make};
}

}  // namespace

std::vector<Case> product_cases() {
  std::vector cases{product("1024", 1024, 1024, 1024),
                    product("odd", 1001, 999, 1003),
                    product("skinny", 8, 2048, 2048),
                    product("deep", 64, 32768, 64),
                    product("transposed-a", 1024, 1024, 1024, 'a'),
                    product("transposed-b", 1024, 1024, 1024, 'b'),
                    product("4096", 4096, 4096, 4096)};
  for (int result : {2, 0, 1}) {
    cases.insert(cases.end(),
                 {convolution(result, 56, 3, 64, 64), convolution(result, 56, 1, 64, 256),
                  convolution(result, 14, 1, 1024, 256), convolution(result, 7, 3, 512, 512)});
  }
  return cases;
}

}  // namespace tfdml::benchmarks
