// A Direct3D 12 queue, and the batches on their way through it.
#include "hal/d3d12/device.h"

#include <deque>

#include "hal/d3d12/batch.h"
#include "hal/d3d12/directml.h"

namespace tfdml::hal::d3d12 {
namespace {

struct Pipeline final : hal::Pipeline {
  ComPtr<ID3D12PipelineState> state;
};

ComPtr<ID3D12RootSignature> create_root_signature(ID3D12Device* device) {
  constexpr UINT kLaunchWords = sizeof(Launch) / 4;
  static_assert(kLaunchWords + 2 * (1 + kMaxBindings) <= D3D12_MAX_ROOT_COST);
  D3D12_ROOT_PARAMETER parameters[kRootFirstTensor + kMaxBindings] = {};
  parameters[kRootLaunch].ParameterType = D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS;
  parameters[kRootLaunch].Constants.Num32BitValues = kLaunchWords;
  parameters[kRootParameters].ParameterType = D3D12_ROOT_PARAMETER_TYPE_CBV;
  parameters[kRootParameters].Descriptor.ShaderRegister = 1;
  for (UINT i = 0; i < kMaxBindings; ++i) {
    parameters[kRootFirstTensor + i].ParameterType = D3D12_ROOT_PARAMETER_TYPE_UAV;
    parameters[kRootFirstTensor + i].Descriptor.ShaderRegister = i;
  }
  D3D12_ROOT_SIGNATURE_DESC description = {};
  description.NumParameters = static_cast<UINT>(std::size(parameters));
  description.pParameters = parameters;

  // Version 1.0 promises nothing about the data behind a descriptor, and tensors do change.
  const auto serialize = system_function<PFN_D3D12_SERIALIZE_ROOT_SIGNATURE>(
      "d3d12.dll", "D3D12SerializeRootSignature");
  ComPtr<ID3DBlob> blob;
  check(serialize(&description, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, nullptr),
        "D3D12SerializeRootSignature");
  ComPtr<ID3D12RootSignature> signature;
  check(device->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(),
                                    IID_PPV_ARGS(&signature)),
        "CreateRootSignature", device);
  return signature;
}

class Device final : public hal::Device {
 public:
  Device(const Adapter& adapter, ComPtr<IDXGIAdapter3> dxgi_adapter, ComPtr<ID3D12Device> device)
      : memory_bytes_(adapter.memory_bytes),
        adapter_(std::move(dxgi_adapter)),
        device_(std::move(device)),
        root_signature_(create_root_signature(device_.Get())) {
    // AMD's compute queue runs beside the desktop's drawing, where its direct queue holds it up.
    if (adapter.features.vendor == Vendor::kAmd) type_ = D3D12_COMMAND_LIST_TYPE_COMPUTE;
    const D3D12_COMMAND_QUEUE_DESC queue = {type_, D3D12_COMMAND_QUEUE_PRIORITY_NORMAL,
                                            D3D12_COMMAND_QUEUE_FLAG_DISABLE_GPU_TIMEOUT, 0};
    call(device_->CreateCommandQueue(&queue, IID_PPV_ARGS(&queue_)), "CreateCommandQueue");
    call(device_->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence_)), "CreateFence");
    if (FAILED(queue_->GetTimestampFrequency(&ticks_per_second_))) ticks_per_second_ = 0;
  }

  ~Device() override { fence_->SetEventOnCompletion(submitted_, nullptr); }

  // Past 2 GiB, drivers disagree on what a 32-bit byte address means.
  uint64_t max_buffer_bytes() const override { return uint64_t{1} << 31; }

  uint64_t memory_budget() override {
    // The local segment is a discrete GPU's own memory, and all that an integrated one may use.
    DXGI_QUERY_VIDEO_MEMORY_INFO info = {};
    adapter_->QueryVideoMemoryInfo(0, DXGI_MEMORY_SEGMENT_GROUP_LOCAL, &info);
    return info.Budget ? info.Budget : memory_bytes_;
  }

  std::unique_ptr<hal::Buffer> create_buffer(uint64_t bytes, MemoryKind kind) override {
    return std::make_unique<Buffer>(device_.Get(), bytes, kind);
  }

  std::unique_ptr<hal::Pipeline> create_pipeline(const Shader& shader) override {
    if (shader.dxil.empty()) {
      throw Error(ErrorCode::kInternal, "this build has no DXIL for the shader ", shader.name);
    }
    D3D12_COMPUTE_PIPELINE_STATE_DESC description = {};
    description.pRootSignature = root_signature_.Get();
    description.CS = {shader.dxil.data(), shader.dxil.size_bytes()};
    auto pipeline = std::make_unique<Pipeline>();
    call(device_->CreateComputePipelineState(&description, IID_PPV_ARGS(&pipeline->state)),
         concat("compiling the shader ", shader.name).c_str());
    return pipeline;
  }

  void dispatch(const hal::Pipeline& pipeline, std::span<const Range> bindings,
                std::span<const std::byte> parameters, const Launch& launch,
                uint32_t groups) override {
    open_batch().dispatch(static_cast<const Pipeline&>(pipeline).state.Get(), bindings, parameters,
                          launch, groups);
  }

  void copy(const Range& from, const Range& to) override { open_batch().copy(from, to); }
  void barrier() override { open_batch().barrier(); }

  void timestamp() override {
    Batch& batch = open_batch();  // Even with no clock: the queue expects any failure here.
    if (ticks_per_second_) batch.timestamp();
  }

  // Each call of ExecuteCommandLists finishes before the next one starts.
  Ticket submit() override {
    ID3D12CommandList* list = nullptr;
    try {
      list = open_batch().close();
    } catch (const Error& error) {
      throw DeviceLost(error.what());  // The commands are gone, and later ones depend on them.
    }
    queue_->ExecuteCommandLists(1, &list);
    in_flight_.push_back(std::move(open_));
    call(queue_->Signal(fence_.Get(), submitted_ + 1), "Signal");
    return ++submitted_;
  }

  Ticket completed() override {
    const uint64_t value = fence_->GetCompletedValue();
    // Removal sets every fence to this.
    if (value == UINT64_MAX) throw DeviceLost(describe(device_->GetDeviceRemovedReason()));
    return value;
  }

  void wait(Ticket ticket) override {
    if (completed() >= ticket) return;
    call(fence_->SetEventOnCompletion(ticket, nullptr), "waiting for the GPU");  // Blocks.
    completed();
    throw_if_removed(device_.Get());
  }

  std::vector<uint64_t> retire(Ticket) override {
    std::unique_ptr<Batch> batch = std::move(in_flight_.front());
    in_flight_.pop_front();
    std::vector<uint64_t> nanoseconds;
    for (const uint64_t ticks : batch->ticks()) {
      const double fraction = static_cast<double>(ticks % ticks_per_second_) / ticks_per_second_;
      nanoseconds.push_back(ticks / ticks_per_second_ * 1'000'000'000 +
                            static_cast<uint64_t>(fraction * 1e9));
    }
    batch->reopen();
    idle_.push_back(std::move(batch));
    return nanoseconds;
  }

  VendorLibrary* load_vendor_library(const std::filesystem::path& folder) override {
    directml_ = load_directml(folder, device_.Get(), [this]() -> Batch& { return open_batch(); });
    return directml_.get();
  }

 private:
  void call(HRESULT result, const char* name) const { check(result, name, device_.Get()); }

  Batch& open_batch() {
    if (open_) return *open_;
    if (idle_.empty()) {
      open_ = std::make_unique<Batch>(device_.Get(), type_, root_signature_.Get());
    } else {
      open_ = std::move(idle_.back());
      idle_.pop_back();
    }
    return *open_;
  }

  uint64_t memory_bytes_;
  ComPtr<IDXGIAdapter3> adapter_;
  ComPtr<ID3D12Device> device_;
  ComPtr<ID3D12RootSignature> root_signature_;
  D3D12_COMMAND_LIST_TYPE type_ = D3D12_COMMAND_LIST_TYPE_DIRECT;
  ComPtr<ID3D12CommandQueue> queue_;
  ComPtr<ID3D12Fence> fence_;
  UINT64 ticks_per_second_ = 0;
  Ticket submitted_ = 0;
  std::unique_ptr<VendorLibrary> directml_;

  std::unique_ptr<Batch> open_;
  std::deque<std::unique_ptr<Batch>> in_flight_;
  std::vector<std::unique_ptr<Batch>> idle_;
};

}  // namespace

std::unique_ptr<hal::Device> make_device(const Adapter& adapter, ComPtr<IDXGIAdapter3> dxgi_adapter,
                                         ComPtr<ID3D12Device> device) {
  return std::make_unique<Device>(adapter, std::move(dxgi_adapter), std::move(device));
}

}  // namespace tfdml::hal::d3d12
