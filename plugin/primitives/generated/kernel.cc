#include "primitives/generated/kernel.h"

#include <algorithm>
#include <utility>

#include "primitives/launch.h"

namespace tfdml {
namespace {

using Does = Instruction::Kind;

// Of a view along some axes, innermost first, with neighbours that are contiguous merged.
struct Run {
  int64_t size, stride;
};

std::vector<Run> runs_of(const View& view, const Dims& axes) {
  std::vector<Run> runs;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    int64_t size = view.shape[*axis], stride = view.strides[*axis];
    if (size == 1) continue;
    if (!runs.empty() && stride == runs.back().stride * runs.back().size) {
      runs.back().size *= size;
    } else {
      runs.push_back({size, stride});
    }
  }
  return runs;
}

// The dtype whose values have the same type, and need no rounding.
DType widened(DType dtype) { return total_dtype(dtype); }

}  // namespace

bool is_quad(const View& view, const Dims& axes) {
  std::vector<Run> runs = runs_of(view, axes);
  if (runs.empty() || runs[0].stride != 1 || runs[0].size % 4 || !starts_on_quad(view))
    return false;
  for (int axis = 0; axis < view.rank(); ++axis) {
    int64_t stride = view.strides[axis];
    bool is_in_run = stride > 0 && stride < 4 && std::ranges::count(axes, axis);
    if (view.shape[axis] > 1 && stride % 4 && !is_in_run) return false;
  }
  return std::all_of(runs.begin() + 1, runs.end(), [](Run run) { return run.stride % 4 == 0; });
}

bool is_splat(const View& view, const Dims& axes) {
  std::vector<Run> runs = runs_of(view, axes);
  return runs.empty() || (runs[0].stride == 0 && runs[0].size % 4 == 0);
}

GeneratedKernel::GeneratedKernel(Device& device, const hal::Shader& form, std::vector<Binding> own,
                                 Fault fault)
    : Code(form),
      features(device.features()),
      device_(device),
      form_(form),
      fault_(fault),
      bindings_(std::move(own)) {
  form_.needs.sixteen_bit = features.sixteen_bit;
  form_.needs.subgroups |= features.subgroups;
}

void GeneratedKernel::bind(const Routine& routine) {
  for (const Instruction& each : routine.program) {
    require(features.float64 || each.dtype != DType::kFloat64);
    rejects_ |= each.kind == Does::kReject && fault_ != kNoFault;
    if (each.kind == Does::kLoad) bind(routine.inputs[each.index], false);
    if (each.kind == Does::kStore) bind(routine.outputs[each.index], true);
  }
}

void GeneratedKernel::bind(const Operand& operand, bool is_written) {
  const auto& [view, tensor] = operand;
  auto [entry, is_new] = slots_.try_emplace(tensor, static_cast<int>(bindings_.size()));
  if (is_new) bindings_.push_back(reads(view));
  Access& access = bindings_[entry->second].access;
  Region region = view.region();
  access.region = {std::min(access.region.begin, region.begin),
                   std::max(access.region.end, region.end)};
  access.writes |= is_written;
  // Only what is not broadcast can be overwritten. A driver may keep the rest in registers.
  bool is_repeated = false;
  for (int axis = 0; axis < view.rank(); ++axis) {
    is_repeated |= view.shape[axis] > 1 && view.strides[axis] == 0;
  }
  aliased_ |= uint32_t{!is_repeated} << entry->second;
  require(bindings_.size() <= kMaxTensors);
}

Code::Value GeneratedKernel::parameter(uint32_t bits, const char* role) {
  auto word = static_cast<uint32_t>(words_.size());
  if (role) word = by_role_.try_emplace({role, bits}, word).first->second;
  if (word == words_.size()) words_.push_back(bits);
  return call("parameter", {number(word)});
}

Code::Value GeneratedKernel::quotient(Value dividend, int64_t by, const char* role) {
  Divisor divisor(by);
  auto [entry, is_new] =
      by_role_.try_emplace({role, ~divisor.value}, static_cast<uint32_t>(words_.size()));
  if (is_new) words_.insert(words_.end(), {divisor.magic, divisor.shift});
  return call("quotient", {dividend, call("parameter", {number(entry->second)}),
                           call("parameter", {number(entry->second + 1)})});
}

Code::Value GeneratedKernel::take(Value& rest, int64_t radix, const char* role) {
  Value whole = std::exchange(rest, quotient(rest, radix, role));
  return call("subtract", {whole, multiply(rest, parameter(narrow(radix), role))});
}

