// Asks Windows about its adapters.
#include <bit>

#include "hal/backends.h"
#include "hal/d3d12/adapter_choice.h"
#include "hal/d3d12/debug.h"
#include "hal/d3d12/device.h"
#include "hal/d3d12/system.h"

namespace tfdml::hal {
namespace d3d12 {
namespace {

std::string to_utf8(const wchar_t* text) {
  char bytes[512] = {};
  WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, sizeof bytes - 1, nullptr, nullptr);
  return bytes;
}

std::string driver_version(IDXGIAdapter1* adapter) {
  LARGE_INTEGER version;
  if (FAILED(adapter->CheckInterfaceSupport(__uuidof(IDXGIDevice), &version))) return {};
  return concat(HIWORD(version.HighPart), '.', LOWORD(version.HighPart), '.',
                HIWORD(version.LowPart), '.', LOWORD(version.LowPart));
}

// Only the kernel's graphics interface knows. Its header, d3dkmthk.h, is not among mingw's.
bool is_indirect_display(LUID luid) {
  constexpr UINT kAdapterType = 15, kIndirectDisplayDevice = 1 << 6;
  struct Opened {
    LUID luid;
    UINT handle;
  };
  struct Query {
    UINT handle, what;
    void* answer;
    UINT answer_bytes;
  };
  using Call = LONG(WINAPI*)(void*);
  const HMODULE gdi = load_library(system_folder() / "gdi32.dll");
  const auto open = find_function<Call>(gdi, "D3DKMTOpenAdapterFromLuid");
  const auto ask = find_function<Call>(gdi, "D3DKMTQueryAdapterInfo");
  const auto close = find_function<Call>(gdi, "D3DKMTCloseAdapter");

  Opened opened = {luid, 0};
  if (!open || !ask || !close || open(&opened) < 0) return false;
  UINT type = 0;
  Query query = {opened.handle, kAdapterType, &type, sizeof type};
  const bool answered = ask(&query) >= 0;
  close(&opened.handle);
  return answered && (type & kIndirectDisplayDevice);
}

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
          .sixteen_bit = options4.Native16BitShaderOpsSupported &&
                         has_shader_model(device, D3D_SHADER_MODEL_6_2),
          .float64 = options.DoublePrecisionFloatShaderOps != 0,
          .int64 = options1.Int64ShaderOps != 0,
          .integer_dot = has_shader_model(device, D3D_SHADER_MODEL_6_4),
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
    for (const auto& adapter : list()) listed.push_back(inspect(adapter.Get()));
    return choose_adapters(std::move(listed));
  }

  std::unique_ptr<Device> open(const Adapter& adapter) override {
    ComPtr<IDXGIAdapter3> found;
    check(factory()->EnumAdapterByLuid(std::bit_cast<LUID>(adapter.handle), IID_PPV_ARGS(&found)),
          "EnumAdapterByLuid");
    ComPtr<ID3D12Device> device;
    check(create_device_(found.Get(), D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)),
          "D3D12CreateDevice");
    return make_device(adapter, std::move(found), std::move(device), debug_);
  }

 private:
  ComPtr<IDXGIFactory4> factory() const {
    ComPtr<IDXGIFactory4> factory;
    check(create_factory_(IID_PPV_ARGS(&factory)), "CreateDXGIFactory1");
    return factory;
  }

  std::vector<ComPtr<IDXGIAdapter1>> list() const {
    const ComPtr<IDXGIFactory4> plain = factory();
    ComPtr<IDXGIFactory6> ranking;  // From Windows 10 1803.
    plain.As(&ranking);
    std::vector<ComPtr<IDXGIAdapter1>> adapters;
    for (UINT i = 0;; ++i) {
      ComPtr<IDXGIAdapter1> adapter;
      const HRESULT result =
          ranking ? ranking->EnumAdapterByGpuPreference(i, DXGI_GPU_PREFERENCE_HIGH_PERFORMANCE,
                                                        IID_PPV_ARGS(&adapter))
                  : plain->EnumAdapters1(i, &adapter);
      if (FAILED(result)) return adapters;
      adapters.push_back(std::move(adapter));
    }
  }

  ListedAdapter inspect(IDXGIAdapter1* adapter) const {
    DXGI_ADAPTER_DESC1 description = {};
    check(adapter->GetDesc1(&description), "GetDesc1");
    ListedAdapter listed = {.name = to_utf8(description.Description),
                            .driver = driver_version(adapter),
                            .luid = std::bit_cast<uint64_t>(description.AdapterLuid),
                            .vendor_id = description.VendorId,
                            .device_id = description.DeviceId,
                            .dedicated_bytes = description.DedicatedVideoMemory,
                            .shared_bytes = description.SharedSystemMemory,
                            .software = (description.Flags & DXGI_ADAPTER_FLAG_SOFTWARE) != 0,
                            .indirect_display = is_indirect_display(description.AdapterLuid)};
    if (listed.indirect_display) return listed;

    ComPtr<ID3D12Device> device;
    const HRESULT result = create_device_(adapter, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device));
    if (FAILED(result)) {
      listed.failure = describe(result);
      return listed;
    }
    listed.shader_model_6 = has_shader_model(device.Get(), D3D_SHADER_MODEL_6_0);
    listed.features = read_features(device.Get());
    return listed;
  }

  bool debug_;
  using CreateFactory = HRESULT(WINAPI*)(REFIID, void**);
  CreateFactory create_factory_ = system_function<CreateFactory>("dxgi.dll", "CreateDXGIFactory1");
  PFN_D3D12_CREATE_DEVICE create_device_ =
      system_function<PFN_D3D12_CREATE_DEVICE>("d3d12.dll", "D3D12CreateDevice");
};

}  // namespace
}  // namespace d3d12

std::unique_ptr<Backend> load_d3d12(bool debug) { return std::make_unique<d3d12::Backend>(debug); }

}  // namespace tfdml::hal
