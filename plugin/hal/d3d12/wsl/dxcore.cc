// Asks WSL about its adapters.
#include <bit>

#include "base/environment.h"
#include "hal/d3d12/listing.h"

namespace tfdml::hal::d3d12 {
namespace {

// DXCORE_ADAPTER_ATTRIBUTE_D3D12_GRAPHICS, which the header only declares.
constexpr GUID kHasDirect3d12 = {
    0x0c9ece4d, 0x2f6e, 0x4f01, {0x8c, 0x96, 0xe8, 0x9e, 0x33, 0x1b, 0x47, 0xb1}};

// The kernel refuses every call on /dev/dxg from a process that did not open it.
void stay_in_first_process() {
  static const int first = (after_fork_in_child(skip_earlier_destructors), process_id());
  if (process_id() == first) return;
  throw Error(ErrorCode::kFailedPrecondition,
              "WSL does not let a GPU be used after a fork. Start the child with "
              "multiprocessing's \"spawn\" method");
}

ComPtr<IDXCoreAdapterFactory> make_dxcore_factory() {
  using Create = HRESULT (*)(REFIID, void**);
  const auto create = system_function<Create>("dxcore", "DXCoreCreateAdapterFactory");
  stay_in_first_process();
  ComPtr<IDXCoreAdapterFactory> factory;
  check(create(IID_PPV_ARGS(&factory)), "DXCoreCreateAdapterFactory");
  return factory;
}

class DxCoreAdapter final : public SystemAdapter {
 public:
  // `earlier` are those that the list has before it.
  explicit DxCoreAdapter(ComPtr<IDXCoreAdapter> adapter,
                         std::span<const ListedAdapter> earlier = {})
      : adapter_(std::move(adapter)) {
    using enum DXCoreAdapterProperty;
    const auto ids = property<DXCoreHardwareID>(HardwareID);
    description_ = {.name = name(),
                    .driver = spell_driver_version(property<uint64_t>(DriverVersion)),
                    .luid = std::bit_cast<uint64_t>(property<LUID>(InstanceLuid)),
                    .vendor_id = ids.vendorID,
                    .device_id = ids.deviceID,
                    .dedicated_bytes = property<uint64_t>(DedicatedAdapterMemory),
                    .shared_bytes = property<uint64_t>(SharedSystemMemory),
                    .software = !property<bool>(IsHardware, true),
                    .integrated = property<bool>(IsIntegrated)};
    description_.indirect_display = ranks_as_a_mirror(description_, earlier);
  }

  IUnknown* object() const override { return adapter_.Get(); }
  ListedAdapter description() const override { return description_; }

  uint64_t memory_budget() const override {
    const DXCoreAdapterMemoryBudgetNodeSegmentGroup local = {0, DXCoreSegmentGroup::Local};
    DXCoreAdapterMemoryBudget answer = {};
    const bool answered =
        adapter_->IsQueryStateSupported(DXCoreAdapterState::AdapterMemoryBudget) &&
        SUCCEEDED(adapter_->QueryState(DXCoreAdapterState::AdapterMemoryBudget, &local, &answer));
    return answered ? answer.budget : 0;
  }

 private:
  template <class Value>
  Value property(DXCoreAdapterProperty which, Value otherwise = {}) const {
    Value value = {};
    const bool answered =
        adapter_->IsPropertySupported(which) && SUCCEEDED(adapter_->GetProperty(which, &value));
    return answered ? value : otherwise;
  }

  // Already in UTF-8.
  std::string name() const {
    constexpr auto kName = DXCoreAdapterProperty::DriverDescription;
    size_t bytes = 0;
    if (adapter_->IsPropertySupported(kName)) adapter_->GetPropertySize(kName, &bytes);
    std::string text(bytes, '\0');
    if (!bytes || FAILED(adapter_->GetProperty(kName, bytes, text.data()))) return "A nameless GPU";
    return text.c_str();
  }

  ComPtr<IDXCoreAdapter> adapter_;
  ListedAdapter description_;
};

}  // namespace

std::vector<std::unique_ptr<SystemAdapter>> list_system_adapters() {
  ComPtr<IDXCoreAdapterList> list;
  check(make_dxcore_factory()->CreateAdapterList(1, &kHasDirect3d12, IID_PPV_ARGS(&list)),
        "CreateAdapterList");
  const auto preference = DXCoreAdapterPreference::HighPerformance;
  if (list->IsAdapterPreferenceSupported(preference)) list->Sort(1, &preference);

  std::vector<std::unique_ptr<SystemAdapter>> adapters;
  std::vector<ListedAdapter> earlier;
  for (uint32_t i = 0; i < list->GetAdapterCount(); ++i) {
    ComPtr<IDXCoreAdapter> adapter;
    if (FAILED(list->GetAdapter(i, IID_PPV_ARGS(&adapter)))) continue;
    adapters.push_back(std::make_unique<DxCoreAdapter>(std::move(adapter), earlier));
    earlier.push_back(adapters.back()->description());
  }
  return adapters;
}

std::unique_ptr<SystemAdapter> find_system_adapter(LUID luid) {
  ComPtr<IDXCoreAdapter> adapter;
  check(make_dxcore_factory()->GetAdapterByLuid(luid, IID_PPV_ARGS(&adapter)), "GetAdapterByLuid");
  return std::make_unique<DxCoreAdapter>(std::move(adapter));
}

}  // namespace tfdml::hal::d3d12
