#pragma once

#include "tf/abi/device_abi.h"

namespace tfdml {

// TensorFlow's memory, stream and event callbacks. A device's handle is its tfdml::Device.
abi::Executor make_executor();

}  // namespace tfdml
