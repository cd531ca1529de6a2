// Rewrites a shader to do the worst that Vulkan allows, unless its module forbids that, and to
// report any access past the end of a binding. lavapipe itself flushes the subnormals of float32.
#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <vector>

#include "layer.h"

namespace {

using Words = std::vector<uint32_t>;

// The numbers are those of the specifications of SPIR-V and GLSL.std.450.
// clang-format off
enum Op : uint32_t {
  kImport = 11, kExtended = 12, kMemoryModel = 14, kEntryPoint = 15, kExecutionMode = 16,
  kCapability = 17, kTypeBool = 20, kTypeInt = 21, kTypeFloat = 22, kTypeVector = 23,
  kTypePointer = 32, kConstant = 43, kComposite = 44, kNull = 46, kFunction = 54, kVariable = 59,
  kLoad = 61, kStore = 62, kAccessChain = 65, kArrayLength = 68, kDecorate = 71, kFloatConvert = 115,
  kToPointer = 120, kAdd = 129, kSubtract = 131, kMultiply = 133, kDivide = 136, kOr = 166,
  kSelect = 169, kAtLeast = 174, kLess = 184, kReturn = 253,
};
enum Extended : uint32_t {
  kAbs = 4, kExp = 27, kLog = 28, kExp2 = 29, kLog2 = 30, kSqrt = 31, kInverseSqrt = 32, kMin = 37,
  kMax = 40, kClamp = 43, kFma = 50, kUnpackHalves = 62,
};
// clang-format on
constexpr uint32_t kPrivate = 6, kStorageBuffer = 12, kPhysical = 5349;  // Storage classes.
// Capabilities.
constexpr uint32_t kFloat64 = 10, kInt64 = 11, kCanKeepSubnormals = 4464, kAddresses = 5347;
constexpr uint32_t kNoContraction = 42, kKeepsSubnormals = 4459, kPhysicalAddressing = 5348;

struct Instruction {
  uint32_t op;
  Words words;
};

struct FloatType {
  uint32_t width, count;
};

class Harshener {
 public:
  explicit Harshener(const Words& code) : header_(code.begin(), code.begin() + 5) {
    for (size_t at = 5; at < code.size(); at += code[at] >> 16) {
      Instruction each{code[at] & 0xffff, {&code[at] + 1, &code[at] + (code[at] >> 16)}};
      (each.op == kFunction || !given_.empty() ? given_ : declarations_).push_back(each);
    }
    for (const auto& [op, words] : declarations_) read_declaration(op, words);
    std::erase_if(declarations_, [](const Instruction& each) {
      return (each.op == kExecutionMode && each.words[1] == kKeepsSubnormals) ||
             (each.op == kCapability && each.words[0] == kCanKeepSubnormals);
    });
    if (!library_) {
      library_ = fresh();
      insert_before(kMemoryModel, {kImport, {library_, 0x4c534c47, 0x6474732e, 0x3035342e, 0}});
    }
    strayed_ = fresh();
    declarations_.push_back({kVariable,
                             {type(kTypePointer, {kPrivate, type(kTypeBool, {})}), strayed_,
                              kPrivate, value(kNull, type(kTypeBool, {}), {})}});
  }

  Words rewritten() {
    uint32_t function = 0;
    for (const auto& [op, words] : given_) {
      if (op == kFunction) function = words[1];
      if (op == kReturn && function == entry_) report();
      if (op == kAccessChain && buffers_.contains(words[2]) && words.size() == 5) check(words);
      if (!try_to_worsen(op, words)) body_.push_back({op, words});
    }
    for (auto& [op, words] : declarations_) {
      if (op == kMemoryModel) words[0] = kPhysicalAddressing;
      if (op == kEntryPoint) words.push_back(strayed_);
    }
    for (uint32_t capability : {kFloat64, kInt64, kAddresses}) {
      declarations_.insert(declarations_.begin(), {kCapability, {capability}});
    }
    for (uint32_t id : made_exact_) insert_before(kDecorate, {kDecorate, {id, kNoContraction}});
    Words code = header_;
    for (const auto* section : {&declarations_, &body_}) {
      for (const auto& [op, words] : *section) {
        code.push_back(static_cast<uint32_t>(words.size() + 1) << 16 | op);
        code.insert(code.end(), words.begin(), words.end());
      }
    }
    return code;
  }

