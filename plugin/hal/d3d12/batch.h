// One command list, with all that must last until the GPU has run it.
#pragma once

#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "hal/d3d12/buffer.h"
#include "hal/d3d12/pipeline.h"

namespace tfdml::hal::d3d12 {

class Batch {
 public:
  // Starts open.
  Batch(ID3D12Device* device, D3D12_COMMAND_LIST_TYPE type);

  void dispatch(const Pipeline& pipeline, std::span<const Range> bindings,
                std::span<const std::byte> parameters, const Launch& launch, uint32_t groups);
  void copy(const Range& from, const Range& to);
  void barrier();
  void timestamp();

  // For DirectML, which records commands of its own.
  struct Descriptors {
    D3D12_CPU_DESCRIPTOR_HANDLE cpu;
    D3D12_GPU_DESCRIPTOR_HANDLE gpu;
  };
  // In the heap that the list now has bound.
  Descriptors allocate_descriptors(uint32_t count);
  // The borrower may use `bindings` for unordered access, and change the pipeline and its layout.
  ID3D12GraphicsCommandList* lend_list(std::span<const Range> bindings);
  void keep_alive(std::shared_ptr<void> object) { kept_.push_back(std::move(object)); }

  ID3D12CommandList* close();
  // These two need the GPU to have finished the batch.
  std::span<const uint64_t> ticks() const;
  void reopen();

 private:
  void use(const Buffer& buffer, D3D12_RESOURCE_STATES state);
  void flush_barriers();
  D3D12_GPU_VIRTUAL_ADDRESS store(std::span<const std::byte> parameters);

  ID3D12Device* device_;
  ComPtr<ID3D12CommandAllocator> allocator_;
  ComPtr<ID3D12GraphicsCommandList> list_;
  const Pipeline* pipeline_ = nullptr;  // Null while the list's is not ours.

  // Every buffer decays to the common state when a list ends, and so is absent from this map.
  std::unordered_map<const Buffer*, D3D12_RESOURCE_STATES> states_;
  std::vector<D3D12_RESOURCE_BARRIER> barriers_;

  Buffer parameters_;
  uint64_t parameter_bytes_ = 0;

  ComPtr<ID3D12QueryHeap> queries_;
  Buffer ticks_;
  uint32_t timestamps_ = 0;

  ComPtr<ID3D12DescriptorHeap> descriptors_;
  uint32_t descriptor_capacity_ = 0;
  uint32_t descriptors_used_ = 0;

  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace tfdml::hal::d3d12
