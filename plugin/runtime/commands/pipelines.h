// The shaders that a device's driver has compiled. Any thread may use it.
#pragma once

#include <map>
#include <shared_mutex>
#include <tuple>
#include <vector>

#include "runtime/channel.h"

namespace tfdml {

// A shader, on one device.
struct Compiled : hal::Shader {
  std::string own_name;
  hal::Source own_source;
  std::mutex compiling;
  // The channel's mutex guards the rest. The pipeline is null until it is needed, and again once
  // the cache has dropped it.
  std::unique_ptr<hal::Pipeline> pipeline;
  uint64_t last_use = 0;
  bool is_dropped = false;
};

class Pipelines {
 public:
  explicit Pipelines(Channel& channel);

  // Of a shader that was built ahead.
  std::shared_ptr<Compiled> of(const hal::Shader& shader);
  // The kernel that this code makes of a template. Its code is all that tells it from another.
  std::shared_ptr<Compiled> generate(const hal::Shader& form, hal::Source source,
                                     std::string_view name);
  // Unless another thread does, or has. The channel's mutex is not held.
  void compile(const std::shared_ptr<Compiled>& shader);
  size_t generated_count();

 private:
  friend class Device;

  struct Key {
    uint32_t form, tensors;
    const hal::Source* source;

    bool operator<(const Key& other) const {
      return std::tie(form, tensors, *source) < std::tie(other.form, other.tensors, *other.source);
    }
  };

  void keep(std::shared_ptr<Compiled> generated);
  void clear();

  Channel& channel_;
  // Held to share while a driver compiles, and alone to close it.
  std::shared_mutex open_;
  // The channel's mutex guards these. What the cache has dropped, a plan may bring back.
  std::vector<std::shared_ptr<Compiled>> built_;
  std::multimap<Key, std::shared_ptr<Compiled>> generated_;
};

}  // namespace tfdml
