// Lists the system's adapters, and asks those that are chosen what they can do.
#include <bit>
#include <map>

#include "hal/backends.h"
#include "hal/d3d12/adapter_choice.h"
#include "hal/d3d12/debug.h"
#include "hal/d3d12/device.h"
#include "hal/d3d12/dxc.h"
#include "hal/d3d12/listing.h"

namespace tfdml::hal {
namespace d3d12 {
namespace {

template <class Data>
bool query_feature(ID3D12Device* device, D3D12_FEATURE feature, Data& data) {
  return SUCCEEDED(device->CheckFeatureSupport(feature, &data, sizeof data));
}

bool has_shader_model(ID3D12Device* device, D3D_SHADER_MODEL wanted) {
  D3D12_FEATURE_DATA_SHADER_MODEL model = {wanted};
  return query_feature(device, D3D12_FEATURE_SHADER_MODEL, model) &&
         model.HighestShaderModel >= wanted;
}

// A query that fails leaves its features off.
Features read_features(ID3D12Device* device) {
  D3D12_FEATURE_DATA_ARCHITECTURE architecture = {};
  D3D12_FEATURE_DATA_D3D12_OPTIONS options = {};
  D3D12_FEATURE_DATA_D3D12_OPTIONS1 options1 = {};
  D3D12_FEATURE_DATA_D3D12_OPTIONS4 options4 = {};
  query_feature(device, D3D12_FEATURE_ARCHITECTURE, architecture);
  query_feature(device, D3D12_FEATURE_D3D12_OPTIONS, options);
  query_feature(device, D3D12_FEATURE_D3D12_OPTIONS1, options1);
  query_feature(device, D3D12_FEATURE_D3D12_OPTIONS4, options4);
  return {.unified_memory = architecture.UMA != 0,
          .vendor_library = true,
          .generates = has_compiler(),
          .sixteen_bit = options4.Native16BitShaderOpsSupported &&
                         has_shader_model(device, D3D_SHADER_MODEL_6_2),
          .doubts_sixteen_bit = true,
          .float64 = options.DoublePrecisionFloatShaderOps != 0,
          .int64 = options1.Int64ShaderOps != 0,
          .integer_dot = has_shader_model(device, D3D_SHADER_MODEL_6_4),
          .half_dot = options4.Native16BitShaderOpsSupported &&
                      has_shader_model(device, D3D_SHADER_MODEL_6_4),
          .subgroups = options1.WaveOps != 0,
          .min_subgroup_size = options1.WaveLaneCountMin,
          .max_subgroup_size = options1.WaveLaneCountMax};
}

class Backend final : public hal::Backend {
 public:
  explicit Backend(bool debug) : debug_(debug) {
    if (debug) enable_debugging();
  }

  std::vector<Adapter> enumerate() override {
    std::vector<ListedAdapter> listed;
    for (const auto& adapter : list_system_adapters()) listed.push_back(adapter->description());
    return choose_adapters(std::move(listed));
  }

  void examine(Adapter& adapter, bool) override {
    auto system = find_system_adapter(std::bit_cast<LUID>(adapter.handle));
    Examination found;
    if (const HRESULT result = make(*system, adapter.handle); FAILED(result)) {
      found.failure = describe(result);
    } else {
      ID3D12Device* device = made_[adapter.handle].Get();
      found.shader_model_6 = has_shader_model(device, D3D_SHADER_MODEL_6_0);
      found.features = read_features(device);
    }
    adapter = examined_adapter(system->description(), found);
  }

  std::unique_ptr<Device> open(const Adapter& adapter) override {
    auto system = find_system_adapter(std::bit_cast<LUID>(adapter.handle));
    check(make(*system, adapter.handle), "D3D12CreateDevice");
    return make_device(adapter, std::move(system), std::move(made_[adapter.handle]), debug_);
  }

 private:
  // The runtime unloads a driver with its last device, and some do not survive being loaded again.
  HRESULT make(const SystemAdapter& adapter, uint64_t handle) {
    ComPtr<ID3D12Device>& device = made_[handle];
    if (device) return S_OK;
    return create_device_(adapter.object(), D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device));
  }

  bool debug_;
  std::map<uint64_t, ComPtr<ID3D12Device>> made_;
  PFN_D3D12_CREATE_DEVICE create_device_ =
      system_function<PFN_D3D12_CREATE_DEVICE>("d3d12", "D3D12CreateDevice");
};

}  // namespace
}  // namespace d3d12

std::unique_ptr<Backend> load_d3d12(bool debug) { return std::make_unique<d3d12::Backend>(debug); }

}  // namespace tfdml::hal
