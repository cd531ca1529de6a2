// The process's adapters and devices.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/adapters.h"
#include "runtime/device.h"

namespace tfdml {

class Platform {
 public:
  // Never destroyed: TensorFlow frees tensors until the process is gone.
  static Platform& get();

  const std::vector<ListedAdapter>& adapters() const { return adapters_; }
  int device_count() const { return static_cast<int>(devices_.size()); }
  // Why there is no device; empty if there is one.
  const std::string& problem() const { return problem_; }

  const ListedAdapter& adapter(int ordinal) const;
  // Opens it at first use.
  Device& device(int ordinal);
  std::vector<Device*> open_devices();

  // For the end of the process. A driver may crash if it is unloaded with work in flight, or with
  // its devices open; but once C's destructors have begun, closing them is no safer.
  static void close();
  static void stop();

 private:
  Platform();
  static void disown();

  std::unique_ptr<hal::Backend> backend_;
  std::vector<ListedAdapter> adapters_;
  std::string problem_;
  static inline std::atomic<int> opener_ = 0;  // The process that opened the devices.
  std::mutex mutex_;
  std::vector<std::unique_ptr<Device>> devices_;
};

}  // namespace tfdml
