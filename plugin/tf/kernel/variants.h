// TensorFlow lets a plugin add and zero only lists and optionals, and fails the op on any other
// variant, such as a ragged tensor. So this looks first, and takes the others to the host.
#pragma once

#include "tf/kernel/context.h"

namespace tfdml {

// In order of how little a plugin can do with it.
enum class VariantKind {
  kEmpty,   // A list or an optional that holds nothing.
  kFlat,    // One that holds plain tensors.
  kNested,  // One that holds such lists or optionals.
  kOther,
};

// The last in that order among the op's inputs.
VariantKind kind_of_variants(Context& context);

// Runs the CPU's kernel on copies of them, and counts a fallback.
void run_variants_on_host(Context& context);
// An op of the plugin's own, which that needs.
void register_variant_receiver();

}  // namespace tfdml
