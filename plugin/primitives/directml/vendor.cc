#include "primitives/directml/vendor.h"

#include "base/error.h"
#include "primitives/directml/vendor_launch.h"
#include "primitives/directml/vendor_trial.h"
#include "runtime/commands/plan.h"
#include "runtime/settings.h"
#include "runtime/tuner.h"

namespace tfdml {
namespace {

// The first is what work gets that has not been timed.
enum Contender { kShaders, kVendor, kVendorInHalfPrecision };

bool is_available(Device& device) {
  const Settings& set = settings();
  bool wanted = set.directml == Settings::DirectML::kAlways ||
                (set.directml == Settings::DirectML::kUnlessGemmIsForced && !set.forces_gemm());
  return wanted && !is_rehearsing() && device.vendor().library();
}

bool offer_as(VendorForm form, Device& device, const Operands& operands,
              const Contenders& contenders) try {
  std::optional<VendorProblem> problem = form.of(operands, contenders);
  std::optional<int> halvings = problem ? halvings_to_fit(device, *problem) : std::nullopt;
  if (!halvings) return false;
  form.halvings = *halvings;
  auto misalignment = [](const View& view) { return view.address % hal::kVendorAlignment; };
  VendorCase which{
      problem->describe(),
      form.halvings,
      {misalignment(problem->a), misalignment(problem->b), misalignment(problem->out)}};
  auto trial = [&] {
    discard_timing();
    return try_vendor(device, operands, contenders, form);
  };
  if (!device.vendor().trusts(problem->kind, which, trial) ||
      !launch_on_vendor(device, *problem, form.halvings)) {
    return false;
  }
  if (!form.fused) apply(device, operands.epilogue);
  return true;
} catch (const Error& error) {
  if (error.code() != ErrorCode::kResourceExhausted) throw;
  return false;  // Our shaders may need less room.
}

bool offer(int contender, Device& device, const Operands& operands, const Contenders& contenders) {
  refuse_to_be_planned();
  bool half_precision = contender == kVendorInHalfPrecision;
  return offer_as({half_precision, true}, device, operands, contenders) ||
         offer_as({half_precision, false}, device, operands, contenders);
}

Dims tuning_key(const VendorProblem& problem, const Operands& operands) {
  Dims key{static_cast<int64_t>(problem.kind.index()), operands.epilogue != nullptr,
           operands.bias.has_value()};
  for (const View* view : {&problem.a, &problem.b, &problem.out}) {
    key.insert(key.end(), view->shape.begin(), view->shape.end());
    key.push_back(view->strides.back());
  }
  return key;
}

}  // namespace

void run_faster(Device& device, Operands operands, const Contenders& contenders) {
  bool spans = is_spanning(operands.a.address | operands.b.address | operands.out.address);
  auto problem = is_available(device) && !spans ? contenders.for_vendor(operands) : std::nullopt;
  if (!problem) return contenders.by_shaders(operands);
  if (operands.epilogue) operands.bias = operands.epilogue->as_bias(operands.out);
  // One that cannot take the work passes it to the one before.
  auto run = [&](int contender) {
    for (; contender != kShaders; --contender) {
      if (offer(contender, device, operands, contenders)) return;
    }
    contenders.by_shaders(operands);
  };
  int last = problem->kind.float16 ? kVendorInHalfPrecision : kVendor;
  if (settings().directml == Settings::DirectML::kAlways) return run(last);
  run_tuned(device, tuning_key(*problem, operands), problem->work(), last + 1, run);
}

}  // namespace tfdml
