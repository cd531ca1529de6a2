#include "hal/d3d12/hlsl.h"

#include <map>
#include <set>

#include "base/error.h"

namespace tfdml::hal::d3d12 {
namespace {

// As tools/shaders/linking/hlsl_pieces.py lays it out.
struct Declaration {
  std::span<const uint32_t> needs;
  std::string_view name, text, result, head;

  explicit Declaration(uint32_t piece) {
    std::span<const uint32_t> words = hlsl_pieces()[piece];
    needs = words.subspan(1, words[0]);
    const char* next = reinterpret_cast<const char*>(words.data() + 1 + words[0]);
    for (std::string_view* each : {&name, &text, &result, &head}) next += (*each = next).size() + 1;
  }
};

class HlslWriter {
 public:
  explicit HlslWriter(const Shader& shader) {
    for (const Statement& each : shader.source->statements) {
      if (each.kind == Statement::kHole) filled_[each.function->hlsl] = &each;
    }
    add(shader.functions[0].hlsl);
  }

  std::string text;

 private:
  // After all that it needs.
  void add(uint32_t piece) {
    if (!added_.insert(piece).second) return;
    Declaration declaration(piece);
    if (filled_.contains(piece)) {
      std::string body = body_of(*filled_[piece]);
      text += concat(declaration.head, " {\n", body, "}\n");
      return;
    }
    for (uint32_t need : declaration.needs) add(need);
    text.append(declaration.text).append("\n");
  }

  std::string body_of(const Statement& hole) {
    std::ostringstream out;
    std::map<uint32_t, std::string> names;
    std::map<uint32_t, std::string_view> types;
    int depth = 0;
    for (const Statement* each = &hole + 1;; ++each) {
      auto operand = [&](size_t index) { return names.at(each->operands[index]); };
      std::string name = names[each->value] = concat("v", each->value);
      std::string_view& type = types[each->value] = "uint";
      switch (each->kind) {
        case Statement::kArgument:
          names[each->value] = concat("a", each->number);
          break;
        case Statement::kNumber:
          names[each->value] = concat(each->number, "u");
          break;
        case Statement::kCall: {
          add(each->function->hlsl);
          Declaration callee(each->function->hlsl);
          if ((type = callee.result) != "void") out << type << " " << name << " = ";
          out << callee.name << "(";
          for (size_t i = 0; i < each->operands.size(); ++i) out << (i ? ", " : "") << operand(i);
          out << ");\n";
          break;
        }
        case Statement::kVariable:
        case Statement::kRead:
          type = types.at(each->operands[0]);
          out << type << " " << name << " = " << operand(0) << ";\n";
          break;
        case Statement::kAssign:
          out << operand(0) << " = " << operand(1) << ";\n";
          break;
        case Statement::kIf:
          ++depth;
          out << "if (" << operand(0) << ") {\n";
          break;
        case Statement::kFor:
          ++depth;
          out << "[loop] for (uint " << name << " = " << operand(0) << "; " << name << " < "
              << operand(1) << "; " << name << " += " << operand(2) << ") {\n";
          break;
        case Statement::kHole:
        case Statement::kEnd:
          if (!each->operands.empty()) out << "return " << operand(0) << ";\n";
          if (depth-- == 0) return out.str();
          out << "}\n";
      }
    }
  }

  std::map<uint32_t, const Statement*> filled_;
  std::set<uint32_t> added_;
};

}  // namespace

std::string write_hlsl(const Shader& shader) { return HlslWriter(shader).text; }

}  // namespace tfdml::hal::d3d12
