#include "hal/d3d12/batch.h"

#include <algorithm>

namespace tfdml::hal::d3d12 {
namespace {

constexpr uint64_t kBlockUnit = D3D12_CONSTANT_BUFFER_DATA_PLACEMENT_ALIGNMENT;
static_assert(sizeof(Launch) <= kBlockUnit);
constexpr uint64_t kMostBlockBytes = kMaxBatchParameterBytes + kMaxBatchCommands * kBlockUnit;

}  // namespace

Batch::Batch(ID3D12Device* device, D3D12_COMMAND_LIST_TYPE type)
    : device_(device),
      // A root descriptor has no bounds, and a shader may declare more than the last block holds.
      parameters_(device, kMostBlockBytes + kMaxParameterBytes, MemoryKind::kUpload),
      ticks_(device, kMaxBatchTimestamps * sizeof(uint64_t), MemoryKind::kReadback) {
  const D3D12_QUERY_HEAP_DESC queries = {D3D12_QUERY_HEAP_TYPE_TIMESTAMP, kMaxBatchTimestamps, 0};
  check(device->CreateQueryHeap(&queries, IID_PPV_ARGS(&queries_)), "CreateQueryHeap", device);
  check(device->CreateCommandAllocator(type, IID_PPV_ARGS(&allocator_)), "CreateCommandAllocator",
        device);
  check(device->CreateCommandList(0, type, allocator_.Get(), nullptr, IID_PPV_ARGS(&list_)),
        "CreateCommandList", device);
}

void Batch::dispatch(const Pipeline& pipeline, std::span<const Range> bindings,
                     std::span<const std::byte> parameters, const Launch& launch, uint32_t groups) {
  const D3D12_GPU_VIRTUAL_ADDRESS launch_block = store(std::as_bytes(std::span(&launch, 1)));
  const D3D12_GPU_VIRTUAL_ADDRESS block = store(parameters);
  for (const Range& range : bindings) use(buffer_of(range), D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
  flush_barriers();

  if (!pipeline_ || pipeline_->signature.Get() != pipeline.signature.Get()) {
    list_->SetComputeRootSignature(pipeline.signature.Get());
  }
  if (pipeline_ != &pipeline) list_->SetPipelineState(pipeline.state.Get());
  pipeline_ = &pipeline;

  list_->SetComputeRootConstantBufferView(kRootLaunch, launch_block);
  list_->SetComputeRootConstantBufferView(kRootParameters, block);
  // A driver may read every argument, even one that this dispatch has no use for.
  for (UINT slot = 0; slot < pipeline.tensors; ++slot) {
    const Range& range = bindings[slot < bindings.size() ? slot : 0];
    list_->SetComputeRootUnorderedAccessView(kRootFirstTensor + slot,
                                             buffer_of(range).address() + range.offset);
  }
  list_->Dispatch(groups, 1, 1);
}

void Batch::copy(const Range& from, const Range& to) {
  use(buffer_of(from), D3D12_RESOURCE_STATE_COPY_SOURCE);
  use(buffer_of(to), D3D12_RESOURCE_STATE_COPY_DEST);
  flush_barriers();
  list_->CopyBufferRegion(buffer_of(to).resource(), to.offset, buffer_of(from).resource(),
                          from.offset, from.bytes);
}

void Batch::barrier() {
  // A UAV barrier does not order one copy after another. Leaving the copy state does.
  for (const auto& [buffer, state] : states_) {
    if (state == D3D12_RESOURCE_STATE_COPY_DEST) {
      use(*buffer, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    }
  }
  barriers_.emplace_back().Type = D3D12_RESOURCE_BARRIER_TYPE_UAV;  // On every resource.
  flush_barriers();
}

void Batch::timestamp() {
  if (timestamps_ == kMaxBatchTimestamps) {
    throw Error(ErrorCode::kInternal, "too many timestamps in one batch");
  }
  list_->EndQuery(queries_.Get(), D3D12_QUERY_TYPE_TIMESTAMP, timestamps_++);
}

Batch::Descriptors Batch::allocate_descriptors(uint32_t count) {
  constexpr auto kType = D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV;
  const bool full = !descriptors_ || descriptors_used_ + count > descriptor_capacity_;
  if (full) {
    const uint32_t capacity = std::max({count, 2 * descriptor_capacity_, 256u});
    const D3D12_DESCRIPTOR_HEAP_DESC description = {kType, capacity,
                                                    D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE, 0};
    ComPtr<ID3D12DescriptorHeap> larger;
    check(device_->CreateDescriptorHeap(&description, IID_PPV_ARGS(&larger)),
          "CreateDescriptorHeap", device_);
    keep_alive(std::make_shared<ComPtr<ID3D12DescriptorHeap>>(descriptors_));
    descriptors_ = std::move(larger);
    descriptor_capacity_ = capacity;
    descriptors_used_ = 0;
  }
  if (descriptors_used_ == 0) list_->SetDescriptorHeaps(1, descriptors_.GetAddressOf());

  const size_t skip = size_t{descriptors_used_} * device_->GetDescriptorHandleIncrementSize(kType);
  descriptors_used_ += count;
  return {{descriptors_->GetCPUDescriptorHandleForHeapStart().ptr + skip},
          {descriptors_->GetGPUDescriptorHandleForHeapStart().ptr + skip}};
}

ID3D12GraphicsCommandList* Batch::lend_list(std::span<const Range> bindings) {
  for (const Range& range : bindings) {
    if (range.buffer) use(buffer_of(range), D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
  }
  flush_barriers();
  pipeline_ = nullptr;
  return list_.Get();
}

ID3D12CommandList* Batch::close() {
  if (timestamps_) {
    list_->ResolveQueryData(queries_.Get(), D3D12_QUERY_TYPE_TIMESTAMP, 0, timestamps_,
                            ticks_.resource(), 0);
  }
  check(list_->Close(), "closing a command list", device_);
  return list_.Get();
}

std::span<const uint64_t> Batch::ticks() const {
  return {reinterpret_cast<const uint64_t*>(ticks_.mapped()), timestamps_};
}

void Batch::reopen() {
  check(allocator_->Reset(), "resetting a command allocator", device_);
  check(list_->Reset(allocator_.Get(), nullptr), "resetting a command list", device_);
  // Intel's Gen12 can fail to resolve over earlier results, which must then not pass for new ones.
  std::fill_n(ticks_.mapped(), timestamps_ * sizeof(uint64_t), std::byte{});
  pipeline_ = nullptr;
  states_.clear();
  kept_.clear();
  parameter_bytes_ = timestamps_ = descriptors_used_ = 0;
}

void Batch::use(const Buffer& buffer, D3D12_RESOURCE_STATES state) {
  if (buffer.kind() != MemoryKind::kDevice) {
    const bool upload = buffer.kind() == MemoryKind::kUpload;
    if (state == (upload ? D3D12_RESOURCE_STATE_COPY_SOURCE : D3D12_RESOURCE_STATE_COPY_DEST)) {
      return;
    }
    throw Error(ErrorCode::kInternal, "staging memory was used in a state that it cannot enter");
  }
  // A buffer's first use in a list promotes it from the common state, with no barrier.
  D3D12_RESOURCE_STATES& current = states_.try_emplace(&buffer, state).first->second;
  if (current == state) return;
  D3D12_RESOURCE_BARRIER& barrier = barriers_.emplace_back();
  barrier.Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION;
  barrier.Transition = {buffer.resource(), D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, current, state};
  current = state;
}

void Batch::flush_barriers() {
  if (barriers_.empty()) return;
  list_->ResourceBarrier(static_cast<UINT>(barriers_.size()), barriers_.data());
  barriers_.clear();
}

D3D12_GPU_VIRTUAL_ADDRESS Batch::store(std::span<const std::byte> parameters) {
  const uint64_t offset = parameter_bytes_;
  if (offset + parameters.size() > kMostBlockBytes) {
    throw Error(ErrorCode::kInternal, "too many shader parameters in one batch");
  }
  std::ranges::copy(parameters, parameters_.mapped() + offset);
  parameter_bytes_ += (parameters.size() + kBlockUnit - 1) / kBlockUnit * kBlockUnit;
  return parameters_.address() + offset;
}

}  // namespace tfdml::hal::d3d12
