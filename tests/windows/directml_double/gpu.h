#pragma once

#include "plan.h"

// Records operator.hlsl.
class Gpu {
 public:
  // The descriptors that a binding table holds.
  enum Slot : UINT { kA, kB, kOut, kBias, kTemporary, kPersistent, kSlots };

  explicit Gpu(ID3D12Device* device);

  ID3D12Device* device() const { return device_.Get(); }
  void write_descriptor(D3D12_CPU_DESCRIPTOR_HANDLE table, UINT slot,
                        const DML_BUFFER_BINDING& binding) const;
  void initialize(ID3D12GraphicsCommandList* list, D3D12_GPU_DESCRIPTOR_HANDLE table,
                  const Operation& operation) const;
  void execute(ID3D12GraphicsCommandList* list, D3D12_GPU_DESCRIPTOR_HANDLE table,
               const Operation& operation) const;

 private:
  void bind(ID3D12GraphicsCommandList* list, D3D12_GPU_DESCRIPTOR_HANDLE table) const;

  ComPtr<ID3D12Device> device_;
  ComPtr<ID3D12RootSignature> signature_;
  ComPtr<ID3D12PipelineState> pipeline_;
};
