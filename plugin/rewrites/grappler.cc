// The plugin's say in how TensorFlow optimises graphs.
#include <algorithm>
#include <optional>

#include "base/log.h"
#include "fusion/passes.h"
#include "fusion/program/program.h"
#include "graph/static_shapes.h"
#include "rewrites/float8_casts.h"
#include "rewrites/passes.h"
#include "rewrites/update_if.h"
#include "runtime/settings.h"
#include "tf/abi/device_abi.h"
#include "tf/abi/handles.h"
#include "tf/abi/versions.h"
#include "tf/device/plugin.h"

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
enum Pass { kPinToHost = 8, kLayout = 7, kRemapping = 6 };
constexpr int kImplementationSelector = 1;  // Counted from the first.

bool can_fuse = false;

using CountNames = api::Function<void(const void*, int*, size_t*, TF_Status*)>;
using ListNames = api::Function<void(const void*, char**, size_t*, int, void*, size_t, TF_Status*)>;

std::set<std::string> node_names(const void* item, const std::string& list) {
  int count = 0;
  size_t bytes = 0;
  call(CountNames(("TF_Get" + list + "Size").c_str()), item, &count, &bytes);
  std::vector<char*> starts(count);
  std::vector<size_t> lengths(count);
  std::string storage(bytes, '\0');
  call(ListNames(("TF_Get" + list).c_str()), item, starts.data(), lengths.data(), count,
       storage.data(), bytes);
  std::set<std::string> names;
  for (int i = 0; i < count; ++i) {
    std::string_view name(starts[i], lengths[i]);
    names.emplace(name.substr(0, name.rfind(':')));
  }
  return names;
}

// Only a graph that is about to run has every node placed. Converters also call the optimiser, on
// graphs that they go on to save, and those must never hold an op of ours.
bool is_about_to_run(const Graph& graph) {
  return std::ranges::all_of(
      graph.nodes, [](const GraphNode& node) { return node.device.starts_with("/job:"); });
}

// Null for a graph that is not ours to change, or that TensorFlow itself will refuse.
std::optional<Graph> read_graph(std::string_view bytes) {
  try {
    Graph graph(bytes);
    graph.sorted();
    if (is_about_to_run(graph)) return graph;
  } catch (const Declined&) {
  }
  return std::nullopt;
}

void fuse(Graph& graph, const void* item) {
  // A session may feed any node that it keeps; a function has only its arguments.
  bool is_function = std::ranges::count(graph.nodes, "_Arg", &GraphNode::op) > 0;
  std::set<std::string> kept = node_names(item, "NodesToPreserveList");
  std::set<std::string> fetched = is_function ? node_names(item, "FetchNodesList") : kept;
  for (GraphNode& node : graph.nodes) {
    node.must_run = kept.contains(node.name);
    node.is_fetched = fetched.contains(node.name);
  }
  // TensorFlow calls twice, and little is known of what follows a fused op.
  if (!std::ranges::count(graph.nodes, fusion::kFusedOp, &GraphNode::op)) infer_shapes(graph, item);
  rewrites::keep_float64_on_cpu(graph);
  rewrites::round_to_float8_on_gpu(graph);
  rewrites::keep_counters_on_host(graph);
  rewrites::keep_int32_data_on_gpu(graph);
  rewrites::cut_round_trips(graph);
  rewrites::convert_small_conditionals(graph);
  fusion::run_passes(graph);
  graph.sorted();
}

void optimize(void*, const TF_Buffer* input, const void* item, TF_Buffer* output,
              TF_Status* status) {
  report_to(status, [&] {
    std::string_view graph = bytes_of(*input);
    std::string edited;
    try {
      if (std::optional<Graph> editable = read_graph(graph)) {
        bool changed = rewrites::keep_xla_off_the_gpu(*editable);
        changed |= rewrites::replace_nccl(*editable);
        changed |= rewrites::settle_before_host_effects(*editable);
        bool fuses = can_fuse && settings().fusion;
        if (fuses) fuse(*editable, item);
        if (!has_variable_api()) changed |= rewrites::guard_assignments(*editable);
        if (!copies_between_gpus()) changed |= rewrites::send_dead_uploads_from_cpu(*editable);
        if (changed || fuses) graph = edited = editable->encode();
      }
    } catch (const std::exception& error) {
      report_defect(concat("a graph runs unfused, as a pass over it failed (", error.what(), ")"));
    }
    char* copy = new char[graph.size()];
    graph.copy(copy, graph.size());
    *output = {copy, graph.size(), [](void* data, size_t) { delete[] static_cast<char*>(data); }};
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
  try {
    can_fuse = fusion::register_fused_op() && rewrites::register_update_if();
  } catch (const std::exception& error) {
    warn_once(concat("ops will not be fused: ", error.what()));
  }
  // Both assume cuDNN: one transposes images to NCHW, the other emits fused ops unchecked.
  auto& switches = *static_cast<PassSwitches*>(registration->switches);
  size_t count = (switches.header.size - offsetof(PassSwitches, passes)) / sizeof(Switch);
  switches.passes[count - kLayout] = switches.passes[count - kRemapping] = kOff;
  // It moves a function's arguments to the CPU, but leaves their values on the GPU.
  switches.passes[count - kPinToHost] = kOff;
  // It would swap in a layer's cuDNN body, where a GRU that was saved by a build without CUDA has
  // its gates in the wrong order.
  switches.passes[kImplementationSelector] = kOff;
}

}  // namespace tfdml
