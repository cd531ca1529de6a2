// What a device knows of its vendor library, DirectML.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "hal/vendor.h"
#include "runtime/channel.h"

namespace tfdml {

// Operations that are likely to share a kernel, and so a speed and its faults.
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
  double work = 0;                  // Multiply-adds. It cannot be split, so it must fit the budget.
  Region a, b, bias, out, scratch;  // The bias and the scratch may be empty.
};

// All that decides which of the library's operators a problem reaches.
struct VendorCase {
  hal::VendorOperation operation;
  int halvings = 0;
  std::array<uint64_t, 3> misalignments = {};

  auto operator<=>(const VendorCase&) const = default;
};

class Vendor {
 public:
  Vendor(Channel& channel, const hal::Adapter& adapter) : channel_(channel), adapter_(adapter) {}

  // Loads it at first use. Null if there is none, or it has been lost.
  hal::VendorLibrary* library();
  double work_limit(VendorKind kind);
  // Where the library declines or has been lost, these give null and false.
  std::shared_ptr<hal::VendorOperator> compile(const hal::VendorOperation& operation);
  bool dispatch(const VendorDispatch& dispatch);
  // "in use", with the kinds that failed their trial, or why it is not. Call library() first.
  std::string state();

  enum class Verdict { kRight, kWrong, kUnsupported };
  // Calls `trial` at the first use of a case. Meanwhile other threads wait.
  bool trusts(VendorKind kind, const VendorCase& which, const std::function<Verdict()>& trial);

 private:
  template <class Action>
  auto with_library(Action action);
  void load();
  void lose(const std::string& reason);
  void give_up(const std::string& reason);
  void refuse(VendorKind kind);

  Channel& channel_;
  const hal::Adapter& adapter_;
  std::mutex load_mutex_;
  std::atomic<bool> loaded_ = false;
  std::atomic<hal::VendorLibrary*> library_ = nullptr;
  std::mutex trial_mutex_;
  std::map<VendorCase, bool> trusted_;
  std::set<size_t> refused_kinds_;
  std::mutex state_mutex_;
  std::string absence_;      // Why there is no library.
  std::string wrong_kinds_;  // With commas between them.
};

}  // namespace tfdml
