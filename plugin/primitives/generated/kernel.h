// A generated kernel, with the bindings and the parameters of one dispatch.
//
// Sizes and strides go into the parameters, and only their pattern into the code: which are zero,
// one, or equal. So tensors of other sizes nearly always meet a kernel that is already compiled.
#pragma once

#include <array>

#include "primitives/generated/code.h"
#include "primitives/generated/routine.h"
#include "runtime/device.h"

namespace tfdml {

// Of up to four neighbouring elements.
using Lanes = std::array<Code::Value, 4>;

// Where a thread is. The axes of a routine's views are dealt out to sections, each of which has a
// row-major coordinate. Lanes run along the last.
struct Place {
  struct Section {
    Dims axes;
    Code::Value coordinate;
  };

  std::vector<Section> sections;
  int lanes = 1;
};

// Whether four elements from a multiple of four on, along these axes, are one aligned access.
bool is_quad(const View& view, const Dims& axes);
// Whether they are one element.
bool is_splat(const View& view, const Dims& axes);

class GeneratedKernel : public Code {
 public:
  // The template's own tensors come first. Declines a dtype that the device lacks.
  GeneratedKernel(Device& device, const hal::Shader& form, std::vector<Binding> own = {},
                  Fault fault = kNoFault);

  // Each routine, before any code is written.
  void bind(const Routine& routine);
  void bind(const Operand& operand, bool is_written);
  // Equal numbers of one role share a word.
  Value parameter(uint32_t bits, const char* role = nullptr);
  Value quotient(Value number, int64_t divisor, const char* role);
  // The last digit of `rest`, which loses it.
  Value take(Value& rest, int64_t radix, const char* role);
  Value constant(DType dtype, uint64_t bits);
  void forget_roles() { by_role_.clear(); }

  // What a routine reads that is not in memory.
  struct Given {
    std::vector<Lanes> totals = {};
    Lanes product = {};
    std::map<int, Lanes> inputs = {};
  };
  // The value of each instruction.
  std::vector<Lanes> compute(const Routine& routine, const Place& place, const Given& given);
  void store(const Routine& routine, const Place& place, const std::vector<Lanes>& values,
             Value shift = kNothing);

  // For float totals of four lines, which are joined at once.
  Value as_quad(const Lanes& lanes);
  Lanes lanes_of(Value quad);

  const std::vector<uint32_t>& words() const { return words_; }
  const hal::Features features;
  // `parameters` end in the words.
  void launch(std::string_view name, std::span<const std::byte> parameters, int64_t groups,
              double work);

 private:
  std::string conversion(const char* kind, DType dtype) const;
  std::string access(const char* kind, int64_t bytes, const Operand& operand) const;
  int slot_of(const Operand& operand) const { return slots_.at(operand.tensor); }
  Value index_of(const View& view, const Place& place, int lane);
  Value byte_of(const Operand& operand, Value index);
  Lanes load(const Operand& operand, const Place& place);
  void store(const Operand& operand, const Place& place, Lanes bits, Value shift);
  Value round(Value value, DType dtype);

  Device& device_;
  hal::Shader form_;
  const Fault fault_;
  std::vector<Binding> bindings_;
  std::map<int, int> slots_;  // By tensor.
  uint32_t aliased_ = 0;
  bool rejects_ = false;
  std::vector<uint32_t> words_;
  std::map<std::pair<std::string_view, uint32_t>, uint32_t> by_role_;
  std::map<Value, std::pair<Value, DType>> unrounded_;
};

}  // namespace tfdml
