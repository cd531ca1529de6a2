#pragma once

#include "fusion/program/schedule.h"
#include "tf/kernel/context.h"

namespace tfdml::fusion {

// Where the values of one call lie.
class ValueMemory {
 public:
  ValueMemory(Context& context, const Schedule& schedule, const std::vector<View>& inputs);

  const View& operator[](int value);
  Sweep sweep_of(const Schedule::Pass& pass);
  // For the product's sums, should its epilogue have to run after it.
  View room_for_product(DType dtype, const Dims& shape);

 private:
  bool is_in_arena(int value) const;
  int tensor_of(int value) const;
  View locate(int value);

  Context& context_;
  const Schedule& schedule_;
  const std::vector<View>& inputs_;
  std::vector<std::optional<View>> views_;
  std::vector<Scratch> temporaries_;
  // Scalars lie together, as many sweeps of one dispatch may each have one.
  std::optional<Scratch> arena_;
  int64_t used_ = 0;
};

}  // namespace tfdml::fusion
