// Vulkan's declarations, and the pieces that the back end's files share.
#pragma once

#include <glad/vulkan.h>

#include <utility>
#include <vector>

#include "hal/device.h"

namespace tfdml::hal::vulkan {

// Throws the error that hal/device.h promises for `result`.
void check(VkResult result, const char* action);

bool has_extension(VkPhysicalDevice adapter, const char* name);
// The family of the queue to use, or -1.
int compute_queue_family(VkPhysicalDevice adapter);
std::unique_ptr<Device> open_device(VkPhysicalDevice adapter, const Features& features, bool debug);

// Owns an object of a device. `destroy` is the loader's pointer to the function that frees it.
template <class Handle, auto& destroy>
class Owned {
 public:
  explicit Owned(VkDevice device) : device_(device) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { reset(); }

  void reset() {
    if (handle_) destroy(device_, std::exchange(handle_, VK_NULL_HANDLE), nullptr);
  }

  // Calls one of the vkCreate functions.
  template <class Create, class Info>
  void create(Create function, const Info& info, const char* action) {
    Handle created = VK_NULL_HANDLE;
    check(function(device_, &info, nullptr, &created), action);
    handle_ = created;
  }
  operator Handle() const { return handle_; }

 private:
  VkDevice device_;
  Handle handle_ = VK_NULL_HANDLE;
};

}  // namespace tfdml::hal::vulkan
