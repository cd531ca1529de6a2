#include "hal/vulkan/linker.h"

#include <cstring>
#include <map>
#include <unordered_map>

namespace tfdml::hal::vulkan {
namespace {

using Words = std::vector<uint32_t>;

// From the SPIR-V specification.
namespace op {
// clang-format off
enum : uint32_t {
  kNop = 0, kString = 7, kExtension = 10, kImport, kMemoryModel = 14, kEntryPoint, kExecutionMode,
  kCapability, kTypePointer = 32, kConstant = 43, kFunction = 54, kParameter, kFunctionEnd, kCall,
  kVariable = 59, kLoad = 61, kStore, kDecorate = 71, kMemberDecorate, kAdd = 128, kBelow = 176,
  kLoopMerge = 246, kSelectionMerge, kLabel, kBranch, kBranchIf, kReturn = 253, kReturnValue
};
// clang-format on
}  // namespace op
constexpr uint32_t kMagic = 0x07230203, kCompute = 5, kDoNotUnroll = 2;
constexpr uint32_t kInFunction = 7, kStorageBuffer = 12;
constexpr uint32_t kAliased = 20, kNonWritable = 24, kBinding = 33;
// From tools/shaders/linking/spirv_pieces.py.
constexpr uint32_t kEntryPointId = 1 << 29, kLocalId = 1 << 30;

struct Line {
  uint32_t opcode, id_mask;
  std::span<const uint32_t> operands;

  bool is_id(size_t index) const { return id_mask >> std::min<size_t>(index, 31) & 1; }
};

std::vector<Line> lines_of(uint32_t piece) {
  std::vector<Line> lines;
  for (std::span<const uint32_t> rest = spirv_pieces()[piece]; !rest.empty();) {
    size_t count = (rest[0] >> 16) - 1;
    lines.push_back({rest[0] & 0xffff, rest[1], rest.subspan(2, count)});
    rest = rest.subspan(2 + count);
  }
  return lines;
}

// A function's first line, which gives its result's type.
Line head_of(const Function& function) {
  std::vector<Line> lines = lines_of(function.spirv);
  return *std::ranges::find(lines, op::kFunction, &Line::opcode);
}

void put(Words& section, uint32_t opcode, const Words& operands) {
  section.push_back(static_cast<uint32_t>(operands.size() + 1) << 16 | opcode);
  section.insert(section.end(), operands.begin(), operands.end());
}

Words followed_by_text(Words words, std::string_view text) {
  size_t start = words.size();
  words.resize(start + text.size() / 4 + 1);
  std::memcpy(&words[start], text.data(), text.size());
  return words;
}

class Linker {
 public:
  explicit Linker(const Shader& shader) : shader_(shader), source_(*shader.source) {
    for (const Statement& each : source_.statements) {
      if (each.kind == Statement::kHole) filled_[each.function->spirv] = &each;
    }
  }

  Words module() && {
    // Every template's `parameter` gives a uint.
    auto parameter =
        std::ranges::find(shader_.functions, std::string_view("parameter"), &Function::name);
    uint_ = id_of(head_of(*parameter).operands[0]);
    ids_[shader_.functions[0].spirv] = entry_point_;
    add_piece(shader_.functions[0].spirv);
    Words entry = followed_by_text({kCompute, entry_point_}, "main");
    entry.insert(entry.end(), variables_.begin(), variables_.end());
    put(head_[op::kEntryPoint], op::kEntryPoint, entry);
    put(head_[op::kString], op::kString, followed_by_text({next_id_++}, shader_.name));

    Words words{kMagic, spirv_version(), 0, next_id_, 0};
    for (const Words* section :
         {&head_[op::kCapability], &head_[op::kExtension], &head_[op::kImport],
          &head_[op::kMemoryModel], &head_[op::kEntryPoint], &head_[op::kExecutionMode],
          &head_[op::kString], &decorations_, &declarations_, &functions_}) {
      words.insert(words.end(), section->begin(), section->end());
    }
    return words;
  }

 private:
  // Adds the piece, after all that it needs.
  uint32_t id_of(uint32_t piece) {
    auto [entry, is_new] = ids_.try_emplace(piece, next_id_);
    uint32_t id = entry->second;
    if (!is_new) return id;
    ++next_id_;
    filled_.contains(piece) ? fill(*filled_[piece]) : add_piece(piece);
    return id;
  }

  void add_piece(uint32_t piece) {
    std::vector<uint32_t> locals;
    auto renumbered = [&](uint32_t id) {
      if (id < kLocalId) return id == kEntryPointId ? entry_point_ : id_of(id);
      while (locals.size() <= id - kLocalId) locals.push_back(next_id_++);
      return locals[id - kLocalId];
    };
    Words function;
    uint32_t binding = 0;
    for (const Line& line : lines_of(piece)) {
      Words operands(line.operands.begin(), line.operands.end());
      for (size_t i = 0; i < operands.size(); ++i) {
        if (line.is_id(i)) operands[i] = renumbered(operands[i]);
      }
      uint32_t opcode = line.opcode;
      if (opcode == op::kFunction || !function.empty()) {
        put(function, opcode, operands);
      } else if (opcode == op::kDecorate || opcode == op::kMemberDecorate) {
        if (opcode == op::kDecorate && operands[1] == kBinding) binding = operands[2];
        put(decorations_, opcode, operands);
      } else if (opcode >= op::kExtension && opcode <= op::kCapability) {
        put(head_[opcode], opcode, operands);
      } else if (opcode != op::kNop) {
        put(declarations_, opcode, operands);
        if (opcode == op::kVariable) declare_access(operands[1], operands[2], binding - 1);
      }
    }
    functions_.insert(functions_.end(), function.begin(), function.end());
  }

