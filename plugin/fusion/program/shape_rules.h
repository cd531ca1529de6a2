// The shape that a step of a program gives. Each declines what the op alone would refuse.
#pragma once

#include "fusion/program/program.h"

namespace tfdml::fusion {

// Of two operands of an elementwise step or an update.
Dims combined_shape(const Step& step, std::span<const Dims> operands);
// Of a view, or of the marked axes of a reduction.
Dims viewed_shape(const Step& step, const Dims& shape, const Dims& sizes);
std::vector<bool> reduced_axes(const Step& step, const Dims& shape, const Dims& sizes);

}  // namespace tfdml::fusion
