#include "primitives/generated/code.h"

#include <algorithm>
#include <iterator>

namespace tfdml {

using hal::Statement;

Code::Value Code::put(size_t depth, Statement statement) {
  statement.value = static_cast<Value>(depths_.size());
  depths_.push_back(depth);
  return open_[depth].statements.emplace_back(std::move(statement)).value;
}

// A block joins its parent only now, so that what was hoisted out of it meanwhile comes first.
void Code::close(Values operands) {
  put({.kind = Statement::kEnd, .operands = std::move(operands)});
  std::vector<Statement> statements = std::move(open_.back().statements);
  open_.pop_back();
  std::ranges::move(statements,
                    std::back_inserter(open_.empty() ? finished_ : open_.back().statements));
}

void Code::fill(std::string_view hole, const std::function<Value()>& body) {
  open_.emplace_back();
  numbers_.clear();
  put({.kind = Statement::kHole, .function = &function(hole)});
  Value result = body();
  close(result == kNothing ? Values{} : Values{result});
}

Code::Value Code::argument(uint32_t index) {
  return put(0, {.kind = Statement::kArgument, .number = index});
}

Code::Value Code::number(uint32_t bits) {
  auto [entry, is_new] = numbers_.try_emplace(bits);
  if (is_new) entry->second = put(0, {.kind = Statement::kNumber, .number = bits});
  return entry->second;
}

const hal::Function& Code::function(std::string_view name) const {
  auto own = std::ranges::find(form_.functions, name, &hal::Function::name);
  return own != form_.functions.end() ? *own : hal::library_function(name);
}

Code::Value Code::call(const hal::Function& callee, Values arguments) {
  size_t depth = open_.size() - 1, least = 0;
  for (Value each : arguments) least = std::max(least, depths_[each]);
  std::pair key(&callee, std::move(arguments));
  for (size_t at = least; at <= depth; ++at) {
    if (auto found = open_[at].calls.find(key); found != open_[at].calls.end())
      return found->second;
  }
  while (depth > least && open_[depth].is_loop) --depth;
  Value result =
      put(depth, {.kind = Statement::kCall, .function = &callee, .operands = key.second});
  return open_[depth].calls[std::move(key)] = result;
}

Code::Value Code::perform(std::string_view name, Values arguments) {
  return put(
      {.kind = Statement::kCall, .function = &function(name), .operands = std::move(arguments)});
}

Code::Value Code::variable(Value first) {
  return put({.kind = Statement::kVariable, .operands = {first}});
}

Code::Value Code::read(Value variable) {
  return put({.kind = Statement::kRead, .operands = {variable}});
}

void Code::assign(Value variable, Value value) {
  put({.kind = Statement::kAssign, .operands = {variable, value}});
}

void Code::when(Value condition, const std::function<void()>& body) {
  open_.emplace_back();
  put({.kind = Statement::kIf, .operands = {condition}});
  body();
  close();
}

void Code::loop(Value first, Value end, Value step, const std::function<void(Value)>& body) {
  open_.push_back({true});
  body(put({.kind = Statement::kFor, .operands = {first, end, step}}));
  close();
}

bool Code::is_number(Value value, uint32_t bits) const {
  auto found = numbers_.find(bits);
  return found != numbers_.end() && found->second == value;
}

Code::Value Code::add(Value a, Value b) {
  return is_number(a, 0) ? b : is_number(b, 0) ? a : call("add", {a, b});
}

Code::Value Code::multiply(Value a, Value b) {
  if (is_number(a, 0) || is_number(b, 1)) return a;
  return is_number(b, 0) || is_number(a, 1) ? b : call("multiply", {a, b});
}

}  // namespace tfdml