  // A tensor has a variable for each type that it is accessed as, so those overlap too.
  void declare_access(uint32_t variable, uint32_t storage, uint32_t tensor) {
    variables_.push_back(variable);
    if (storage != kStorageBuffer) return;
    bool is_written = source_.written >> tensor & 1;
    if (!is_written) put(decorations_, op::kDecorate, {variable, kNonWritable});
    if (is_written || source_.aliased >> tensor & 1) {
      put(decorations_, op::kDecorate, {variable, kAliased});
    }
  }

  struct Typed {
    uint32_t id, type;
  };
  // An `if` or a loop that has not ended.
  struct Block {
    uint32_t after, header = 0, next = 0, counter = 0, value = 0, step = 0;
  };

  uint32_t new_variable(Words& first_block, uint32_t type) {
    uint32_t pointer = next_id_++;
    put(declarations_, op::kTypePointer, {pointer, kInFunction, type});
    put(first_block, op::kVariable, {pointer, next_id_, kInFunction});
    return next_id_++;
  }

  uint32_t result_of(Words& code, uint32_t opcode, uint32_t type, Words operands) {
    operands.insert(operands.begin(), {type, next_id_});
    put(code, opcode, operands);
    return next_id_++;
  }

  void begin_loop(Words& code, Block& loop, uint32_t first, uint32_t end) {
    uint32_t body = next_id_++, truth = id_of(head_of(library_function("below")).operands[0]);
    put(code, op::kStore, {loop.counter, first});
    put(code, op::kBranch, {loop.header});
    put(code, op::kLabel, {loop.header});
    loop.value = result_of(code, op::kLoad, uint_, {loop.counter});
    uint32_t goes_on = result_of(code, op::kBelow, truth, {loop.value, end});
    put(code, op::kLoopMerge, {loop.after, loop.next, kDoNotUnroll});
    put(code, op::kBranchIf, {goes_on, body, loop.after});
    put(code, op::kLabel, {body});
  }

  void end_block(Words& code, const Block& block) {
    if (block.header) {
      put(code, op::kBranch, {block.next});
      put(code, op::kLabel, {block.next});
      put(code, op::kStore,
          {block.counter, result_of(code, op::kAdd, uint_, {block.value, block.step})});
    }
    put(code, op::kBranch, {block.header ? block.header : block.after});
    put(code, op::kLabel, {block.after});
  }

  void fill(const Statement& hole) {
    Words start, code;
    std::vector<Typed> arguments;
    for (const Line& line : lines_of(hole.function->spirv)) {
      std::span<const uint32_t> given = line.operands;
      if (line.opcode == op::kFunction) {
        put(start, op::kFunction, {id_of(given[0]), id_of(given[1]), 0, id_of(given[3])});
      } else if (line.opcode == op::kParameter) {
        uint32_t type = id_of(given[0]);
        arguments.push_back({result_of(start, op::kParameter, type, {}), type});
      }
    }
    put(start, op::kLabel, {next_id_++});
    std::unordered_map<uint32_t, Typed> values;
    std::vector<Block> open;
    for (const Statement* each = &hole + 1;; ++each) {
      Words ids;
      for (uint32_t operand : each->operands) ids.push_back(values.at(operand).id);
      uint32_t type = ids.empty() ? uint_ : values.at(each->operands[0]).type;
      switch (each->kind) {
        case Statement::kArgument:
          values[each->value] = arguments.at(each->number);
          break;
        case Statement::kNumber:
          values[each->value] = {result_of(declarations_, op::kConstant, uint_, {each->number}),
                                 uint_};
          break;
        case Statement::kCall:
          type = id_of(head_of(*each->function).operands[0]);
          ids.insert(ids.begin(), id_of(each->function->spirv));
          values[each->value] = {result_of(code, op::kCall, type, ids), type};
          break;
        case Statement::kVariable:
          values[each->value] = {new_variable(start, type), type};
          put(code, op::kStore, {values[each->value].id, ids[0]});
          break;
        case Statement::kRead:
          values[each->value] = {result_of(code, op::kLoad, type, ids), type};
          break;
        case Statement::kAssign:
          put(code, op::kStore, ids);
          break;
        case Statement::kIf:
          open.push_back({next_id_++});
          put(code, op::kSelectionMerge, {open.back().after, 0});
          put(code, op::kBranchIf, {ids[0], next_id_, open.back().after});
          put(code, op::kLabel, {next_id_++});
          break;
        case Statement::kFor:
          open.push_back(
              {next_id_++, next_id_++, next_id_++, new_variable(start, uint_), 0, ids[2]});
          begin_loop(code, open.back(), ids[0], ids[1]);
          values[each->value] = {open.back().value, uint_};
          break;
        case Statement::kHole:
        case Statement::kEnd:
          if (open.empty()) {
            put(code, ids.empty() ? op::kReturn : op::kReturnValue, ids);
            put(code, op::kFunctionEnd, {});
            functions_.insert(functions_.end(), start.begin(), start.end());
            functions_.insert(functions_.end(), code.begin(), code.end());
            return;
          }
          end_block(code, open.back());
          open.pop_back();
      }
    }
  }

  const Shader& shader_;
  const Source& source_;
  std::map<uint32_t, const Statement*> filled_;
  std::unordered_map<uint32_t, uint32_t> ids_;
  uint32_t next_id_ = 1;
  const uint32_t entry_point_ = next_id_++;
  uint32_t uint_ = 0;
  std::map<uint32_t, Words> head_;  // By opcode.
  Words decorations_, declarations_, functions_, variables_;
};

}  // namespace

std::vector<uint32_t> link(const Shader& shader) { return Linker(shader).module(); }

}  // namespace tfdml::hal::vulkan
