#pragma once

#include "hal/d3d12/system.h"
#include "hal/device.h"

namespace tfdml::hal::d3d12 {

class Buffer final : public hal::Buffer {
 public:
  Buffer(ID3D12Device* device, uint64_t bytes, MemoryKind kind);

  std::byte* mapped() const override { return mapped_; }
  ID3D12Resource* resource() const { return resource_.Get(); }
  D3D12_GPU_VIRTUAL_ADDRESS address() const { return address_; }
  MemoryKind kind() const { return kind_; }

 private:
  ComPtr<ID3D12Resource> resource_;
  D3D12_GPU_VIRTUAL_ADDRESS address_ = 0;
  std::byte* mapped_ = nullptr;
  MemoryKind kind_;
};

inline const Buffer& buffer_of(const Range& range) {
  return *static_cast<const Buffer*>(range.buffer);
}

}  // namespace tfdml::hal::d3d12
