// What TF_DIRECTML_DEBUG turns on: the debug layer, and Device Removed Extended Data (DRED).
#pragma once

#include "hal/d3d12/system.h"

namespace tfdml::hal::d3d12 {

// Before any device is made.
void enable_debugging();
// The debug layer would otherwise tell only a debugger.
void print_debug_messages(ID3D12Device* device);
// Of a removed device. Empty without DRED.
std::string describe_fault(ID3D12Device* device);

}  // namespace tfdml::hal::d3d12
