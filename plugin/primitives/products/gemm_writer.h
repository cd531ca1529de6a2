// Fills the holes of a GEMM's template, which say what becomes of its sums.
#pragma once

#include "primitives/products/gemm.h"
#include "primitives/products/gemm_parameters.h"

namespace tfdml {

struct GemmLaunch {
  const hal::Shader& form;
  const Gemm& problem;
  const GemmParameters& parameters;
  int64_t groups;
  double work;
};

// They are stored in `target`, or added to what it has.
void launch_plain(Device& device, const GemmLaunch& launch, const View& target);

// The only totals that a writer takes are sums down the columns.
bool writer_can_run(const Epilogue& epilogue, const Gemm& problem, bool writes_quads);
void launch_with_epilogue(Device& device, const GemmLaunch& launch, const Epilogue& epilogue);

}  // namespace tfdml
