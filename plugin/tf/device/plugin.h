// Whether TensorFlow has loaded the plugin, and with what outcome.
#pragma once

#include <string>

namespace tfdml {

struct PluginState {
  int loads = 0;
  // It may yet have no device: CUDA_VISIBLE_DEVICES counts until TensorFlow first lists them.
  bool is_accepted = false;
  std::string refusal;  // Why it is not.
  bool left_to_cuda = false;

  int devices() const;
  // Why there are none.
  std::string problem() const;
  // Only the first load registers anything.
  bool is_registering() const { return loads == 1 && is_accepted; }
  // "GPU", or a type that nothing else has and no op runs on.
  const char* device_type() const;
};

const PluginState& plugin_state();

}  // namespace tfdml
