#include "primitives/products/gemm_writer.h"

#include <algorithm>
#include <numeric>

#include "primitives/generated/kernel.h"
#include "primitives/launch.h"
#include "primitives/scratch.h"
#include "runtime/settings.h"

namespace tfdml {
namespace {

using Value = Code::Value;
using Does = Instruction::Kind;

static_assert(kMostTotals == kMostColumnTotals);

// The template counts elements from the start of `c`, and the body from `origin`. `partials` is
// [totals, chunks, columns].
void launch_writer(Device& device, const GemmLaunch& launch, const Routine& body, Address origin,
                   const View* partials, Fault fault) {
  const Gemm& g = launch.problem;
  GeneratedKernel k(device, launch.form, {reads(g.a), reads(g.b)}, fault);
  Routine leaving;
  if (partials) {
    leaving.shape = {partials->elements()};
    leaving.store(leaving.add({Does::kTotal, DType::kFloat32}), {partials->flat()});
  }
  k.bind(body);
  k.bind(leaving);
  GemmParameters parameters = launch.parameters;
  parameters.c_origin = narrow((g.c.address - origin) / size_of(g.c.dtype));
  uint32_t traits = parameters.traits;
  if (parameters.c_origin % 4) traits &= ~kWritesQuads;
  if (body.program.size() > 2) traits &= ~kOnlyStores;
  int lanes = traits & kWritesQuads ? 4 : 1;
  std::vector<const Instruction*> folds = body.folds();
  std::string formulas = body.describe();

  // Small products share a kernel that looks up how their operands lie.
  constexpr int64_t kWorthItsOwnKernel = 1 << 24;
  bool is_special = g.c.elements() * g.depth() >= kWorthItsOwnKernel || settings().gemm_tile >= 0;
  uint32_t looked_up = is_special ? 0 : traits % kWritesQuads;
  k.fill("traits", [&] {
    Value known = k.number(traits - looked_up + kOneTotal * static_cast<uint32_t>(folds.size()));
    if (is_special) return known;
    return k.call("either",
                  {known, k.call("mask", {k.parameter(looked_up), k.number(kWritesQuads - 1)})});
  });
  bool takes_quads = g.a.dtype != DType::kFloat64;
  k.fill("finish", [&] {
    Dims axes(body.shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    Place place{{{axes, k.argument(0)}}, lanes};
    Value sums = k.argument(1);
    std::vector<Lanes> values =
        k.compute(body, place, {.product = takes_quads ? k.lanes_of(sums) : Lanes{sums}});
    k.store(body, place, values);
    Code::Values terms(kMostTotals, sums);
    for (const Instruction* fold : folds) terms[fold->index] = k.as_quad(values[fold->operands[0]]);
    return takes_quads ? k.call("terms", terms) : Code::kNothing;
  });
  if (takes_quads) {
    k.fill("leave_total", [&] {
      Place place{{{{0}, k.argument(0)}}, 4};
      k.store(leaving, place, k.compute(leaving, place, {{k.lanes_of(k.argument(1))}}));
      return Code::kNothing;
    });
  }

  require(k.words().size() <= kMostWriterWords);
  for (size_t i = 0; i < k.words().size(); ++i) parameters.words[i / 4][i % 4] = k.words()[i];
  size_t bytes = offsetof(GemmParameters, words) + k.words().size() * sizeof(uint32_t);
  std::string name =
      concat(launch.form.name, ".", name_of(g.c.dtype), partials ? ".totals" : "", formulas);
  k.launch(name, std::as_bytes(std::span(&parameters, 1)).first(bytes), launch.groups, launch.work);
}

}  // namespace

void launch_plain(Device& device, const GemmLaunch& launch, const View& target) {
  auto [begin, end] = target.region();
  View all =
      View::dense(begin, target.dtype, {static_cast<int64_t>(end - begin) / size_of(target.dtype)});
  Routine body{all.shape};
  int sums = body.add({Does::kProduct, target.dtype});
  if (launch.parameters.accumulate) sums = body.apply("AddV2", {sums, body.load({all, 0})});
  body.store(sums, {all, 0});
  launch_writer(device, launch, body, begin, nullptr, kNoFault);
}

bool writer_can_run(const Epilogue& epilogue, const Gemm& g, bool writes_quads) {
  const auto& [body, rest, overwrites] = epilogue.sweep;
  auto is_float_sum = [](const Instruction* fold) {
    return fold->formula == formula_of(Fold::kSum, DType::kFloat32);
  };
  auto kept = std::ranges::find_if(rest.shape, [](int64_t size) { return size != 1; });
  return rest.program.empty() ||
         (writes_quads && std::ranges::all_of(body.folds(), is_float_sum) &&
          product(rest.shape) == g.columns() &&
          std::equal(kept, rest.shape.end(), body.shape.begin() + (kept - rest.shape.begin())));
}

void launch_with_epilogue(Device& device, const GemmLaunch& launch, const Epilogue& epilogue) {
  Routine body = epilogue.sweep.body;
  for (auto* operands : {&body.inputs, &body.outputs}) {
    for (Operand& each : *operands) each.view = each.view.broadcast_to(body.shape);
  }
  Address origin = epilogue.result.address;
  auto count = std::ssize(body.folds());
  if (count == 0) return launch_writer(device, launch, body, origin, nullptr, epilogue.fault);

  const Routine& rest = epilogue.sweep.epilogue;
  Dims shape = rest.shape;
  shape.insert(shape.begin(),
               {count, launch.problem.batches() * launch.parameters.row_tiles.value});
  Scratch partials(device, DType::kFloat32, shape);
  GemmParameters parameters = launch.parameters;
  parameters.total_stride = narrow(partials.elements() / count);
  launch_writer(device, {launch.form, launch.problem, parameters, launch.groups, launch.work}, body,
                origin, &partials, epilogue.fault);
  std::vector<Operand> each_total;
  for (int i = 0; i < count; ++i) each_total.push_back({partials.select(0, i), INT32_MAX});
  sweep(device, {finishing_sweep(body, rest, each_total)}, epilogue.fault);
}

}  // namespace tfdml
