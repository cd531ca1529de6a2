#include "hal/d3d12/adapter_choice.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace tfdml::hal::d3d12 {
namespace {

AdapterKind kind_of(const ListedAdapter& listed) {
  // Microsoft's Basic Render Driver lacks the software flag when it drives a display.
  const bool basic_render_driver = listed.vendor_id == 0x1414 && listed.device_id == 0x8c;
  if (listed.software || basic_render_driver) return AdapterKind::kSoftware;
  return listed.integrated ? AdapterKind::kIntegrated : AdapterKind::kDiscrete;
}

std::string objection_to(const Examination& found) {
  if (!found.failure.empty()) return "it has no working Direct3D 12 driver: " + found.failure;
  if (!found.shader_model_6) return "its driver lacks shader model 6.0; a newer one may have it";
  if (!found.features.int64) return "its driver lacks 64-bit integers in shaders";
  return {};
}

Adapter as_adapter(const ListedAdapter& listed) {
  const AdapterKind kind = kind_of(listed);
  const uint64_t shared_bytes = kind == AdapterKind::kDiscrete ? 0 : listed.shared_bytes;
  // Such an adapter copies a real GPU's name and ids, so they cannot tell it from a second card.
  const char* objection =
      listed.indirect_display ? "it is a remote or virtual display that mirrors another GPU" : "";
  return {.name = listed.name,
          .backend = "d3d12",
          .driver = listed.driver,
          .vendor_id = listed.vendor_id,
          .device_id = listed.device_id,
          .kind = kind,
          .memory_bytes = listed.dedicated_bytes + shared_bytes,
          .unusable = objection,
          .handle = listed.luid};
}

// Windows' own preference puts discrete GPUs first but does not rank them. Memory is the best hint
// there is, in whole gibibytes since two cards of one model report slightly different amounts.
auto slowness_of(const ListedAdapter& listed) {
  const AdapterKind kind = kind_of(listed);
  const auto gibibytes = static_cast<int64_t>((listed.dedicated_bytes + (1 << 29)) >> 30);
  return std::tuple(listed.indirect_display, kind, kind == AdapterKind::kDiscrete ? -gibibytes : 0);
}

}  // namespace

bool ranks_as_a_mirror(const ListedAdapter& adapter, std::span<const ListedAdapter> earlier) {
  const auto software = std::ranges::find(earlier, AdapterKind::kSoftware, kind_of);
  return software != earlier.end() &&
         std::any_of(earlier.begin(), software, [&](const ListedAdapter& gpu) {
           return gpu.vendor_id == adapter.vendor_id && gpu.device_id == adapter.device_id;
         });
}

std::vector<Adapter> choose_adapters(std::vector<ListedAdapter> listed) {
  std::ranges::stable_sort(listed, {}, slowness_of);
  std::vector<Adapter> adapters;
  std::set<uint64_t> seen;
  for (const ListedAdapter& one : listed) {
    if (seen.insert(one.luid).second) adapters.push_back(as_adapter(one));
  }
  return adapters;
}

Adapter examined_adapter(ListedAdapter listed, const Examination& found) {
  // Windows marks an integrated GPU as such only beside a discrete one.
  listed.integrated |= found.features.unified_memory;
  Adapter adapter = as_adapter(listed);
  adapter.features = found.features;
  adapter.features.vendor = vendor_of(listed.vendor_id);
  adapter.features.software = adapter.kind == AdapterKind::kSoftware;
  adapter.unusable = objection_to(found);
  return adapter;
}

}  // namespace tfdml::hal::d3d12
