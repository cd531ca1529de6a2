// The host fallback: any op that the CPU has a kernel for can be placed on the GPU.
#pragma once

#include "tf/kernel/context.h"

namespace tfdml {

// Gives the op the CPU kernel's outputs, or its error, and counts it.
void run_on_host(Context& context);
// Counts it, and warns or throws as TF_DIRECTML_FALLBACK says.
void count_fallback(Context& context);

// Mirrors the CPU's kernels, wherever the GPU has none yet.
void register_fallbacks();

}  // namespace tfdml
