#include "runtime/vendor.h"

#include <filesystem>

#include "base/error.h"
#include "base/log.h"
#include "runtime/settings.h"
#include "runtime/stats.h"

namespace tfdml {
namespace {

constexpr char kVariable[] = "TF_DIRECTML_PATH";
constexpr size_t kMostCases = 4096;

// A relative folder would let the working folder decide what code runs.
std::filesystem::path directml_folder() {
  std::string text = environment(kVariable);
  std::filesystem::path folder(std::u8string(text.begin(), text.end()));
  if (folder.empty() || folder.is_absolute()) return folder;
  warn_once(concat("ignoring ", kVariable, "=", text,
                   ": it accepts the full path of a folder that holds ", hal::kVendorLibraryFile));
  return {};
}

}  // namespace

std::string VendorKind::name() const {
  constexpr const char* kRoles[] = {"matrix product", "convolution", "convolution's input gradient",
                                    "convolution's filter gradient"};
  return concat(float16 ? "float16 " : "float32 ", grouped ? "grouped " : "", volumes ? "3-D " : "",
                kRoles[static_cast<size_t>(role)]);
}

hal::VendorLibrary* Vendor::library() {
  channel_.guarded([&] {
    if (loaded_) return;
    std::lock_guard lock(load_mutex_);
    if (!loaded_ && adapter_.features.vendor_library) load();
    loaded_ = true;
  });
  return library_;
}

template <class Action>
auto Vendor::with_library(Action action) {
  hal::VendorLibrary* loaded = library();
  try {
    if (loaded) return channel_.guarded([&] { return action(*loaded); });
  } catch (const hal::VendorLost& reason) {
    lose(reason.what());
  }
  return decltype(action(*loaded)){};
}

double Vendor::work_limit(VendorKind kind) {
  return channel_.locked(
      [&] { return channel_.queue.work_limit(first_vendor_kind() + kind.index()); });
}

std::shared_ptr<hal::VendorOperator> Vendor::compile(const hal::VendorOperation& operation) {
  return with_library([&](hal::VendorLibrary& library) { return library.compile(operation); });
}

bool Vendor::dispatch(const VendorDispatch& dispatch) {
  return with_library([&](hal::VendorLibrary& library) {
    std::lock_guard lock(channel_.mutex);
    channel_.raise_if_lost();
    std::vector<Access> accesses;
    auto bind = [&](Region region, bool writes) {
      if (!region.begin) return hal::Range{};
      if (writes) channel_.known.forget(region);
      accesses.push_back({{region.begin, round_up(region.end, 4)}, writes});
      return channel_.allocator.resolve(accesses.back().region);
    };
    hal::VendorBindings bindings{bind(dispatch.a, false), bind(dispatch.b, false),
                                 bind(dispatch.bias, false), bind(dispatch.out, true),
                                 bind(dispatch.scratch, true)};
    channel_.guarded([&] {
      channel_.queue.begin_command(first_vendor_kind() + dispatch.kind.index(), dispatch.work,
                                   accesses);
      library.dispatch(dispatch.compiled, bindings);
      ++stats().dispatches;
      ++stats().directml_dispatches;
      channel_.queue.end_command();
    });
    return true;
  });
}

void Vendor::load() {
  std::filesystem::path folder = directml_folder();
  try {
    library_ = channel_.driver->load_vendor_library(folder);
  } catch (const hal::VendorLost& reason) {
    return give_up(concat("DirectML does not start on ", adapter_.name, ": ", reason.what()));
  }
  if (library_) return;
  if (!folder.empty()) {
    return give_up(concat(kVariable, "=", environment(kVariable), " holds no 64-bit ",
                          hal::kVendorLibraryFile, " that loads"));
  }
  std::lock_guard lock(state_mutex_);
  absence_ = concat("this ", hal::kVendorSystem, " has no ", hal::kVendorLibraryFile);
}

void Vendor::lose(const std::string& reason) {
  if (!library_.exchange(nullptr)) return;
  give_up(concat("DirectML has stopped working on ", adapter_.name, ": ", reason));
}

void Vendor::give_up(const std::string& reason) {
  std::lock_guard lock(state_mutex_);
  absence_ = reason;
  warn_once(concat(reason, ". The plugin's own shaders do its work"));
}

bool Vendor::trusts(VendorKind kind, const VendorCase& which,
                    const std::function<Verdict()>& trial) {
  std::lock_guard lock(trial_mutex_);
  if (refused_kinds_.contains(kind.index())) return false;
  if (auto known = trusted_.find(which); known != trusted_.end()) return known->second;
  Verdict verdict = trial();
  // A library is within its rights to sum in float16 when allowed to, or to rectify a NaN to zero.
  const hal::VendorOperation& operation = which.operation;
  if (verdict == Verdict::kWrong && !operation.half_precision && !operation.biased) refuse(kind);
  if (trusted_.size() == kMostCases) trusted_.clear();
  return trusted_[which] = verdict == Verdict::kRight;
}

void Vendor::refuse(VendorKind kind) {
  refused_kinds_.insert(kind.index());
  std::lock_guard lock(state_mutex_);
  if (wrong_kinds_.empty()) {
    warn_once(concat("DirectML got a trial ", kind.name(), " wrong on ", adapter_.name,
                     ". The plugin's own shaders take over this kind of operator, and any other "
                     "that fails its trial. A newer driver may mend it"));
  }
  wrong_kinds_ += concat(wrong_kinds_.empty() ? "" : ", ", kind.name());
}

std::string Vendor::state() {
  std::lock_guard lock(state_mutex_);
  if (!absence_.empty()) return absence_;
  return wrong_kinds_.empty() ? "in use" : "in use, but not for what it got wrong: " + wrong_kinds_;
}

}  // namespace tfdml
