#include "primitives/vendor.h"

#include <algorithm>

#include "base/error.h"
#include "primitives/copy.h"
#include "primitives/matmul.h"
#include "primitives/trial.h"
#include "primitives/vendor_problem.h"
#include "runtime/settings.h"
#include "runtime/tuner.h"

namespace tfdml {
namespace {

using Role = VendorKind::Role;
using Verdict = Vendor::Verdict;

// Past this many, the pieces are too small for DirectML to gain on our shaders.
constexpr double kMostPieces = 1024;

bool is_available(Device& device) {
  const Settings& set = settings();
  bool wanted = set.directml == Settings::DirectML::kAlways ||
                (set.directml == Settings::DirectML::kUnlessGemmIsForced && !set.forces_gemm());
  return wanted && device.vendor_library();
}

bool can_be_read(const View& view) {
  return view.address % hal::kVendorAlignment == 0 && std::ranges::min(view.strides) >= 0;
}

// The library may write to the gaps in a tensor, and to the rest of its last word.
bool can_be_written(const View& view) {
  Region region = view.region();
  return can_be_read(view) && view.bytes() % 4 == 0 &&
         region.end - region.begin == static_cast<uint64_t>(view.bytes());
}

bool run_whole(Device& device, VendorProblem problem) {
  const View target = problem.out;
  std::optional<Scratch> a, b, out, scratch;
  if (!can_be_read(problem.a)) problem.a = a.emplace(converted(device, problem.a, target.dtype));
  if (!can_be_read(problem.b)) problem.b = b.emplace(converted(device, problem.b, target.dtype));
  if (!can_be_written(target)) problem.out = out.emplace(device, target.dtype, target.shape);

  std::shared_ptr<hal::VendorOperator> compiled = device.compile(problem.describe());
  if (!compiled) return false;
  if (auto bytes = static_cast<int64_t>(compiled->scratch_bytes())) {
    scratch.emplace(device, DType::kUint8, Dims{bytes});
  }
  if (!device.dispatch(VendorDispatch{compiled, problem.kind, problem.work(), problem.a.region(),
                                      problem.b.region(), problem.out.region(),
                                      scratch ? scratch->region() : Region{}})) {
    return false;
  }
  if (out) copy(device, *out, target);
  return true;
}

// The limit is read anew for each piece, since the first pieces' timings raise it.
bool run_in_budget(Device& device, const VendorProblem& problem) {
  if (problem.work() <= device.work_limit(problem.kind)) return run_whole(device, problem);
  auto halves = problem.halves();
  return halves && run_in_budget(device, halves->first) && run_in_budget(device, halves->second);
}

Scratch noise(Device& device, VendorKind kind, const Dims& shape) {
  return noise(device, kind.float16 ? DType::kFloat16 : DType::kFloat32, shape);
}

// The result starts as noise, so a library that writes nothing is found out too.
template <class ByShader>
Verdict compare(Device& device, const VendorProblem& problem, ByShader by_shader) {
  if (!run_whole(device, problem)) return Verdict::kUnsupported;
  std::vector<float> theirs = read_floats(device, problem.out);
  by_shader();
  bool right =
      agree(theirs, read_floats(device, problem.out), problem.kind.float16 ? 4e-3f : 1e-3f);
  return right ? Verdict::kRight : Verdict::kWrong;
}

// With a batch, a broadcast and a transpose.
Verdict try_matmul(Device& device, VendorKind kind) {
  Scratch a = noise(device, kind, {1, 18, 40}), b = noise(device, kind, {2, 24, 40});
  Scratch out = noise(device, kind, {2, 18, 24});
  View left = a.broadcast_to({2, 18, 40}), right = b.permute({0, 2, 1});
  return compare(device, *VendorProblem::of_matmul(left, right, out),
                 [&] { matmul(device, left, right, out); });
}

// With a stride, a dilation, uneven padding, and a row that no window reaches.
Verdict try_convolution(Device& device, VendorKind kind) {
  int64_t taps = kind.volumes ? 2 : 1, groups = kind.grouped ? 2 : 1;
  Scratch input = noise(device, kind, {2, 2 * taps - 1, 9, 7, 8 * groups});
  Scratch filter = noise(device, kind, {taps, 3, 2, 8, 12});
  Scratch output = noise(device, kind, {2, taps, 4, 6, 12});
  Convolution c = {{{taps, 3, 2}, {1, 2, 1}, {1, 1, 2}, {0, 1, 0}}, input, filter, output};
  auto forward = +[](Device& on, const Convolution& problem) { convolve(on, problem); };
  auto by_shader = kind.role == Role::kConvolution     ? forward
                   : kind.role == Role::kInputGradient ? convolve_input_gradient
                                                       : convolve_filter_gradient;
  return compare(device, *VendorProblem::of_convolution(kind.role, c),
                 [&] { by_shader(device, c); });
}

bool offer(Device& device, const std::optional<VendorProblem>& problem) {
  if (!problem || problem->work() > kMostPieces * device.work_limit(problem->kind)) return false;
  VendorKind kind = problem->kind;
  auto trial = kind.role == Role::kMatmul ? try_matmul : try_convolution;
  try {
    return device.vendor().trusts(kind, [&] { return trial(device, kind); }) &&
           run_in_budget(device, *problem);
  } catch (const Error& error) {
    // Our shaders may need less room.
    if (error.code() != ErrorCode::kResourceExhausted) throw;
    return false;
  }
}

bool compete(Device& device, const std::optional<VendorProblem>& problem, const Shaders& shaders) {
  if (!problem) return shaders(), false;
  Dims key{static_cast<int64_t>(problem->kind.role), problem->kind.float16};
  for (const View* view : {&problem->a, &problem->b, &problem->out}) {
    key.insert(key.end(), view->shape.begin(), view->shape.end());
    key.push_back(view->strides.back());
  }
  bool done = false;
  run_tuned(device, key, problem->work(),
            settings().directml == Settings::DirectML::kAlways ? 1 : 2, [&](int candidate) {
              done = candidate == 0 && offer(device, problem);
              if (!done) shaders();
            });
  return done;
}

}  // namespace

bool vendor_matmul(Device& device, const View& a, const View& b, const View& out,
                   const Shaders& shaders) {
  return compete(device, is_available(device) ? VendorProblem::of_matmul(a, b, out) : std::nullopt,
                 shaders);
}

bool vendor_convolve(Device& device, Role role, const Convolution& convolution,
                     const Shaders& shaders) {
  return compete(
      device,
      is_available(device) ? VendorProblem::of_convolution(role, convolution) : std::nullopt,
      shaders);
}

}  // namespace tfdml
