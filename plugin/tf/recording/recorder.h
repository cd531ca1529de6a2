// Writes down what kernels do, in the form of format.h.
#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "tf/kernel/context.h"

namespace tfdml::recording {

inline std::atomic<bool> is_on = false;

// Unless it `keeps_values`, it notes only the range of a large tensor of floats.
void start(bool keeps_values);
// Throws if something happened that cannot be played.
std::string finish();

// The rest are for while it is on. `run` says whether the op ran on the device.
bool record_call(Context& context, const std::function<bool()>& run);
// As the kernel has locked them.
void note_variables(Device& device, std::span<const View> variables);
void record_upload(Address target, const void* values, uint64_t bytes);
void record_download(Device& device, Address source, uint64_t bytes);
void record_copy(Device& device, const View& source, const View& target);

}  // namespace tfdml::recording
