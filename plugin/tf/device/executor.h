#pragma once

#include <atomic>

#include "tf/abi/device_abi.h"

namespace tfdml {

// TensorFlow's memory, stream and event callbacks. A device's handle is its tfdml::Device.
// Set once a session has been seen.
inline std::atomic<bool> has_sessions = false;

abi::Executor make_executor();

}  // namespace tfdml
