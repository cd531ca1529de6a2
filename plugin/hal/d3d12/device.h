#pragma once

#include <memory>

#include "hal/d3d12/system.h"
#include "hal/device.h"

namespace tfdml::hal::d3d12 {

std::unique_ptr<Device> make_device(const Adapter& adapter, ComPtr<IDXGIAdapter3> dxgi_adapter,
                                    ComPtr<ID3D12Device> device, bool debug);

}  // namespace tfdml::hal::d3d12
