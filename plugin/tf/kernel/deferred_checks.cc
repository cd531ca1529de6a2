#include "tf/kernel/deferred_checks.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include "runtime/stats.h"
#include "tf/fallback/host_twins.h"
#include "tf/kernel/variables.h"

namespace tfdml {
namespace {

// A long loop waits now and then, so as not to hold on to all its inputs.
constexpr size_t kMostDeferred = 256;
constexpr int64_t kMostHeldBytes = 64 << 20, kSmallInputBytes = 64 << 10;
// A step that fails leaves its checks behind.
constexpr size_t kMostFailed = 256;

class Deferred {
 public:
  Deferred(Context& context, std::shared_ptr<Check> own)
      : device(context.device),
        check(std::move(own)),
        node_(context.node.definition, nullptr, context.attributes),
        outputs_(context.output_count()) {
    node_.name = context.node.name;
    if ((message_ = context.fault_message())) return;
    auto holds_indices = [](DType dtype) {
      return dtype == DType::kInt32 || dtype == DType::kInt64;
    };
    bool has_indices = false;
    for (int i = 0; i < context.input_count(); ++i) has_indices |= holds_indices(context.dtype(i));
    for (int i = 0; i < context.input_count(); ++i) {
      bool is_variable = context.dtype(i) == DType::kResource;
      const View& view = is_variable ? context.variable : context.given(i);
      // The values of a table or of logits have no say in the message.
      bool is_held = !is_variable && (!has_indices || holds_indices(view.dtype) ||
                                      view.bytes() <= kSmallInputBytes);
      inputs_.push_back({view, is_held ? context.input_tensor(i) : nullptr});
      if (is_held) held_bytes += view.bytes();
    }
  }

  Error error() {
    std::call_once(once_, [&] {
      error_ = worded_by_cpu();
      inputs_.clear();
    });
    return *error_;
  }

  Device& device;
  const std::shared_ptr<Check> check;
  int64_t held_bytes = 0;
  std::atomic<bool> is_redundant = false;  // An earlier check of its step has failed.

 private:
  Error worded_by_cpu() {
    // Python finds where a node was traced by this.
    std::string place = concat("\n\t [[{{node ", node_.name, "}}]]");
    if (message_) return Error(ErrorCode::kInvalidArgument, message_, place);
    try {
      std::vector<HostValue> values;
      for (const auto& [view, tensor] : inputs_) {
        values.push_back(!tensor            ? uninitialised_host_value(view.dtype, view.shape)
                         : is_on_host(view) ? to_host_value(tensor.get())
                                            : download_value(device, view));
      }
      for (int i = 0; i < count_variables(node_.definition); ++i) {
        values[i] = new_host_variable(values[i], inputs_[i].first.dtype);
      }
      run_as_host_op(node_, values, outputs_);
    } catch (const Error& error) {
      std::string message = error.what();
      if (message.starts_with("{{function_node")) message.erase(0, message.find("}} ") + 3);
      if (error.code() != ErrorCode::kResourceExhausted) {
        return Error(error.code(), message.substr(0, message.find("\n\t [[")), place);
      }
    }
    return Error(ErrorCode::kInvalidArgument, node_.definition.name, " was given invalid data",
                 place);
  }

  Node node_;
  int outputs_;
  const char* message_;
  std::vector<std::pair<View, Tensor>> inputs_;
  std::once_flag once_;
  std::optional<Error> error_;
};

struct Ledger {
  std::mutex mutex;
  std::deque<std::shared_ptr<Deferred>> all;  // Oldest first.
  std::atomic<bool> is_empty = true;

  // What is dropped is returned, as freeing a tensor takes the device's lock.
  std::vector<std::shared_ptr<Deferred>> drop_settled() {
    std::lock_guard lock(mutex);
    auto has_failed = [](const auto& each) { return each->check->state == Check::kFailed; };
    auto excess = std::ranges::count_if(all, has_failed) - static_cast<int64_t>(kMostFailed);
    std::vector<std::shared_ptr<Deferred>> dropped;
    std::erase_if(all, [&](const auto& each) {
      bool drops = each->check->state == Check::kPassed || each->is_redundant ||
                   (has_failed(each) && excess-- > 0);
      if (drops) dropped.push_back(each);
      return drops;
    });
    is_empty = all.empty();
    return dropped;
  }

  std::vector<std::shared_ptr<Deferred>> of_step(int64_t step) {
    std::vector<std::shared_ptr<Deferred>> found;
    std::lock_guard lock(mutex);
    for (const auto& each : all) {
      if (each->check->step == step) found.push_back(each);
    }
    return found;
  }
};
Ledger& ledger = *new Ledger;

}  // namespace

void defer_check(Context& context, std::shared_ptr<Check> check) {
  auto deferred = std::make_shared<Deferred>(context, std::move(check));
  {
    std::lock_guard lock(ledger.mutex);
    ledger.all.push_back(deferred);
    ledger.is_empty = false;
  }
  size_t count = 0;
  int64_t bytes = -deferred->held_bytes;
  for (const auto& each : ledger.of_step(context.step())) {
    if (each != deferred && each->device.checks.has_passed(*each->check)) continue;
    ++count;
    bytes += each->held_bytes;
  }
  ledger.drop_settled();
  if (count > kMostDeferred || bytes > kMostHeldBytes) await_checks(context.step());
}

void await_checks(int64_t step) {
  if (ledger.is_empty) return;
  std::vector<std::shared_ptr<Deferred>> checks = ledger.of_step(step);
  if (checks.empty()) return;
  ++stats().readbacks;
  // So that the GPU has the rest of the step to go on with.
  for (const auto& each : checks) each->device.commands.submit();
  std::shared_ptr<Deferred> failed;
  for (const auto& each : checks) {
    if (each->device.checks.passes(*each->check)) continue;
    each->is_redundant = failed != nullptr;
    if (!failed) failed = each;
  }
  ledger.drop_settled();
  if (failed) throw failed->error();
}

}  // namespace tfdml
