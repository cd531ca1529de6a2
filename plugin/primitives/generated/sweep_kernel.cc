#include "primitives/generated/sweep_kernel.h"

#include "primitives/generated/sweep_parameters.h"
#include "primitives/launch.h"
#include "primitives/reductions/teams.h"

namespace tfdml {
namespace {

using Value = Code::Value;

class SegmentWriter {
 public:
  SegmentWriter(GeneratedKernel& kernel, const Segment& segment) : k_(kernel), segment_(segment) {}

  void write(Value group, Value local) {
    k_.forget_roles();
    Value first = k_.multiply(group, k_.number(kSweepGroupSize));
    if (!segment_.teams) return write_elements(k_.add(first, local));
    local_ =
        has_totals(segment_.sweeps[0]) ? k_.perform(shuffling("number_threads"), {local}) : local;
    join_a_team(k_.add(first, local_));
    for (const Sweep& sweep : segment_.sweeps) write_lines(sweep);
  }

 private:
  static bool has_totals(const Sweep& sweep) { return !sweep.epilogue.program.empty(); }
  Value size(int64_t value) { return k_.parameter(narrow(value)); }
  Value in_elements(Value items) { return k_.multiply(items, k_.number(segment_.lanes)); }
  std::string shuffling(std::string name) const {
    return k_.features.subgroups ? name + ".subgroups" : name;
  }

  void write_elements(Value thread) {
    const Routine& body = segment_.sweeps[0].body;
    k_.when(k_.call("below", {thread, size(product(body.shape) / segment_.lanes)}), [&] {
      Place place{{{segment_.inner, in_elements(thread)}}, segment_.lanes};
      k_.store(body, place, k_.compute(body, place, {}));
    });
  }

  // As Member in reductions/team.slang. A thread with no line stays, as every thread must join. It
  // takes no steps, and what it loads for its line is the first's.
  void join_a_team(Value thread) {
    const Teams& teams = *segment_.teams;
    int64_t members = int64_t{1} << teams.size_log2, width = int64_t{1} << teams.width_log2;
    bool is_along = segment_.is_along();
    members_ = size(members);
    spacing_ = is_along ? k_.number(1) : size(width);
    Value in_team = is_along ? local_ : k_.call("shift", {local_, size(teams.width_log2)});
    Value rank = k_.call("mask", {in_team, size(members - 1)});
    Value outer = k_.call("shift", {thread, size(teams.width_log2 + teams.size_log2)});
    Value inner = k_.number(0);
    if (!is_along) {
      inner = k_.add(k_.multiply(k_.take(outer, teams.column_blocks.value, "blocks"), spacing_),
                     k_.call("mask", {local_, size(width - 1)}));
    }
    // A sweep with no totals has the same code however long its lines are.
    bool has_chunks = !segment_.partials.empty() || !has_totals(segment_.sweeps[0]);
    chunk_ = has_chunks ? k_.take(outer, teams.chunks.value, "chunks") : k_.number(0);
    Value has_line = k_.call("below", {outer, size(teams.outer)});
    if (!is_along)
      has_line = k_.call("both", {has_line, k_.call("below", {inner, size(teams.inner)})});
    outer_ = k_.call("or_zero", {has_line, outer});
    inner_ = is_along ? inner : in_elements(k_.call("or_zero", {has_line, inner}));
    Value span = size(members * teams.steps), start = k_.multiply(chunk_, span);
    begin_ = k_.add(start, rank);
    end_ =
        k_.call("or_zero", {has_line, k_.call("least", {size(teams.length), k_.add(start, span)})});
    leads_ = k_.call("both", {has_line, k_.call("below", {rank, k_.number(1)})});
  }

  Place place_of_line() const {
    Place place{{{segment_.outer, outer_}}};
    if (segment_.is_along()) return place;
    place.sections.push_back({segment_.inner, inner_});
    place.lanes = segment_.lanes;
    return place;
  }

  // What an earlier epilogue has computed, every member has. Only the leader has stored it.
  GeneratedKernel::Given known_to(const Routine& routine) const {
    GeneratedKernel::Given given;
    for (int i = 0; i < std::ssize(routine.inputs); ++i) {
      const Operand& input = routine.inputs[i];
      auto found = of_lines_.find({input.tensor, input.view.address});
      if (found != of_lines_.end()) given.inputs[i] = found->second;
    }
    return given;
  }

  void write_lines(const Sweep& sweep) {
    const Routine& body = sweep.body;
    std::vector<const Instruction*> folds = body.folds();
    int lines = place_of_line().lanes;
    std::vector<Lanes> totals(folds.size());
    for (size_t i = 0; i < folds.size(); ++i) {
      for (int line = 0; line < lines; ++line) {
        totals[i][line] = k_.variable(k_.constant(folds[i]->dtype, folds[i]->bits));
      }
    }
    k_.loop(begin_, end_, members_, [&](Value step) {
      Place place{{{segment_.outer, outer_}}, segment_.lanes};
      place.sections.push_back({segment_.looped, segment_.is_along() ? in_elements(step) : step});
      if (!segment_.is_along()) place.sections.push_back({segment_.inner, inner_});
      std::vector<Lanes> values = k_.compute(body, place, known_to(body));
      k_.store(body, place, values);
      for (size_t i = 0; i < folds.size(); ++i) {
        fold(*folds[i], values[folds[i]->operands[0]], totals[i], lines);
      }
    });
    if (folds.empty()) return;
    GeneratedKernel::Given given = known_to(sweep.epilogue);
    for (size_t i = 0; i < folds.size(); ++i)
      given.totals.push_back(joined(*folds[i], totals[i], lines));
    given.product = given.totals[0];
    write_epilogue(sweep, given);
  }

