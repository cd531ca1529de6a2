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
  // Model pruning, the implementation selector and so on, up to automatic mixed precision.
  Switch early[9];
  // One or two for oneDNN's mixed precision, by version, then those of `Tail`.
  Switch late[10];
};

struct Optimizer {
  abi::Header header;
  void* (*create)();
  void (*optimize)(void*, const TF_Buffer*, const void* item, TF_Buffer*, TF_Status*);
  void (*destroy)(void*);
};

// Counted from the struct's end, which is the same in every version.
enum Tail { kLayout = 7, kRemapping = 6 };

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
  size_t count = (switches.header.size - offsetof(PassSwitches, late)) / sizeof(Switch);
  switches.late[count - kLayout] = switches.late[count - kRemapping] = kOff;
}

}  // namespace tfdml
