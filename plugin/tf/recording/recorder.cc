#include "tf/recording/recorder.h"

#include <cmath>
#include <cstring>
#include <mutex>

#include "runtime/commands/hazards.h"
#include "runtime/stats.h"
#include "tf/kernel/shape_kernels.h"
#include "tf/recording/format.h"

namespace tfdml::recording {
namespace {

constexpr int64_t kMostKeptFloatBytes = 16 << 10;
constexpr uint64_t kMostKeptUploadBytes = 256 << 10;

struct Recorder {
  std::recursive_mutex mutex;  // Held through a call, so that the order is the queue's.
  bool keeps_values = false;
  std::string file, problem;
  RegionSet defined;
  std::vector<View> variables;  // Of the call in hand.
};
Recorder& recorder = *new Recorder;

View as_bytes(Address address, uint64_t bytes) {
  return View::dense(address, DType::kUint8, {static_cast<int64_t>(bytes)});
}

std::string values_of(Device& device, const View& view, int64_t bytes) {
  std::string values(bytes, 0);
  if (is_on_host(view)) return values.assign(static_cast<const char*>(pointer_to(view)), bytes);
  device.memory.download(values.data(), view.address, bytes);
  return values;
}

// Of its first values, if they are float32.
std::string range_of(Device& device, const View& view) {
  std::vector<float> values{-0.1f, 0.1f};
  if (view.dtype == DType::kFloat32) {
    values.resize(kMostKeptFloatBytes / sizeof(float));
    device.memory.download(values.data(), view.address, kMostKeptFloatBytes);
    std::ranges::replace_if(values, [](float each) { return !(std::abs(each) < 1e3f); }, 0.0f);
  }
  return proto::real(kLeast, std::ranges::min(values)) +
         proto::real(kMost, std::ranges::max(values));
}

void note_read(Device& device, const View& view) {
  if (view.empty() || is_on_host(view) || recorder.defined.overlaps(view.region())) return;
  if (is_spanning(view.address)) recorder.problem = "a tensor spans buffers";
  recorder.defined.add(view.region());
  bool is_noise = accumulator_of(view.dtype) == DType::kFloat32 &&
                  view.bytes() > (recorder.keeps_values ? INT64_MAX : kMostKeptFloatBytes);
  std::string content = is_noise ? range_of(device, view)
                                 : proto::bytes(kValues, values_of(device, view, view.bytes()));
  recorder.file += proto::bytes(kPreset, encode(view) + content);
}

void note_written(const View& view) {
  if (!view.empty() && !is_on_host(view)) recorder.defined.add(view.region());
}

}  // namespace

void start(bool keeps_values) {
  std::lock_guard lock(recorder.mutex);
  recorder.keeps_values = keeps_values;
  recorder.file = proto::bytes(kOpList, bytes_of(*Buffer(api::TF_GetAllOpList())));
  recorder.problem.clear();
  recorder.defined.clear();
  is_on = true;
}

std::string finish() {
  std::lock_guard lock(recorder.mutex);
  is_on = false;
  if (recorder.problem.empty()) return std::move(recorder.file);
  throw Error(ErrorCode::kUnimplemented, "the work cannot be recorded, as ", recorder.problem);
}

bool record_call(Context& context, const std::function<bool()>& run) {
  std::lock_guard lock(recorder.mutex);
  if (!context.node.kernel || is_shape_kernel(context.node.kernel)) return run();
  std::vector<std::string> inputs;
  bool has_variants = false;
  for (int i = 0; i < context.input_count(); ++i) {
    const View& view = context.given(i);
    has_variants |= view.dtype == DType::kVariant;
    inputs.push_back(encode(view));
    if (size_of(view.dtype) == 0 || view.empty()) continue;
    note_read(context.device, view);
    if (is_on_host(view)) {
      inputs.back() += proto::bytes(kValues, values_of(context.device, view, view.bytes()));
    }
  }
  recorder.variables.clear();
  auto work_so_far = [] { return stats().dispatches + stats().uploads; };
  uint64_t before = work_so_far();
  if (!run()) {
    recorder.problem = concat(context.op(), " has run on the host");
    return false;
  }
  // All that such a kernel can do is have TensorFlow copy a tensor, which is recorded apart.
  bool only_assigns = context.op() == "AssignVariableOp";
  if (work_so_far() == before || only_assigns) return true;
  if (has_variants) recorder.problem = concat(context.op(), " works on a list");
  for (size_t i = 0; i < recorder.variables.size(); ++i) inputs[i] = encode(recorder.variables[i]);
  std::string call =
      proto::bytes(kCallOp, context.op()) + proto::bytes(kCallNode, context.attributes.encode());
  for (const std::string& input : inputs) call += proto::bytes(kCallInput, input);
  for (int i = 0; i < context.output_count(); ++i) {
    View output = context.made(i).value_or(View::dense(0, context.output_dtype(i), {0}));
    note_written(output);
    call += proto::bytes(kCallOutput, encode(output));
  }
  recorder.file += proto::bytes(kCall, call);
  return true;
}

void note_variables(Device& device, std::span<const View> variables) {
  std::lock_guard lock(recorder.mutex);
  recorder.variables.assign(variables.begin(), variables.end());
  for (const View& variable : variables) note_read(device, variable);
}

void record_upload(Address target, const void* values, uint64_t bytes) {
  std::lock_guard lock(recorder.mutex);
  // Its reader will then find a preset, which a timed run need not send over the bus.
  if (bytes == 0 || (bytes > kMostKeptUploadBytes && !recorder.keeps_values)) return;
  View view = as_bytes(target, bytes);
  note_written(view);
  recorder.file += proto::bytes(
      kUpload, encode(view) + proto::bytes(kValues, {static_cast<const char*>(values), bytes}));
}

void record_download(Device& device, Address source, uint64_t bytes) {
  std::lock_guard lock(recorder.mutex);
  note_read(device, as_bytes(source, bytes));
  recorder.file += proto::bytes(kDownload, encode(as_bytes(source, bytes)));
}

void record_copy(Device& device, const View& source, const View& target) {
  std::lock_guard lock(recorder.mutex);
  note_read(device, source);
  note_written(target);
  recorder.file += proto::bytes(
      kCopy, proto::bytes(kCallInput, encode(source)) + proto::bytes(kCallInput, encode(target)));
}

}  // namespace tfdml::recording
