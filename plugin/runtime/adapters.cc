#include "runtime/adapters.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <sstream>

#include "base/environment.h"
#include "base/error.h"
#include "base/log.h"
#include "runtime/memory/address.h"
#include "runtime/settings.h"

namespace tfdml {
namespace {

// The first entry that is negative, unreadable or out of range ends the list.
std::vector<int> parse_visible(const Visibility& visible, int count) {
  std::vector<int> indices;
  if (visible.variable.empty()) {
    indices.resize(count);
    std::iota(indices.begin(), indices.end(), 0);
  }
  std::istringstream entries(visible.value);
  for (std::string entry; std::getline(entries, entry, ',');) {
    entry.erase(0, entry.find_first_not_of(" \t\"'"));
    entry.erase(entry.find_last_not_of(" \t\"'") + 1);
    int index = 0;
    auto [end, error] = std::from_chars(entry.data(), entry.data() + entry.size(), index);
    bool readable = error == std::errc() && end == entry.data() + entry.size();
    if (count > 0 && (!readable || index >= count)) {
      warn_once(concat(visible.assignment(), " is read only as far as '", entry,
                       "': it accepts adapter indices up to ", count - 1,
                       " with commas between them, or -1 for none"));
    }
    if (!readable || index < 0 || index >= count) break;
    if (!std::ranges::count(indices, index)) indices.push_back(index);
  }
  if (indices.size() > kMaxDevices) indices.resize(kMaxDevices);
  return indices;
}

}  // namespace

Visibility Visibility::read() {
  if (std::string own = environment(kOwnVariable); !own.empty()) return {kOwnVariable, own};
  constexpr const char* kOfCuda = "CUDA_VISIBLE_DEVICES";
  return read_variable(kOfCuda) ? Visibility{kOfCuda, environment(kOfCuda)} : Visibility{};
}

std::vector<ListedAdapter> list_adapters(const std::vector<hal::Adapter>& adapters,
                                         const Visibility& visible, bool allow_software) {
  auto is_software = [](const hal::Adapter& each) {
    return each.kind == hal::AdapterKind::kSoftware;
  };
  std::vector<ListedAdapter> listed;
  for (const hal::Adapter& adapter : adapters) listed.push_back({adapter});
  std::ranges::stable_sort(listed, {}, is_software);

  std::vector<ListedAdapter*> candidates;
  for (ListedAdapter& adapter : listed) {
    // Numbers must not depend on what only opening an adapter shows.
    if (!adapter.unusable.empty() && !adapter.is_examined) {
      adapter.hidden = adapter.unusable;
    } else if (is_software(adapter) && !allow_software) {
      adapter.hidden =
          "it is a software adapter, slower than the CPU (TF_DIRECTML_ALLOW_SOFTWARE=1 shows it)";
    } else {
      adapter.index = static_cast<int>(candidates.size());
      adapter.hidden = visible.assignment() + " leaves it out";
      candidates.push_back(&adapter);
    }
  }
  int device = 0;
  for (int index : parse_visible(visible, static_cast<int>(candidates.size()))) {
    ListedAdapter& chosen = *candidates[index];
    if ((chosen.hidden = chosen.unusable).empty()) chosen.device = device++;
  }
  return listed;
}

}  // namespace tfdml
