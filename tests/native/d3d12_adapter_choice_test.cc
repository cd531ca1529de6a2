// Lists of adapters that Windows could give, and the GPUs that the plugin makes of them.
#include <doctest/doctest.h>

#include <algorithm>

#include "hal/d3d12/adapter_choice.h"

namespace tfdml::hal::d3d12 {
namespace {

using Luids = std::vector<uint64_t>;
constexpr uint64_t kMiB = 1 << 20;

ListedAdapter card(const char* name, uint64_t luid, uint32_t vendor, uint32_t device,
                   uint64_t mib) {
  return {name, "", luid, vendor, device, mib * kMiB, 8192 * kMiB};
}

template <class Field, class Value>
ListedAdapter with(ListedAdapter adapter, Field ListedAdapter::* field, Value value) {
  adapter.*field = value;
  return adapter;
}

const ListedAdapter kGtx1060 = card("NVIDIA GeForce GTX 1060 6GB", 1, 0x10DE, 0x1C03, 6052);
const ListedAdapter kUhd630 = with(card("Intel(R) UHD Graphics 630", 2, 0x8086, 0x3E92, 128),
                                   &ListedAdapter::integrated, true);
const ListedAdapter kRx7900 = card("AMD Radeon RX 7900 XTX", 3, 0x1002, 0x744C, 24533);
const ListedAdapter kCitrix = with(card("Citrix Indirect Display Adapter", 4, 0x10DE, 0x1C03, 6052),
                                   &ListedAdapter::indirect_display, true);
const ListedAdapter kMirror =
    with(with(kGtx1060, &ListedAdapter::luid, 5), &ListedAdapter::indirect_display, true);
const ListedAdapter kBasicRender = card("Microsoft Basic Render Driver", 6, 0x1414, 0x8C, 0);

Luids gpus(const std::vector<ListedAdapter>& listed) {
  Luids luids;
  for (const Adapter& adapter : choose_adapters(listed)) {
    if (adapter.unusable.empty() && adapter.kind != AdapterKind::kSoftware) {
      luids.push_back(adapter.handle);
    }
  }
  return luids;
}

TEST_CASE("a GTX 1060 listed twice, a UHD 630 and Citrix give the GTX 1060, then the UHD 630") {
  for (const ListedAdapter& again : {kGtx1060, kMirror}) {
    const ListedAdapter all[] = {kGtx1060, again, kUhd630, kCitrix};
    int order[] = {0, 1, 2, 3};
    do {
      CHECK(gpus({all[order[0]], all[order[1]], all[order[2]], all[order[3]]}) ==
            Luids{kGtx1060.luid, kUhd630.luid});
    } while (std::ranges::next_permutation(order).found);
  }
}

TEST_CASE("two cards of one model are both kept, in the order that Windows prefers") {
  const ListedAdapter second = card(kGtx1060.name.c_str(), 7, 0x10DE, 0x1C03, 6075);
  CHECK(gpus({kGtx1060, kMirror, second}) == Luids{kGtx1060.luid, second.luid});
  CHECK(gpus({second, kGtx1060}) == Luids{second.luid, kGtx1060.luid});
}

TEST_CASE("the larger discrete card is first, and an integrated one last whatever its memory") {
  const ListedAdapter roomy = with(kUhd630, &ListedAdapter::dedicated_bytes, 32768 * kMiB);
  CHECK(gpus({roomy, kGtx1060, kRx7900}) == Luids{kRx7900.luid, kGtx1060.luid, roomy.luid});
}

TEST_CASE("a software adapter is known by its flag or its ids") {
  const ListedAdapter flagged = with(kRx7900, &ListedAdapter::software, true);
  CHECK(gpus({kBasicRender, flagged, kUhd630}) == Luids{kUhd630.luid});
  CHECK(gpus({}).empty());
}

TEST_CASE("only an integrated GPU counts shared memory") {
  const std::vector<Adapter> adapters = choose_adapters({kGtx1060, kUhd630});
  CHECK(adapters.at(0).memory_bytes == 6052 * kMiB);
  CHECK(adapters.at(1).memory_bytes == (128 + 8192) * kMiB);
}

TEST_CASE("a mirror is last, and has its reason") {
  const std::vector<Adapter> adapters = choose_adapters({kMirror, kUhd630});
  CHECK(adapters.at(0).handle == kUhd630.luid);
  CHECK(adapters.at(1).unusable.find("mirrors another GPU") != std::string::npos);
}

TEST_CASE("an adapter that proves unusable has its reason") {
  const std::pair<Examination, const char*> cases[] = {
      {{.failure = "unsupported"}, "no working Direct3D 12 driver"},
      {{.shader_model_6 = false}, "shader model 6.0"},
      {{.features = {}}, "64-bit integers"}};
  for (const auto& [found, reason] : cases) {
    CHECK(examined_adapter(kRx7900, found).unusable.find(reason) != std::string::npos);
  }
}

TEST_CASE("a lone integrated GPU is known by its device") {
  const ListedAdapter lone = with(kUhd630, &ListedAdapter::integrated, false);
  const Adapter adapter =
      examined_adapter(lone, {.features = {.unified_memory = true, .int64 = true}});
  CHECK(adapter.kind == AdapterKind::kIntegrated);
  CHECK(adapter.memory_bytes == (128 + 8192) * kMiB);
}

}  // namespace
}  // namespace tfdml::hal::d3d12
