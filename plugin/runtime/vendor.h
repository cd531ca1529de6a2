// What a device knows of its vendor library, DirectML.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "hal/vendor.h"
#include "runtime/address.h"
#include "runtime/trust.h"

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
  // Calls `check` at the first use of a kind.
  template <class Check>
  bool trusts(VendorKind kind, Check check) {
    return trust_.holds(kind.index(), [&] { return accept(kind, check()); });
  }

 private:
  void load();
  void give_up(const std::string& reason);
  bool accept(VendorKind kind, Verdict verdict);

  hal::Device& device_;
  const hal::Adapter& adapter_;
  std::mutex load_mutex_;
  std::atomic<bool> loaded_ = false;
  std::atomic<hal::VendorLibrary*> library_ = nullptr;
  Trust trust_{VendorKind::kCount};
  std::mutex state_mutex_;
  std::string absence_;      // Why there is no library.
  std::string wrong_kinds_;  // With commas between them.
};

}  // namespace tfdml
