#pragma once

#include <cmath>
#include <cstdint>
#include <random>

namespace tfdml {

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t bits() { return engine_(); }
  uint64_t below(uint64_t bound) { return engine_() % bound; }
  bool one_in(uint64_t count) { return below(count) == 0; }
  // From 1 to `most`, with every order of magnitude as likely as any other.
  uint64_t magnitude(double most) {
    return static_cast<uint64_t>(std::pow(most, static_cast<double>(below(10001)) / 10000));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace tfdml
