#include "hal/d3d12/pipeline.h"

#include "hal/d3d12/dxc.h"

namespace tfdml::hal::d3d12 {

std::unique_ptr<Pipeline> Compiler::compile(const Shader& shader) {
  std::vector<std::byte> generated;
  if (shader.source) generated = compile_generated(shader);
  std::span<const std::byte> code = shader.source ? generated : std::as_bytes(shader.dxil);
  if (code.empty()) {
    throw Error(ErrorCode::kInternal, "this build has no DXIL for the shader ", shader.name);
  }
  auto pipeline = std::make_unique<Pipeline>();
  pipeline->signature = signature_for(shader.tensors);
  pipeline->tensors = shader.tensors;
  D3D12_COMPUTE_PIPELINE_STATE_DESC description = {};
  description.pRootSignature = pipeline->signature.Get();
  description.CS = {code.data(), code.size()};
  check(device_->CreateComputePipelineState(&description, IID_PPV_ARGS(&pipeline->state)),
        concat("compiling the shader ", shader.name).c_str(), device_);
  return pipeline;
}

// Drivers keep only a dozen or so words of a signature in registers, so none has a spare tensor.
// Launch holds an array, which root constants may not.
ComPtr<ID3D12RootSignature> Compiler::signature_for(uint32_t tensors) {
  std::lock_guard lock(mutex_);
  ComPtr<ID3D12RootSignature>& signature = signatures_[tensors];
  if (signature) return signature;
  D3D12_ROOT_PARAMETER parameters[kRootFirstTensor + kMaxBindings] = {};
  for (UINT i = 0; i < std::size(parameters); ++i) {
    const bool tensor = i >= kRootFirstTensor;
    parameters[i].ParameterType =
        tensor ? D3D12_ROOT_PARAMETER_TYPE_UAV : D3D12_ROOT_PARAMETER_TYPE_CBV;
    parameters[i].Descriptor.ShaderRegister = tensor ? i - kRootFirstTensor : i;
  }
  D3D12_ROOT_SIGNATURE_DESC description = {};
  description.NumParameters = kRootFirstTensor + tensors;
  description.pParameters = parameters;

  // Version 1.0 promises nothing about the data behind a descriptor, and tensors do change.
  const auto serialize =
      system_function<PFN_D3D12_SERIALIZE_ROOT_SIGNATURE>("d3d12", "D3D12SerializeRootSignature");
  ComPtr<ID3DBlob> blob;
  check(serialize(&description, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, nullptr),
        "D3D12SerializeRootSignature");
  check(device_->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(),
                                     IID_PPV_ARGS(&signature)),
        "CreateRootSignature", device_);
  return signature;
}

}  // namespace tfdml::hal::d3d12
