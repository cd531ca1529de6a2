// Asks Windows about its adapters.
#include <bit>

#include "hal/d3d12/listing.h"

namespace tfdml::hal::d3d12 {
namespace {

std::string to_utf8(const wchar_t* text) {
  char bytes[512] = {};
  WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, sizeof bytes - 1, nullptr, nullptr);
  return bytes;
}

std::string driver_version(IDXGIAdapter1* adapter) {
  LARGE_INTEGER version;
  if (FAILED(adapter->CheckInterfaceSupport(__uuidof(IDXGIDevice), &version))) return {};
  return spell_driver_version(static_cast<uint64_t>(version.QuadPart));
}

constexpr UINT kHybridIntegrated = 1 << 5, kIndirectDisplayDevice = 1 << 6;

// Only the kernel's graphics interface knows. Its header, d3dkmthk.h, is not among mingw's.
UINT adapter_type(LUID luid) {
  constexpr UINT kAdapterType = 15;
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
  const Library gdi = load_library(system_folder() / "gdi32.dll");
  const auto open = find_function<Call>(gdi, "D3DKMTOpenAdapterFromLuid");
  const auto ask = find_function<Call>(gdi, "D3DKMTQueryAdapterInfo");
  const auto close = find_function<Call>(gdi, "D3DKMTCloseAdapter");

  Opened opened = {luid, 0};
  if (!open || !ask || !close || open(&opened) < 0) return 0;
  UINT type = 0;
  Query query = {opened.handle, kAdapterType, &type, sizeof type};
  const bool answered = ask(&query) >= 0;
  close(&opened.handle);
  return answered ? type : 0;
}

ComPtr<IDXGIFactory4> make_dxgi_factory() {
  using Create = HRESULT(WINAPI*)(REFIID, void**);
  ComPtr<IDXGIFactory4> factory;
  check(system_function<Create>("dxgi", "CreateDXGIFactory1")(IID_PPV_ARGS(&factory)),
        "CreateDXGIFactory1");
  return factory;
}

class DxgiAdapter final : public SystemAdapter {
 public:
  explicit DxgiAdapter(ComPtr<IDXGIAdapter1> adapter) : adapter_(std::move(adapter)) {
    adapter_.As(&budgeted_);
  }

  IUnknown* object() const override { return adapter_.Get(); }

  ListedAdapter description() const override {
    DXGI_ADAPTER_DESC1 description = {};
    check(adapter_->GetDesc1(&description), "GetDesc1");
    const UINT type = adapter_type(description.AdapterLuid);
    return {.name = to_utf8(description.Description),
            .driver = driver_version(adapter_.Get()),
            .luid = std::bit_cast<uint64_t>(description.AdapterLuid),
            .vendor_id = description.VendorId,
            .device_id = description.DeviceId,
            .dedicated_bytes = description.DedicatedVideoMemory,
            .shared_bytes = description.SharedSystemMemory,
            .software = (description.Flags & DXGI_ADAPTER_FLAG_SOFTWARE) != 0,
            .indirect_display = (type & kIndirectDisplayDevice) != 0,
            .integrated = (type & kHybridIntegrated) != 0};
  }

  uint64_t memory_budget() const override {
    DXGI_QUERY_VIDEO_MEMORY_INFO info = {};
    if (budgeted_) budgeted_->QueryVideoMemoryInfo(0, DXGI_MEMORY_SEGMENT_GROUP_LOCAL, &info);
    return info.Budget;
  }

 private:
  ComPtr<IDXGIAdapter1> adapter_;
  ComPtr<IDXGIAdapter3> budgeted_;
};

}  // namespace

std::vector<std::unique_ptr<SystemAdapter>> list_system_adapters() {
  const ComPtr<IDXGIFactory4> plain = make_dxgi_factory();
  ComPtr<IDXGIFactory6> ranking;  // From Windows 10 1803.
  plain.As(&ranking);
  std::vector<std::unique_ptr<SystemAdapter>> adapters;
  for (UINT i = 0;; ++i) {
    ComPtr<IDXGIAdapter1> adapter;
    const HRESULT result =
        ranking ? ranking->EnumAdapterByGpuPreference(i, DXGI_GPU_PREFERENCE_HIGH_PERFORMANCE,
                                                      IID_PPV_ARGS(&adapter))
                : plain->EnumAdapters1(i, &adapter);
    if (FAILED(result)) return adapters;
    adapters.push_back(std::make_unique<DxgiAdapter>(std::move(adapter)));
  }
}

std::unique_ptr<SystemAdapter> find_system_adapter(LUID luid) {
  ComPtr<IDXGIAdapter1> adapter;
  check(make_dxgi_factory()->EnumAdapterByLuid(luid, IID_PPV_ARGS(&adapter)), "EnumAdapterByLuid");
  return std::make_unique<DxgiAdapter>(std::move(adapter));
}

}  // namespace tfdml::hal::d3d12