 private:
  void read_declaration(uint32_t op, const Words& words) {
    if (op == kImport) library_ = words[0];
    if (op == kEntryPoint) entry_ = words[1];
    if (op == kExecutionMode && words[1] == kKeepsSubnormals && words[2] == 16)
      keeps_halves_ = true;
    if (op == kDecorate && words[1] == kNoContraction) exact_.insert(words[0]);
    if (op == kVariable && words[2] == kStorageBuffer) buffers_.insert(words[1]);
    if (op >= kTypeBool && op <= kTypePointer)
      types_[{op, {words.begin() + 1, words.end()}}] = words[0];
    if (op == kTypeFloat && words.size() == 2) floats_[words[0]] = {words[1], 1};
    if (op == kTypeVector && floats_.contains(words[1])) {
      floats_[words[0]] = {floats_[words[1]].width, words[2]};
    }
  }

  void insert_before(uint32_t op, Instruction added) {
    declarations_.insert(std::ranges::find(declarations_, op, &Instruction::op), std::move(added));
  }

  uint32_t fresh() { return header_[3]++; }

  uint32_t declare(uint32_t op, Words operands, size_t place_of_id) {
    auto [entry, is_new] = types_.try_emplace({op, operands});
    if (!is_new) return entry->second;
    operands.insert(operands.begin() + place_of_id, entry->second = fresh());
    declarations_.push_back({op, operands});
    return entry->second;
  }
  uint32_t type(uint32_t op, Words operands) { return declare(op, std::move(operands), 0); }
  uint32_t value(uint32_t op, uint32_t of_type, Words operands) {
    operands.insert(operands.begin(), of_type);
    return declare(op, std::move(operands), 1);
  }
  uint32_t vector_of(uint32_t element, uint32_t count) {
    return count == 1 ? element : type(kTypeVector, {element, count});
  }
  uint32_t long_value(uint32_t of_type, uint64_t bits) {
    return value(kConstant, of_type,
                 {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)});
  }
  uint32_t number(uint32_t of_type, double real) {
    auto [width, count] = floats_.at(of_type);
    uint32_t element = type(kTypeFloat, {width});
    uint32_t one = width == 64 ? long_value(element, std::bit_cast<uint64_t>(real))
                               : value(kConstant, element, {std::bit_cast<uint32_t>(float(real))});
    return count == 1 ? one : value(kComposite, of_type, Words(count, one));
  }

  uint32_t emit(uint32_t op, uint32_t of_type, Words operands, uint32_t id = 0) {
    operands.insert(operands.begin(), {of_type, id ? id : fresh()});
    // Or the real driver would undo it.
    bool is_arithmetic = op == kFloatConvert || (op >= kAdd && op <= kDivide);
    if (is_arithmetic && !exact_.contains(operands[1])) made_exact_.push_back(operands[1]);
    body_.push_back({op, operands});
    return operands[1];
  }

  // By one or two units in the last place, up at some places in the code and down at others.
  uint32_t nudged(uint32_t of_type, uint32_t exact, uint32_t id = 0) {
    double unit = floats_.at(of_type).width == 64 ? 0x1p-52 : 0x1p-23;
    return emit(kMultiply, of_type, {exact, number(of_type, exact % 4 < 2 ? 1 + unit : 1 - unit)},
                id);
  }

  // A product of float32 is exact in float64.
  void fuse(uint32_t op, uint32_t of_type, uint32_t id, const Words& factors, uint32_t term,
            bool product_is_first) {
    uint32_t wide = vector_of(type(kTypeFloat, {64}), floats_.at(of_type).count);
    auto widened = [&](uint32_t narrow) { return emit(kFloatConvert, wide, {narrow}); };
    Words operands{emit(kMultiply, wide, {widened(factors[0]), widened(factors[1])}),
                   widened(term)};
    if (!product_is_first) std::swap(operands[0], operands[1]);
    emit(kFloatConvert, of_type, {emit(op, wide, operands)}, id);
  }

  void flush_halves(uint32_t of_type, uint32_t id, uint32_t widened) {
    uint32_t size = emit(kExtended, of_type, {library_, kAbs, widened});
    uint32_t is_tiny = emit(kLess, vector_of(type(kTypeBool, {}), floats_.at(of_type).count),
                            {size, number(of_type, 0x1p-14)});
    uint32_t zero = emit(kMultiply, of_type, {widened, number(of_type, 0)});
    emit(kSelect, of_type, {is_tiny, zero, widened}, id);
  }

