#include "tf/messages/attributes.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "tf/messages/proto.h"

namespace tfdml {

void Attributes::set(std::string_view name, std::string_view encoded) {
  proto::Message whole(encoded);
  proto::Message items = whole.has(kListField) ? whole.message(kListField) : whole;
  Value value{std::string(encoded), {}, items.all_floats(kRealField), {}};
  for (uint32_t field : {kIntegerField, kFlagField, kTypeField}) {
    for (int64_t item : items.all_integers(field)) value.integers.push_back(item);
  }
  for (std::string_view size : whole.message(kShapeField).all_bytes(2)) {
    value.integers.push_back(proto::Message(size).integer(1));
  }
  for (std::string_view text : items.all_bytes(kTextField)) value.texts.emplace_back(text);
  values_[std::string(name)] = std::move(value);
}

const Attributes::Value& Attributes::find(std::string_view name) const {
  auto found = values_.find(name);
  if (found != values_.end()) return found->second;
  report_defect(concat("an op has no attribute called ", name));
  throw Declined();
}

bool Attributes::has_function() const {
  return std::ranges::any_of(values_, [](const auto& entry) {
    proto::Message value(entry.second.encoded);
    return value.has(kFunctionField) || value.message(kListField).has(kFunctionListField);
  });
}

int64_t Attributes::integer(std::string_view name) const {
  const Dims& values = integers(name);
  require(values.size() == 1);
  return values[0];
}

float Attributes::real(std::string_view name) const {
  const std::vector<float>& values = reals(name);
  require(values.size() == 1);
  return values[0];
}

const std::string& Attributes::text(std::string_view name) const {
  const std::vector<std::string>& values = find(name).texts;
  require(values.size() == 1);
  return values[0];
}

}  // namespace tfdml
