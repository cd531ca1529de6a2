// What the TensorFlow that loaded the plugin can do.
#pragma once

namespace tfdml {

// Whether another file of this library has given it a GPU already.
bool has_other_copy();
// Some builds of 2.19 to 2.21 lack the C API for variables and variants: see tf/layouts.
bool has_variable_api();
// Whether a driver that links LLVM would call TensorFlow's copy of it, and crash.
bool shares_its_llvm();

// Older versions abort when a copy to or from the device fails.
bool survives_failed_copies();
// Whether it deletes the tensors that it gives to the callbacks for variants. Its headers say that
// the callback must, which was so before 2.22.
bool deletes_variant_items();
// Older versions abort when there is no room to copy a variable for its first sparse access.
bool survives_failed_allocations();
// 2.17 fails any copy from GPU memory to GPU memory, with "stream cannot wait for itself".
bool copies_between_gpus();
// Older versions hand a plugin the inner list of a nested one, which it cannot open.
bool adds_nested_variants();
bool has_long_thread_ids();

}  // namespace tfdml