  bool try_to_worsen(uint32_t op, const Words& words) {
    bool computes = op == kExtended || op == kFloatConvert || (op >= kAdd && op <= kDivide);
    if (!computes || !floats_.contains(words[0]) || floats_[words[0]].width == 16) return false;
    uint32_t of_type = words[0], id = words[1];
    Words operands(words.begin() + 2, words.end());
    bool is_single = floats_[of_type].width == 32, may_contract = is_single && !exact_.contains(id);
    if (op == kExtended) return try_to_worsen_function(of_type, id, operands, is_single);
    if (op == kDivide) return nudged(of_type, emit(op, of_type, operands), id);
    if (op == kMultiply && may_contract) products_[id] = operands;
    for (int side = 0; (op == kAdd || op == kSubtract) && may_contract && side < 2; ++side) {
      if (!products_.contains(operands[side])) continue;
      fuse(op, of_type, id, products_[operands[side]], operands[1 - side], side == 0);
      return true;
    }
    // It may come from float64 too, but the shaders that do that ask for their subnormals.
    bool widens_halves = op == kFloatConvert && is_single && types_.contains({kTypeFloat, {16}});
    if (!widens_halves || keeps_halves_) return false;
    flush_halves(of_type, id, emit(op, of_type, operands));
    return true;
  }

  bool try_to_worsen_function(uint32_t of_type, uint32_t id, Words operands, bool is_single) {
    uint32_t& function = operands[1];
    auto called = [&] { return emit(kExtended, of_type, operands); };
    if (function == kMin || function == kMax || function == kClamp) {
      function = function == kMin ? 79 : function == kMax ? 80 : 81;  // The forms that drop NaN.
      emit(kExtended, of_type, operands, id);
    } else if (function == kFma && is_single) {
      fuse(kAdd, of_type, id, {operands[2], operands[3]}, operands[4], true);
    } else if (function == kUnpackHalves && !keeps_halves_) {
      flush_halves(of_type, id, called());
    } else if (function == kSqrt || function == kLog || function == kLog2) {
      nudged(of_type, nudged(of_type, called()), id);
    } else if (function == kInverseSqrt || function == kExp || function == kExp2) {
      // The error of an exponential may grow with its argument.
      if (function == kExp2) operands[2] = nudged(of_type, operands[2]);
      nudged(of_type, called(), id);
    } else {
      return false;
    }
    return true;
  }

  void check(const Words& chain) {
    uint32_t boolean = type(kTypeBool, {});
    uint32_t length = emit(kArrayLength, type(kTypeInt, {32, 0}), {chain[2], 0});
    uint32_t is_outside = emit(kAtLeast, boolean, {chain[4], length});
    body_.push_back(
        {kStore, {strayed_, emit(kOr, boolean, {emit(kLoad, boolean, {strayed_}), is_outside})}});
  }

  // On lavapipe, a device address is the host's.
  void report() {
    constexpr uint32_t kAligned = 2;
    static uint32_t ignored;
    uint32_t word = type(kTypeInt, {32, 0}), address = type(kTypeInt, {64, 0});
    auto address_of = [&](void* at) { return long_value(address, reinterpret_cast<uint64_t>(at)); };
    uint32_t chosen = emit(kSelect, address,
                           {emit(kLoad, type(kTypeBool, {}), {strayed_}),
                            address_of(&controls.has_strayed), address_of(&ignored)});
    uint32_t pointer = emit(kToPointer, type(kTypePointer, {kPhysical, word}), {chosen});
    body_.push_back({kStore, {pointer, value(kConstant, word, {1}), kAligned, 4}});
  }

  Words header_, made_exact_;
  std::vector<Instruction> declarations_, given_, body_;
  std::map<std::pair<uint32_t, Words>, uint32_t> types_;  // And the constants that it has added.
  std::map<uint32_t, FloatType> floats_;
  std::map<uint32_t, Words> products_;  // That may be fused.
  std::set<uint32_t> exact_, buffers_;
  uint32_t library_ = 0, entry_ = 0, strayed_ = 0;
  bool keeps_halves_ = false;
};

}  // namespace

std::vector<uint32_t> harshened(const std::vector<uint32_t>& code) {
  return Harshener(code).rewritten();
}
