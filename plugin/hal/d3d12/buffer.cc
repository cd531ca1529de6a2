#include "hal/d3d12/buffer.h"

namespace tfdml::hal::d3d12 {

Buffer::Buffer(ID3D12Device* device, uint64_t bytes, MemoryKind kind) : kind_(kind) {
  D3D12_RESOURCE_DESC description = {};
  description.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER;
  description.Width = (bytes + 3) / 4 * 4;  // Shaders read and write whole words.
  description.Height = description.DepthOrArraySize = description.MipLevels = 1;
  description.SampleDesc.Count = 1;
  description.Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR;

  // Upload and readback buffers must start in these states, and may never leave them.
  D3D12_HEAP_PROPERTIES heap = {};
  D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_COMMON;
  switch (kind) {
    case MemoryKind::kDevice:
      heap.Type = D3D12_HEAP_TYPE_DEFAULT;
      description.Flags = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS;
      break;
    case MemoryKind::kUpload:
      heap.Type = D3D12_HEAP_TYPE_UPLOAD;
      state = D3D12_RESOURCE_STATE_GENERIC_READ;
      break;
    case MemoryKind::kReadback:
      heap.Type = D3D12_HEAP_TYPE_READBACK;
      state = D3D12_RESOURCE_STATE_COPY_DEST;
      break;
  }
  const HRESULT result = device->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &description,
                                                         state, nullptr, IID_PPV_ARGS(&resource_));
  // The size is the only argument that varies: a driver refuses one beyond its own limit.
  check(result == E_INVALIDARG ? E_OUTOFMEMORY : result, "CreateCommittedResource", device);
  address_ = resource_->GetGPUVirtualAddress();
  if (kind == MemoryKind::kDevice) return;

  // x64 keeps its caches coherent with the GPU, so readback memory too can stay mapped.
  const D3D12_RANGE reads_nothing = {0, 0};
  void* mapped = nullptr;
  check(resource_->Map(0, kind == MemoryKind::kUpload ? &reads_nothing : nullptr, &mapped), "Map",
        device);
  mapped_ = static_cast<std::byte*>(mapped);
}

}  // namespace tfdml::hal::d3d12
