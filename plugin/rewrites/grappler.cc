// The plugin's say in how TensorFlow optimises graphs.
#include <algorithm>
#include <optional>

#include "base/log.h"
#include "fusion/passes.h"
#include "graph/static_shapes.h"
#include "rewrites/float8_casts.h"
#include "rewrites/passes.h"
#include "runtime/settings.h"
#include "tf/abi/device_abi.h"
#include "tf/abi/handles.h"
#include "tf/abi/registry.h"
#include "tf/abi/versions.h"
#include "tf/device/executor.h"
#include "tf/device/plugin.h"
#include "tf/kernel/own_ops.h"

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

thread_local bool is_for_partial_run = false;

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

void mark_kept_nodes(Graph& graph, const void* item) {
  // A session may feed any node that it keeps; a function has only its arguments.
  bool is_function = graph.is_function();
  std::set<std::string> kept = node_names(item, "NodesToPreserveList");
  std::set<std::string> results = node_names(item, "FetchNodesList");
  for (GraphNode& node : graph.nodes) {
    node.must_run = kept.contains(node.name);
    node.is_fetched = is_function ? results.contains(node.name) : node.must_run;
    node.is_result = is_function ? node.must_run : results.contains(node.name);
  }
}

void speed_up(Graph& graph, const void* item) {
  mark_kept_nodes(graph, item);
  // TensorFlow calls twice, and little is known of what follows a fused op.
  if (!std::ranges::count(graph.nodes, kFusedOp, &GraphNode::op)) infer_shapes(graph, item);
  rewrites::keep_float64_on_cpu(graph);
  rewrites::round_to_float8_on_gpu(graph);
  rewrites::keep_counters_on_host(graph);
  rewrites::keep_int32_data_on_gpu(graph);
  rewrites::cut_round_trips(graph);
  rewrites::convert_small_conditionals(graph);
  fusion::run_passes(graph);
  rewrites::defer_checks(graph);
  graph.sorted();
  if (settings().breaks_fusion) throw Error(ErrorCode::kInternal, "a test asked for this");
}

// Empty if the graph is to stay as it is.
std::string rewritten(std::string_view bytes, const void* item, bool speeds_up) {
  std::optional<Graph> graph = read_graph(bytes);
  if (!graph) return {};
  if (std::ranges::none_of(graph->nodes, [](const GraphNode& node) {
        return node.is_one_of({"_Arg", "_Retval"});
      })) {
    has_sessions = true;
  }
  bool changed = rewrites::keep_xla_off_the_gpu(*graph);
  changed |= rewrites::replace_nccl(*graph);
  if (speeds_up) speed_up(*graph, item);
  changed |= rewrites::count_host_trips(*graph);
  if (!copies_between_gpus()) changed |= rewrites::send_dead_uploads_from_cpu(*graph);
  return changed || speeds_up ? graph->encode() : std::string();
}

void optimize(void*, const TF_Buffer* input, const void* item, TF_Buffer* output,
              TF_Status* status) {
  report_to(status, [&] {
    std::string_view graph = bytes_of(*input);
    std::string edited;
    bool speeds_up =
        settings().fusion && !is_for_partial_run && op_definitions().contains(kFusedOp);
    try {
      edited = rewritten(graph, item, speeds_up);
    } catch (const std::exception& error) {
      report_defect(concat("a graph runs unfused, as a pass over it failed (", error.what(), ")"));
      if (speeds_up) edited = rewritten(graph, item, false);
    }
    if (!edited.empty()) graph = edited;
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

// For compat/for_tensorflow/partial_runs.py.
TFDML_EXPORT void tfdml_set_up_partial_run(bool is_setting_up) {
  is_for_partial_run = is_setting_up;
}

TFDML_EXPORT void TF_InitGraph(OptimizerRegistration* registration, TF_Status*) {
  registration->device_type = plugin_state().device_type();
  static_cast<Optimizer*>(registration->optimizer)->optimize = optimize;
  if (!plugin_state().is_registering()) return;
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
