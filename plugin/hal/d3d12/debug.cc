#include "hal/d3d12/debug.h"

#include <vector>

#include "base/log.h"

namespace tfdml::hal::d3d12 {

constexpr char kNoDebugLayer[] =
#ifdef _WIN32
    "TF_DIRECTML_DEBUG=1 would check more with Windows' optional feature Graphics Tools";
#else
    "TF_DIRECTML_DEBUG=1 checks less here, as this WSL has no debug layer for Direct3D";
#endif

void enable_debugging() {
  const auto get =
      system_function<PFN_D3D12_GET_DEBUG_INTERFACE>("d3d12", "D3D12GetDebugInterface");
  if (ComPtr<ID3D12Debug> layer; SUCCEEDED(get(IID_PPV_ARGS(&layer)))) {
    layer->EnableDebugLayer();
  } else {
    warn_once(kNoDebugLayer);
  }
  // From Windows 10 1903.
  if (ComPtr<ID3D12DeviceRemovedExtendedDataSettings> dred; SUCCEEDED(get(IID_PPV_ARGS(&dred)))) {
    dred->SetAutoBreadcrumbsEnablement(D3D12_DRED_ENABLEMENT_FORCED_ON);
    dred->SetPageFaultEnablement(D3D12_DRED_ENABLEMENT_FORCED_ON);
  }
}

void print_debug_messages(ID3D12Device* device) {
  // Readback buffers stay mapped, which is allowed, and are read only after a fence.
  constexpr int kWrittenWhileMapped = 927;
  ComPtr<ID3D12InfoQueue> queue;
  if (FAILED(device->QueryInterface(IID_PPV_ARGS(&queue)))) return;
  for (UINT64 i = 0; i < queue->GetNumStoredMessages(); ++i) {
    // A message's text follows it in memory.
    SIZE_T bytes = 0;
    queue->GetMessage(i, nullptr, &bytes);
    std::vector<D3D12_MESSAGE> message(bytes / sizeof(D3D12_MESSAGE) + 1);
    if (SUCCEEDED(queue->GetMessage(i, message.data(), &bytes)) &&
        static_cast<int>(message[0].ID) != kWrittenWhileMapped &&
        message[0].Severity <= D3D12_MESSAGE_SEVERITY_WARNING) {
      warn_once(concat("Direct3D's debug layer: ", message[0].pDescription));
    }
  }
  queue->ClearStoredMessages();
}

std::string describe_fault(ID3D12Device* device) {
  ComPtr<ID3D12DeviceRemovedExtendedData> dred;
  if (FAILED(device->QueryInterface(IID_PPV_ARGS(&dred)))) return {};
  std::string report;
  auto add = [&](const auto&... parts) { report += concat(report.empty() ? "" : "; ", parts...); };

  D3D12_DRED_AUTO_BREADCRUMBS_OUTPUT trail = {};
  dred->GetAutoBreadcrumbsOutput(&trail);
  for (auto* list = trail.pHeadAutoBreadcrumbNode; list; list = list->pNext) {
    const UINT32 done = list->pLastBreadcrumbValue ? *list->pLastBreadcrumbValue : 0;
    if (done >= list->BreadcrumbCount) continue;
    add("a list stopped at command ", done + 1, " of ", list->BreadcrumbCount,
        " (D3D12_AUTO_BREADCRUMB_OP ", static_cast<int>(list->pCommandHistory[done]), ")");
  }
  D3D12_DRED_PAGE_FAULT_OUTPUT fault = {};
  if (SUCCEEDED(dred->GetPageFaultAllocationOutput(&fault)) && fault.PageFaultVA) {
    add("a page fault at 0x", std::hex, fault.PageFaultVA,
        fault.pHeadRecentFreedAllocationNode ? ", in memory that had been freed" : "");
  }
  return report;
}

}  // namespace tfdml::hal::d3d12