  void fold(const Instruction& how, Lanes values, const Lanes& totals, int lines) {
    const hal::Function& combine = hal::library_functions()[how.formula->functions[0]];
    if (lines < segment_.lanes) {
      values[0] = k_.call(combine, {k_.call(combine, {values[0], values[1]}),
                                    k_.call(combine, {values[2], values[3]})});
    }
    for (int line = 0; line < lines; ++line) {
      k_.assign(totals[line], k_.call(combine, {k_.read(totals[line]), values[line]}));
    }
  }

  Lanes joined(const Instruction& how, Lanes totals, int lines) {
    auto join = [&](const char* kind, Value own) {
      return k_.perform(shuffling(concat("join.", how.formula->name, ".", kind)),
                        {own, local_, spacing_, members_});
    };
    for (int line = 0; line < lines; ++line) totals[line] = k_.read(totals[line]);
    if (lines == 4 && how.dtype == DType::kFloat32)
      return k_.lanes_of(join("quad", k_.as_quad(totals)));
    for (int line = 0; line < 4; ++line) {
      totals[line] = line < lines ? join(name_of(how.dtype), totals[line]) : totals[0];
    }
    return totals;
  }

  void write_epilogue(const Sweep& sweep, const GeneratedKernel::Given& given) {
    const Routine& epilogue = sweep.epilogue;
    Place place = place_of_line();
    if (&sweep == &segment_.sweeps.back()) {
      Value shift =
          segment_.partials.empty() ? Code::kNothing : k_.multiply(chunk_, size(line_count()));
      return k_.when(leads_,
                     [&] { k_.store(epilogue, place, k_.compute(epilogue, place, given), shift); });
    }
    std::vector<Lanes> values = k_.compute(epilogue, place, given);
    k_.when(leads_, [&] { k_.store(epilogue, place, values); });
    for (size_t at = 0; at < values.size(); ++at) {
      if (epilogue.program[at].kind != Instruction::Kind::kStore) continue;
      const Operand& output = epilogue.outputs[epilogue.program[at].index];
      of_lines_[{output.tensor, output.view.address}] = values[at];
    }
  }

  int64_t line_count() const { return product(segment_.sweeps[0].epilogue.shape); }

  GeneratedKernel& k_;
  const Segment& segment_;
  Value local_ = 0, members_ = 0, spacing_ = 0, leads_ = 0;
  Value outer_ = 0, inner_ = 0, chunk_ = 0, begin_ = 0, end_ = 0;
  std::map<std::pair<int, Address>, Lanes> of_lines_;
};

}  // namespace

int64_t Segment::groups() const {
  return ceil_div(teams ? threads_of(*teams) : product(sweeps[0].body.shape) / lanes,
                  kSweepGroupSize);
}

double Segment::group_work() const {
  double steps = 0;
  for (const Sweep& each : sweeps) {
    steps += static_cast<double>(2 * (each.body.inputs.size() + each.body.outputs.size()) +
                                 each.body.program.size());
  }
  int64_t items = teams ? teams->steps + 2 : 1;
  return 6.0 * kSweepGroupSize * static_cast<double>(items) * steps;
}

void launch_segments(Device& device, std::span<const Segment* const> segments, Fault fault) {
  static const hal::Shader& form = shader({"sweep"});
  GeneratedKernel kernel(device, form, {}, fault);
  for (const Segment* segment : segments) {
    for (const Sweep& each : segment->sweeps) {
      kernel.bind(each.body);
      kernel.bind(each.epilogue);
    }
    for (const Operand& each : segment->partials) kernel.bind(each, true);
  }
  int64_t groups = 0;
  double group_work = 0;
  kernel.fill("run", [&] {
    Value group = kernel.argument(0), local = kernel.argument(1);
    for (const Segment* segment : segments) {
      if (segments.size() == 1) {
        SegmentWriter(kernel, *segment).write(group, local);
      } else {
        Value own = kernel.call("subtract", {group, kernel.parameter(narrow(groups))});
        kernel.when(kernel.call("below", {own, kernel.parameter(narrow(segment->groups()))}),
                    [&] { SegmentWriter(kernel, *segment).write(own, local); });
      }
      groups += segment->groups();
      group_work = std::max(group_work, segment->group_work());
    }
    return Code::kNothing;
  });
  require(kernel.words().size() <= kMostSweepWords);
  const Sweep& first = segments[0]->sweeps[0];
  std::string name = concat("fused", segments.size() > 1 ? ".batch" : "",
                            first.epilogue.program.empty() ? "" : ".totals", first.body.describe());
  kernel.launch(name, std::as_bytes(std::span(kernel.words())), groups,
                static_cast<double>(groups) * group_work);
}

}  // namespace tfdml