Code::Value GeneratedKernel::constant(DType dtype, uint64_t bits) {
  Value words = call("bits", {number(static_cast<uint32_t>(bits)), number(bits >> 32)});
  return call(conversion("decode", widened(dtype)), {words});
}

std::string GeneratedKernel::conversion(const char* kind, DType dtype) const {
  bool is_native = dtype == DType::kFloat16 && features.sixteen_bit;
  return std::string(kind).append(".").append(name_of(dtype)).append(is_native ? "n" : "");
}

std::string GeneratedKernel::access(const char* kind, int64_t bytes, const Operand& operand) const {
  return std::string(kind) + "." + std::to_string(bytes) +
         (bytes == 2 && features.sixteen_bit ? "n." : ".") + std::to_string(slot_of(operand));
}

Code::Value GeneratedKernel::index_of(const View& view, const Place& place, int lane) {
  constexpr const char* kSizes[] = {"first sizes", "second sizes", "third sizes"};
  constexpr const char* kStrides[] = {"first strides", "second strides", "third strides"};
  Value index = number(0);
  for (size_t at = 0; at < place.sections.size(); ++at) {
    const auto& [axes, first] = place.sections[at];
    Value coordinate = at + 1 == place.sections.size() ? add(first, number(lane)) : first;
    std::vector<Run> runs = runs_of(view, axes);
    auto over = [&](int64_t size) {
      return size == 1 ? coordinate : quotient(coordinate, size, kSizes[at]);
    };
    int64_t inside = 1;
    for (const Run& run : runs) {
      int64_t below = std::exchange(inside, inside * run.size);
      if (run.stride == 0) continue;
      Value digit = over(below);
      if (&run != &runs.back()) {
        digit = call("subtract",
                     {digit, multiply(over(inside), parameter(narrow(run.size), kSizes[at]))});
      }
      index = add(index, run.stride == 1
                             ? digit
                             : multiply(digit, parameter(narrow(run.stride), kStrides[at])));
    }
  }
  return index;
}

Code::Value GeneratedKernel::byte_of(const Operand& operand, Value index) {
  int slot = slot_of(operand);
  Value start = call("tensor_offset", {number(slot)});
  if (Address first = bindings_[slot].first; first != operand.view.address) {
    start = add(start, parameter(static_cast<uint32_t>(operand.view.address - first)));
  }
  return add(start, multiply(index, number(static_cast<uint32_t>(size_of(operand.view.dtype)))));
}

Lanes GeneratedKernel::load(const Operand& operand, const Place& place) {
  const View& view = operand.view;
  const Dims& axes = place.sections.back().axes;
  int64_t size = size_of(view.dtype);
  auto fetch = [&](int64_t bytes, Value byte) {
    std::string name = access("load", bytes, operand);
    return bindings_[slot_of(operand)].access.writes ? perform(name, {byte}) : call(name, {byte});
  };
  auto byte = [&](int lane) { return byte_of(operand, index_of(view, place, lane)); };
  Lanes bits;
  if (place.lanes == 1 || is_splat(view, axes)) {
    bits.fill(fetch(size, byte(0)));
  } else if (is_quad(view, axes)) {
    Value low = fetch(std::min<int64_t>(4 * size, 16), byte(0));
    Value high = size == 8 ? fetch(16, add(byte(0), number(16))) : low;
    for (uint32_t i = 0; i < 4; ++i) {
      bits[i] = call("lane." + std::to_string(size), {i < 2 ? low : high, number(i)});
    }
  } else {
    for (int i = 0; i < 4; ++i) bits[i] = fetch(size, byte(i));
  }
  const hal::Function& decode = function(conversion("decode", view.dtype));
  for (Value& each : bits) each = call(decode, {each});
  return bits;
}

void GeneratedKernel::store(const Operand& operand, const Place& place, Lanes bits, Value shift) {
  int64_t size = size_of(operand.view.dtype);
  auto put = [&](int64_t bytes, int lane, Value value) {
    Value index = index_of(operand.view, place, lane);
    perform(access("store", bytes, operand),
            {byte_of(operand, shift == kNothing ? index : add(index, shift)), value});
  };
  if (place.lanes == 1 || !is_quad(operand.view, place.sections.back().axes)) {
    for (int i = 0; i < place.lanes; ++i) put(size, i, bits[i]);
  } else if (size == 8) {
    for (int i : {0, 2}) put(16, i, call("pack.8", {bits[i], bits[i + 1]}));
  } else {
    put(4 * size, 0, call("pack." + std::to_string(size), {bits.begin(), bits.end()}));
  }
}

