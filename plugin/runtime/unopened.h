#pragma once

#include <memory>
#include <string>

#include "runtime/device.h"

namespace tfdml {

// Stands for an adapter that could not be opened. Every use of it raises the reason.
std::unique_ptr<Device> unopened_device(int ordinal, const hal::Adapter& adapter,
                                        const std::string& reason);

}  // namespace tfdml
