#include "primitives/directml/vendor_trial.h"

#include <cmath>

#include "primitives/directml/vendor_launch.h"
#include "primitives/movement/copy.h"
#include "primitives/trial.h"

namespace tfdml {
namespace {

enum class Data {
  kMixedSigns,
  kPositive,  // Sums then grow until, in float16, a term no longer changes them.
  kWithNan,   // Loss scaling needs an activation to pass it on.
};

// Noise with the strides and the alignment of another view.
struct Twin {
  Twin(Device& device, const View& original, float lowest, float highest)
      : storage(noise(device, original.dtype, {elements_to_cover(original)}, lowest, highest)),
        view(original) {
    view.address = storage.address + (original.address - aligned_start(original));
  }

  static Address aligned_start(const View& view) {
    return round_down(view.region().begin, hal::kVendorAlignment);
  }
  static int64_t elements_to_cover(const View& view) {
    return static_cast<int64_t>(view.region().end - aligned_start(view)) / size_of(view.dtype);
  }

  Scratch storage;
  View view;
};

Vendor::Verdict compare_on(Data data, Device& device, const Operands& real,
                           const Contenders& contenders, const VendorForm& form) {
  float lowest = data == Data::kPositive ? 0 : -1;
  // Keeps the results within float16's range at any depth.
  float scale = 1 / std::sqrt(static_cast<float>(form.of(real, contenders)->depth()));
  Twin a(device, real.a, lowest, 1), b(device, real.b, lowest * scale, scale);
  // The results start as noise, so a library that writes nothing, or too much, is found out too.
  Twin theirs(device, real.out, -0.1f, 0.1f), ours(device, real.out, -0.1f, 0.1f);
  Operands operands{a.view, b.view, theirs.view};
  std::optional<Twin> bias;
  if (form.fused) {
    operands.bias = {bias.emplace(device, real.bias->values, -0.25f, 0.25f).view,
                     real.bias->activation};
    // In every float type, a word of ones is a NaN.
    if (data == Data::kWithNan) fill(device, bias->view.slice(0, 0, 1), {UINT32_MAX});
  }
  if (!launch_on_vendor(device, *form.of(operands, contenders), form.halvings)) {
    return Vendor::Verdict::kUnsupported;
  }
  operands.out = ours.view;
  contenders.by_shaders(operands);
  if (operands.bias) operands.bias->apply(device, operands.out);
  float tolerance = real.out.dtype == DType::kFloat16 ? 4e-3f : 1e-3f;
  return agree(device, theirs.storage, ours.storage, tolerance) ? Vendor::Verdict::kRight
                                                                : Vendor::Verdict::kWrong;
}

}  // namespace

std::optional<VendorProblem> VendorForm::of(const Operands& operands,
                                            const Contenders& contenders) const {
  std::optional<VendorProblem> problem = contenders.for_vendor(operands);
  if (!problem || (fused && !(operands.bias && problem->fuse(*operands.bias)))) return std::nullopt;
  problem->operation.half_precision = half_precision;
  return problem;
}

Vendor::Verdict try_vendor(Device& device, const Operands& operands, const Contenders& contenders,
                           const VendorForm& form) try {
  std::vector<Data> rounds{Data::kMixedSigns};
  if (form.half_precision) rounds.push_back(Data::kPositive);
  if (form.fused && !operands.bias->activation.empty()) rounds.push_back(Data::kWithNan);
  for (Data data : rounds) {
    Vendor::Verdict verdict = compare_on(data, device, operands, contenders, form);
    if (verdict != Vendor::Verdict::kRight) return verdict;
  }
  return Vendor::Verdict::kRight;
} catch (const Error& error) {
  if (error.code() != ErrorCode::kResourceExhausted) throw;
  return Vendor::Verdict::kUnsupported;
}

}  // namespace tfdml
