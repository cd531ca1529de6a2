// The process's adapters and devices.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/adapters.h"
#include "runtime/device.h"

namespace tfdml {

class Platform {
 public:
  // Never destroyed: TensorFlow frees tensors until the process is gone.
  static Platform& get();

  // Until settle() or the first device(), these four follow the environment as it changes. No
  // driver is loaded while it hides every adapter, unless adapters() asks.
  std::vector<ListedAdapter> adapters();
  int device_count();
  // Why there is no device; empty if there is one.
  std::string problem();
  ListedAdapter adapter(int ordinal);
  void settle();
  // Whether some choice of the environment would give a device.
  bool has_usable_adapter();

  // Opens it at first use.
  Device& device(int ordinal);
  std::vector<Device*> open_devices();

  // For the end of the process. A driver may crash if it is unloaded with work in flight, or with
  // its devices open; but once C's destructors have begun, closing them is no safer.
  static void close();
  static void stop();

 private:
  Platform() = default;
  void choose(bool lists_hidden);
  void examine_chosen();
  static void disown();

  std::unique_ptr<hal::Backend> backend_;
  std::optional<std::vector<hal::Adapter>> found_;
  std::string failure_;  // Of loading the back end.
  Visibility visibility_;
  bool is_settled_ = false;
  std::vector<ListedAdapter> adapters_;
  static inline std::atomic<int> opener_ = 0;  // The process that opened the devices.
  std::mutex mutex_;
  std::vector<std::unique_ptr<Device>> devices_;
};

}  // namespace tfdml
