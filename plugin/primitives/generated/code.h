// Writes the statements that fill a template's holes.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "hal/device.h"

namespace tfdml {

// A call that has no effect is made once, and outside every loop that it need not be in.
class Code {
 public:
  using Value = uint32_t;
  using Values = std::vector<Value>;
  static constexpr Value kNothing = 0;

  explicit Code(const hal::Shader& form) : form_(form) {}

  // The body gives the hole's result, or kNothing.
  void fill(std::string_view hole, const std::function<Value()>& body);
  Value argument(uint32_t index);
  Value number(uint32_t bits);
  // The template's function of that name, or else the library's.
  const hal::Function& function(std::string_view name) const;
  Value call(const hal::Function& callee, Values arguments);
  Value call(std::string_view name, Values arguments) {
    return call(function(name), std::move(arguments));
  }
  // A call that stays where it is.
  Value perform(std::string_view name, Values arguments);

  Value variable(Value first);
  Value read(Value variable);
  void assign(Value variable, Value value);
  void when(Value condition, const std::function<void()>& body);
  void loop(Value first, Value end, Value step, const std::function<void(Value)>& body);

  // These spare the driver the sums and products that are no work.
  Value add(Value a, Value b);
  Value multiply(Value a, Value b);

  std::vector<hal::Statement> take_statements() { return std::move(finished_); }

 private:
  struct Block {
    bool is_loop = false;
    std::vector<hal::Statement> statements = {};
    std::map<std::pair<const hal::Function*, Values>, Value> calls = {};
  };

  Value put(size_t depth, hal::Statement statement);
  Value put(hal::Statement statement) { return put(open_.size() - 1, std::move(statement)); }
  void close(Values operands = {});
  bool is_number(Value value, uint32_t bits) const;

  const hal::Shader& form_;
  std::vector<Block> open_;
  std::vector<size_t> depths_{0};  // Of the block that each value is set in.
  std::map<uint32_t, Value> numbers_;
  std::vector<hal::Statement> finished_;
};

}  // namespace tfdml
