// What a device knows of its vendor library, which on Direct3D 12 is DirectML.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "hal/vendor.h"
#include "runtime/address.h"

namespace tfdml {

// Operations that are likely to share a kernel, and so are trusted and timed together.
struct VendorKind {
  enum class Role { kMatmul, kConvolution, kInputGradient, kFilterGradient };
  static constexpr size_t kCount = 32;

  Role role = Role::kMatmul;
  bool float16 = false;
  bool volumes = false;
  bool grouped = false;

  size_t index() const {
    return static_cast<size_t>(role) * 8 + float16 * 4 + volumes * 2 + grouped;
  }
  std::string name() const;
};

struct VendorDispatch {
  const std::shared_ptr<hal::VendorOperator>& compiled;
  VendorKind kind;
  double work = 0;            // Multiply-adds. It cannot be split, so it must fit the budget.
  Region a, b, out, scratch;  // The scratch may be empty.
};

class Vendor {
 public:
  Vendor(hal::Device& device, const hal::Adapter& adapter) : device_(device), adapter_(adapter) {}

  // Loads it at first use. Null if there is none, or it has been lost.
  hal::VendorLibrary* library();
  void lose(const std::string& reason);
  // "in use", with the kinds that failed their trial, or why it is not. Call library() first.
  std::string state();

  enum class Verdict { kRight, kWrong, kUnsupported };
  // Calls `check` at the first use of a kind. Meanwhile other threads wait, and this one is told
  // not to trust the kind, so that `check` can get our shaders' answer in the ordinary way.
  template <class Check>
  bool trusts(VendorKind kind, Check check) {
    std::atomic<Trust>& trust = trust_[kind.index()];
    if (trust == Trust::kTrusted) return true;
    std::lock_guard lock(check_mutex_);
    if (trust == Trust::kUnknown) {
      trust = Trust::kRefused;
      try {
        if (accept(kind, check())) trust = Trust::kTrusted;
      } catch (...) {
        trust = Trust::kUnknown;
        throw;
      }
    }
    return trust == Trust::kTrusted;
  }

 private:
  enum class Trust { kUnknown, kRefused, kTrusted };

  void load();
  void give_up(const std::string& reason);
  bool accept(VendorKind kind, Verdict verdict);

  hal::Device& device_;
  const hal::Adapter& adapter_;
  std::mutex load_mutex_;
  std::atomic<bool> loaded_ = false;
  std::atomic<hal::VendorLibrary*> library_ = nullptr;
  std::recursive_mutex check_mutex_;
  std::array<std::atomic<Trust>, VendorKind::kCount> trust_ = {};
  std::mutex state_mutex_;
  std::string absence_;      // Why there is no library.
  std::string wrong_kinds_;  // With commas between them.
};

}  // namespace tfdml
