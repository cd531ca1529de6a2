#pragma once

#include <mutex>

#include "hal/d3d12/system.h"
#include "hal/device.h"

namespace tfdml::hal::d3d12 {

enum RootParameter : UINT { kRootLaunch, kRootParameters, kRootFirstTensor };

struct Pipeline final : hal::Pipeline {
  ComPtr<ID3D12PipelineState> state;
  ComPtr<ID3D12RootSignature> signature;
  uint32_t tensors = 0;
};

// Any thread may use it.
class Compiler {
 public:
  explicit Compiler(ID3D12Device* device) : device_(device) {}

  std::unique_ptr<Pipeline> compile(const Shader& shader);

 private:
  ComPtr<ID3D12RootSignature> signature_for(uint32_t tensors);

  ID3D12Device* device_;
  std::mutex mutex_;
  ComPtr<ID3D12RootSignature> signatures_[kMaxBindings + 1];
};

}  // namespace tfdml::hal::d3d12
