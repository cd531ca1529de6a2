// The shaders that a device's driver has compiled. Any thread may use it.
#pragma once

#include <vector>

#include "runtime/channel.h"

namespace tfdml {

class Pipelines {
 public:
  explicit Pipelines(Channel& channel);

  // Compiles it at first use.
  const hal::Pipeline& of(const hal::Shader& shader);

 private:
  friend class Device;

  Channel& channel_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<hal::Pipeline>> compiled_;
};

}  // namespace tfdml
