#include "tf/kernel/replay.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/commands/plan.h"
#include "runtime/commands/trace.h"
#include "runtime/tuner.h"

namespace tfdml {

struct KernelPlan {
  struct Output {
    int index;
    Dims shape;
    std::vector<int> reusable;
  };

  Dims key;
  bool exists = false;
  Plan plan;  // Its first slots are the inputs.
  std::vector<Output> outputs = {};
};

namespace {

// An eager op has one node for all the shapes that a program gives it.
constexpr size_t kMostPlansOfANode = 64;
constexpr int64_t kMostHostBytes = 512;
constexpr Address kAlignment = 64;

const View& input_of(Context& context, std::span<const View> variables, int index) {
  return index < std::ssize(variables) ? variables[index] : context.given(index);
}

// All that a plan rests on. False if that is too much.
bool describe_call(Context& context, std::span<const View> variables, Dims& key) {
  key.assign({Plan::epoch, context.device.ordinal(), is_determinism_required()});
  for (int i = 0; i < context.input_count(); ++i) {
    const View& view = input_of(context, variables, i);
    bool on_host = is_on_host(view);
    if (size_of(view.dtype) == 0 || is_spanning(view.address) ||
        (on_host ? view.bytes() > kMostHostBytes : view.address % kAlignment)) {
      return false;
    }
    key.push_back(view.rank() << 16 | static_cast<int>(view.dtype) << 1 | on_host);
    key.insert(key.end(), view.shape.begin(), view.shape.end());
    if (!on_host || view.empty()) continue;
    size_t start = key.size();
    key.resize(start + ceil_div(view.bytes(), sizeof key[0]));
    std::memcpy(&key[start], pointer_to(view), view.bytes());
  }
  return true;
}

// Null if it is worth trying again later.
std::shared_ptr<KernelPlan> make_plan(Context& context, std::span<const View> variables,
                                      Kernel kernel, const Dims& key) {
  auto made = std::make_shared<KernelPlan>();
  made->key = key;
  Plan& plan = made->plan;
  std::vector<View> inputs;
  for (int i = 0; i < context.input_count(); ++i) {
    View& view = inputs.emplace_back(input_of(context, variables, i));
    if (Address slot = plan.new_slot(); !is_on_host(view)) view.address = slot;
  }
  std::vector<DType> dtypes;
  for (int i = 0; i < context.output_count(); ++i) dtypes.push_back(context.output_dtype(i));
  try {
    Plan::Making making(plan);
    Context planning(context, context.node, inputs, dtypes);
    planning.place_output = [&](int index, const Dims& shape, std::span<const int> reusable) {
      View view = View::dense(plan.new_slot(), dtypes[index], shape);
      if (std::cmp_greater(view.bytes(), context.device.memory.largest_buffer())) {
        refuse_to_be_planned();
      }
      plan.steps.push_back({Plan::Step::kOutput, view.address, made->outputs.size()});
      made->outputs.push_back({index, shape, {reusable.begin(), reusable.end()}});
      return view;
    };
    kernel(planning);
    made->exists = true;
  } catch (const Unplannable& refusal) {
    if (refusal.is_for_now) return nullptr;
  } catch (const Declined&) {
    // The usual way meets the same, and knows what to do.
  } catch (const Error&) {
  }
  if (!made->exists) plan.steps.clear();
  return made;
}

void launch_plan(Context& context, std::span<const View> variables, const KernelPlan& planned) {
  using Step = Plan::Step;
  Device& device = context.device;
  thread_local std::vector<Address> addresses;
  addresses.assign(planned.plan.slots, 0);
  for (int i = 0; i < context.input_count(); ++i)
    addresses[i] = input_of(context, variables, i).address;
  auto real = [](Address made_up) { return addresses[buffer_of(made_up)] + offset_of(made_up); };
  auto next = planned.plan.steps.begin(), end = planned.plan.steps.end();
  try {
    for (; next != end; ++next) {
      if (next->kind == Step::kDispatch) {
        Binding bindings[kMaxTensors];
        Binding* last = bindings;
        for (const auto& [first, access] : next->bindings) {
          Address shift = real(first) - first;
          *last++ = {first + shift,
                     {{access.region.begin + shift, access.region.end + shift}, access.writes}};
        }
        device.commands.dispatch(
            next->shader,
            {{bindings, last}, next->bytes, static_cast<int64_t>(next->number), next->work});
      } else if (next->kind == Step::kOutput) {
        const auto& [index, shape, reusable] = planned.outputs[next->number];
        addresses[buffer_of(next->address)] = context.output(index, shape, reusable).address;
      } else if (next->kind == Step::kAllocate) {
        addresses[buffer_of(next->address)] = device.memory.allocate(next->number);
      } else if (next->kind == Step::kFree) {
        device.memory.free(real(next->address));
      } else if (next->kind == Step::kCall) {
        next->call(real(next->address));
      } else {
        device.memory.upload(real(next->address), next->bytes.data(), next->number);
      }
    }
  } catch (...) {
    for (; next != end; ++next) {
      if (next->kind == Step::kFree && real(next->address)) device.memory.free(real(next->address));
    }
    throw;
  }
}

}  // namespace

bool try_to_replay(Context& context, std::span<const View> variables, Kernel kernel) {
  // A profile names the parts of a fused op, which a plan does not.
  if (!(context.handle || context.is_played) || trace::is_on || settings().debug) return false;
  thread_local Dims key;
  if (!describe_call(context, variables, key)) return false;
  auto& [mutex, plans] = context.node.plans;
  std::shared_ptr<const KernelPlan> found;
  std::unique_lock lock(mutex);
  auto at = std::ranges::find_if(plans, [](const auto& each) { return each->key == key; });
  if (at != plans.end()) {
    found = *at;
    std::rotate(plans.begin(), at, at + 1);
  }
  lock.unlock();
  if (!found) {
    if (!(found = make_plan(context, variables, kernel, key))) return false;
    lock.lock();
    if (plans.size() == kMostPlansOfANode) plans.pop_back();
    plans.insert(plans.begin(), found);
    lock.unlock();
  }
  if (found->exists) launch_plan(context, variables, *found);
  return found->exists;
}

}  // namespace tfdml
