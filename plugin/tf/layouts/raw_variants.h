// Sums and zeros of tensor lists and optionals, for the builds that lack the C API for them.
#pragma once

#include "tf/kernel/context.h"

namespace tfdml::layouts {

using WriteItem = void (*)(Device& device, const View& a, const View& b, const View& result);

// Null for another kind of variant, or for two that do not match. The CPU must then be asked.
Tensor add_raw_variants(Context& context, const TF_Tensor* a, const TF_Tensor* b, WriteItem add);
Tensor zero_raw_variant(Context& context, const TF_Tensor* like);

// Runs ops on the host, and throws on a mismatch.
void check_variant_layouts();

}  // namespace tfdml::layouts
