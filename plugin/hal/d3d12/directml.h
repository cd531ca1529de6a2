#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "hal/d3d12/batch.h"
#include "hal/vendor.h"

namespace tfdml::hal::d3d12 {

// As Device::load_vendor_library(). `open_batch` gives the batch that commands are to join.
std::unique_ptr<VendorLibrary> load_directml(const std::filesystem::path& folder,
                                             ID3D12Device* device,
                                             std::function<Batch&()> open_batch);

}  // namespace tfdml::hal::d3d12
