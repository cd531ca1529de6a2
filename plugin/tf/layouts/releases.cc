#include "tf/layouts/releases.h"

#include <span>
#include <string_view>

#include "tf/abi/c_api.h"

namespace tfdml::layouts {
namespace {

template <class Fact>
struct OfRelease {
  std::string_view release;
  Fact fact;
};

// The names hold Abseil's version, so a build against another Abseil is refused as well.
#ifdef _WIN32
constexpr OfRelease<MutexSymbols> kWithoutVariableApi[] = {
    {"2.20.0",
     {"?Lock@Mutex@lts_20250127@absl@@QEAAXXZ", "?Unlock@Mutex@lts_20250127@absl@@QEAAXXZ"}},
    {"2.21.0",
     {"?lock@Mutex@lts_20250814@absl@@QEAAXXZ", "?unlock@Mutex@lts_20250814@absl@@QEAAXXZ"}}};
#else
constexpr MutexSymbols kAbseilOf2023 = {"_ZN4absl12lts_202308025Mutex4LockEv",
                                        "_ZN4absl12lts_202308025Mutex6UnlockEv"};
constexpr OfRelease<MutexSymbols> kWithoutVariableApi[] = {
    {"2.19.0", kAbseilOf2023},
    {"2.19.1", kAbseilOf2023},
    {"2.20.0", {"_ZN4absl12lts_202501275Mutex4LockEv", "_ZN4absl12lts_202501275Mutex6UnlockEv"}},
    {"2.21.0", {"_ZN4absl12lts_202508145Mutex4lockEv", "_ZN4absl12lts_202508145Mutex6unlockEv"}}};
#endif

constexpr size_t kNsyncMutex = 16, kAbseilMutex = 8;
constexpr OfRelease<size_t> kCudaBuilds[] = {{"2.18.0", kNsyncMutex},  {"2.18.1", kNsyncMutex},
                                             {"2.19.0", kAbseilMutex}, {"2.19.1", kAbseilMutex},
                                             {"2.20.0", kAbseilMutex}, {"2.21.0", kAbseilMutex},
                                             {"2.22.0", kAbseilMutex}, {"2.22.1", kAbseilMutex}};

template <class Fact>
std::optional<Fact> of_this_release(std::span<const OfRelease<Fact>> table) {
  for (const auto& [release, fact] : table) {
    if (release == api::TF_Version()) return fact;
  }
  return std::nullopt;
}

}  // namespace

std::optional<MutexSymbols> variable_mutex_symbols() {
  return of_this_release<MutexSymbols>(kWithoutVariableApi);
}

std::optional<size_t> registry_mutex_bytes() { return of_this_release<size_t>(kCudaBuilds); }

}  // namespace tfdml::layouts