Code::Value GeneratedKernel::round(Value value, DType dtype) {
  if (widened(dtype) == dtype) return value;
  Value rounded = call(conversion("round", dtype), {value});
  unrounded_[rounded] = {value, dtype};
  return rounded;
}

std::vector<Lanes> GeneratedKernel::compute(const Routine& routine, const Place& place,
                                            const Given& given) {
  std::vector<Lanes> values(routine.program.size());
  for (size_t at = 0; at < values.size(); ++at) {
    const Instruction& each = routine.program[at];
    Lanes& value = values[at];
    auto in_each_lane = [&](auto of_lane) {
      for (int lane = 0; lane < 4; ++lane)
        value[lane] = lane < place.lanes ? of_lane(lane) : value[0];
    };
    switch (each.kind) {
      case Does::kLoad:
        value = given.inputs.contains(each.index) ? given.inputs.at(each.index)
                                                  : load(routine.inputs[each.index], place);
        break;
      case Does::kPosition: {
        const View& view = routine.inputs[each.index].view;
        // Where the routine is a part of another, the address tells how far in it starts.
        Value first =
            view.address ? parameter(narrow(view.address / size_of(view.dtype))) : number(0);
        in_each_lane([&](int lane) { return add(first, index_of(view, place, lane)); });
        break;
      }
      case Does::kLiteral:
        value.fill(constant(each.dtype, each.bits));
        break;
      case Does::kParameter: {
        Value low = parameter(static_cast<uint32_t>(each.bits));
        Value high = size_of(each.dtype) == 8 ? parameter(each.bits >> 32) : number(0);
        value.fill(call(conversion("decode", widened(each.dtype)), {call("bits", {low, high})}));
        break;
      }
      case Does::kProduct:
        in_each_lane([&](int lane) { return round(given.product[lane], each.dtype); });
        break;
      case Does::kApply:
        in_each_lane([&](int lane) {
          Values arguments;
          for (int operand : each.operands) arguments.push_back(values[operand][lane]);
          const hal::Function& callee =
              hal::library_functions()[each.formula->functions[each.index]];
          return round(call(callee, std::move(arguments)), each.dtype);
        });
        break;
      case Does::kRound:
        in_each_lane([&](int lane) { return round(values[each.operands[0]][lane], each.dtype); });
        break;
      case Does::kTotal:
        value = given.totals.at(each.index);
        break;
      case Does::kFold:
      case Does::kStore:
      case Does::kReject:
        value = values[each.operands[0]];
    }
  }
  return values;
}

void GeneratedKernel::store(const Routine& routine, const Place& place,
                            const std::vector<Lanes>& values, Value shift) {
  for (size_t at = 0; at < values.size(); ++at) {
    const Instruction& each = routine.program[at];
    Lanes lanes = values[at];
    if (each.kind == Does::kStore) {
      for (Value& value : lanes) {
        // Encoding rounds too.
        auto raw = unrounded_.find(value);
        if (raw != unrounded_.end() && raw->second.second == each.dtype) value = raw->second.first;
        value = call(conversion("encode", each.dtype), {value});
      }
      store(routine.outputs[each.index], place, lanes, shift);
    }
    for (int lane = 0; each.kind == Does::kReject && rejects_ && lane < place.lanes; ++lane) {
      when(lanes[lane], [&] {
        perform("store.4." + std::to_string(bindings_.size()),
                {call("flag_offset", {}), call("bits", {call("fault_code", {}), number(0)})});
      });
    }
  }
}

Code::Value GeneratedKernel::as_quad(const Lanes& lanes) {
  return call("quad", {lanes.begin(), lanes.end()});
}

Lanes GeneratedKernel::lanes_of(Value quad) {
  Lanes lanes;
  for (uint32_t i = 0; i < 4; ++i) lanes[i] = call("lane", {quad, number(i)});
  return lanes;
}

void GeneratedKernel::launch(std::string_view name, std::span<const std::byte> parameters,
                             int64_t groups, double work) {
  hal::Source source{take_statements(), uint32_t{rejects_} << bindings_.size(), aliased_};
  for (size_t slot = 0; slot < bindings_.size(); ++slot) {
    source.written |= uint32_t{bindings_[slot].access.writes} << slot;
  }
  form_.tensors = static_cast<uint32_t>(bindings_.size()) + rejects_;
  device_.commands.dispatch(device_.pipelines.generate(form_, std::move(source), name),
                            {bindings_, parameters, groups, work, fault_});
}

}  // namespace tfdml
