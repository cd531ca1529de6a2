// The plugin's say in how TensorFlow optimises graphs.
#include <cstring>

#include "tf/device_abi.h"
#include "tf/handles.h"
#include "tf/plugin.h"

namespace tfdml {
namespace {

enum Switch : int { kDefault, kOff };

struct PassSwitches {
  abi::Header header;
  Switch passes[19];  // At most: TensorFlow's size says how many it has.
};

struct Optimizer {
  abi::Header header;
  void* (*create)();
  void (*optimize)(void*, const TF_Buffer*, const void* item, TF_Buffer*, TF_Status*);
  void (*destroy)(void*);
};

// Counted from the last switch, as one was added in the middle.
enum Pass { kLayout = 7, kRemapping = 6 };

void optimize(void*, const TF_Buffer* input, const void*, TF_Buffer* output, TF_Status* status) {
  report_to(status, [&] {
    char* graph = new char[input->length];
    std::memcpy(graph, input->data, input->length);
    *output = {graph, input->length, [](void* data, size_t) { delete[] static_cast<char*>(data); }};
  });
}

}  // namespace

struct OptimizerRegistration {
  abi::Header header;
  abi::Version version;
  const char* device_type;
  void* switches;
  void* optimizer;
};

TFDML_EXPORT void TF_InitGraph(OptimizerRegistration* registration, TF_Status*) {
  registration->device_type = plugin_state().device_type();
  static_cast<Optimizer*>(registration->optimizer)->optimize = optimize;
  if (!plugin_state().is_registering()) return;
  // Both assume cuDNN: one transposes images to NCHW, the other emits fused ops unchecked.
  auto& switches = *static_cast<PassSwitches*>(registration->switches);
  size_t count = (switches.header.size - offsetof(PassSwitches, passes)) / sizeof(Switch);
  switches.passes[count - kLayout] = switches.passes[count - kRemapping] = kOff;
}

}  // namespace tfdml
