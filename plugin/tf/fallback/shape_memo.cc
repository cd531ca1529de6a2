#include "tf/fallback/shape_memo.h"

#include <memory>
#include <mutex>
#include <unordered_map>

#include "tf/kernel/context.h"
#include "tf/kernel/shape_kernels.h"

namespace tfdml {
namespace {

constexpr size_t kMostRemembered = 256;

struct Remembered {
  using Outputs = std::vector<std::pair<Dims, std::string>>;

  std::mutex mutex;
  std::unordered_map<std::string, Outputs> by_inputs;
};

Remembered& remembered_by(Node& node) {
  return *node.state([] { return std::make_shared<Remembered>(); });
}

std::optional<std::string> small_contents(const View& view) {
  if (size_of(view.dtype) == 0 || view.elements() > kMostShapeValues) return std::nullopt;
  if (view.empty()) return "";
  if (!is_on_host(view)) return std::nullopt;
  return std::string(static_cast<const char*>(pointer_to(view)), view.bytes());
}

}  // namespace

ShapeMemo::ShapeMemo(Context& context) : context_(context) {
  std::string key;
  auto append = [&](int64_t size) { key.append(reinterpret_cast<char*>(&size), sizeof size); };
  for (int i = 0; i < context.input_count(); ++i) {
    std::optional<std::string> contents = small_contents(context.given(i));
    if (!contents) return;
    append(context.rank(i));
    for (int64_t size : context.shape(i)) append(size);
    key += *contents;
  }
  key_ = std::move(key);
}

bool ShapeMemo::try_recall() {
  if (!key_) return false;
  Remembered& memory = remembered_by(context_.node);
  std::lock_guard lock(memory.mutex);
  auto found = memory.by_inputs.find(*key_);
  if (found == memory.by_inputs.end()) return false;
  int index = 0;
  for (const auto& [shape, bytes] : found->second) {
    context_.output_values(index++, shape, bytes.data());
  }
  return true;
}

void ShapeMemo::remember(std::span<const HostValue> outputs) {
  if (!key_) return;
  Remembered::Outputs values;
  for (const HostValue& output : outputs) {
    Tensor tensor = tensor_of(output);
    View view = view_of(tensor.get());
    std::optional<std::string> contents = small_contents(view);
    if (!contents) return;
    values.emplace_back(view.shape, *contents);
  }
  Remembered& memory = remembered_by(context_.node);
  std::lock_guard lock(memory.mutex);
  if (memory.by_inputs.size() == kMostRemembered) memory.by_inputs.clear();
  memory.by_inputs.emplace(*key_, std::move(values));
}

}  // namespace tfdml
