// Starts the shaders of a GEMM that has been planned.
#pragma once

#include "primitives/products/gemm_plan.h"

namespace tfdml {

// The batch, the rows and the depth each have from one to four axes.
void run_plan(Device& device, const Gemm& problem, const GemmPlan& plan,
              const Epilogue* epilogue = nullptr);

}  // namespace tfdml
