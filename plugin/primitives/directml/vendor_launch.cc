#include "primitives/directml/vendor_launch.h"

#include <algorithm>

#include "primitives/movement/copy.h"

namespace tfdml {
namespace {

constexpr int kMostHalvings = 10;

bool can_be_read(const View& view) {
  return view.address % hal::kVendorAlignment == 0 && std::ranges::min(view.strides) >= 0;
}

// The library may write to the gaps in a tensor, and to the rest of its last word.
bool can_be_written(const View& view) {
  Region region = view.region();
  return can_be_read(view) && view.bytes() % 4 == 0 &&
         region.end - region.begin == static_cast<uint64_t>(view.bytes());
}

bool launch_whole(Device& device, VendorProblem problem) {
  const View target = problem.out;
  std::optional<Scratch> a, b, bias, out, scratch;
  if (!can_be_read(problem.a)) problem.a = a.emplace(converted(device, problem.a, target.dtype));
  if (!can_be_read(problem.b)) problem.b = b.emplace(converted(device, problem.b, target.dtype));
  if (problem.bias && !(can_be_read(*problem.bias) && problem.bias->is_dense())) {
    problem.bias = bias.emplace(converted(device, *problem.bias, target.dtype));
  }
  if (!can_be_written(target)) problem.out = out.emplace(device, target.dtype, target.shape);

  std::shared_ptr<hal::VendorOperator> compiled = device.vendor().compile(problem.describe());
  if (!compiled) return false;
  if (auto bytes = static_cast<int64_t>(compiled->scratch_bytes())) {
    scratch.emplace(device, DType::kUint8, Dims{bytes});
  }
  if (!device.vendor().dispatch(
          VendorDispatch{compiled, problem.kind, problem.work(), problem.a.region(),
                         problem.b.region(), problem.bias ? problem.bias->region() : Region{},
                         problem.out.region(), scratch ? scratch->region() : Region{}})) {
    return false;
  }
  if (out) copy(device, *out, target);
  return true;
}

}  // namespace

std::optional<int> halvings_to_fit(Device& device, VendorProblem problem) {
  double limit = device.vendor().work_limit(problem.kind);
  for (int halvings = 0; halvings <= kMostHalvings; ++halvings) {
    if (problem.work() <= limit) return halvings;
    auto halves = problem.halves();
    if (!halves) break;
    problem = halves->first.work() >= halves->second.work() ? halves->first : halves->second;
  }
  return std::nullopt;
}

bool launch_on_vendor(Device& device, const VendorProblem& problem, int halvings) {
  auto halves = halvings > 0 ? problem.halves() : std::nullopt;
  if (!halves) return launch_whole(device, problem);
  return launch_on_vendor(device, halves->first, halvings - 1) &&
         launch_on_vendor(device, halves->second, halvings - 1);
}

}  // namespace tfdml
