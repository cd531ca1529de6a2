#include "tf/messages/attributes.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "tf/messages/schema.h"

namespace tfdml {
namespace {

using schema::AttrValue;

template <class Values, class Encode>
std::string list_of(const Values& values, uint32_t field, Encode encode) {
  std::string items;
  for (const auto& value : values) items += encode(field, value);
  return proto::bytes(AttrValue::kList, items);
}

std::string encode_dtype(uint32_t field, DType dtype) {
  return proto::integer(field, static_cast<int>(dtype));
}

std::string encode_shape_field(uint32_t field, const PartialShape& shape) {
  return proto::bytes(field, encode_shape(shape));
}

}  // namespace

Attributes& Attributes::set_encoded(std::string_view name, std::string_view encoded) {
  proto::Message whole(encoded);
  proto::Message items = whole.has(AttrValue::kList) ? whole.message(AttrValue::kList) : whole;
  Value value{std::string(encoded), decode_shape(whole.bytes(AttrValue::kShape)).value_or(Dims{}),
              items.all_reals<float>(AttrValue::kReal)};
  for (uint32_t field : {AttrValue::kInteger, AttrValue::kFlag, AttrValue::kType}) {
    for (int64_t item : items.all_integers(field)) value.integers.push_back(item);
  }
  for (std::string_view text : items.all_bytes(AttrValue::kText)) value.texts.emplace_back(text);
  values_[std::string(name)] = std::move(value);
  return *this;
}

Attributes& Attributes::set_integer(std::string_view name, int64_t value) {
  return set_encoded(name, proto::integer(AttrValue::kInteger, value));
}
Attributes& Attributes::set_flag(std::string_view name, bool value) {
  return set_encoded(name, proto::integer(AttrValue::kFlag, value));
}
Attributes& Attributes::set_real(std::string_view name, float value) {
  return set_encoded(name, proto::real(AttrValue::kReal, value));
}
Attributes& Attributes::set_dtype(std::string_view name, DType value) {
  return set_encoded(name, encode_dtype(AttrValue::kType, value));
}
Attributes& Attributes::set_text(std::string_view name, std::string_view value) {
  return set_encoded(name, proto::bytes(AttrValue::kText, value));
}
Attributes& Attributes::set_shape(std::string_view name, const PartialShape& value) {
  return set_encoded(name, encode_shape_field(AttrValue::kShape, value));
}
Attributes& Attributes::set_tensor(std::string_view name, std::string_view value) {
  return set_encoded(name, proto::bytes(AttrValue::kTensor, value));
}
Attributes& Attributes::set_integers(std::string_view name, const Dims& values) {
  return set_encoded(name, list_of(values, AttrValue::kInteger, proto::integer));
}
Attributes& Attributes::set_flags(std::string_view name, const Dims& values) {
  return set_encoded(name, list_of(values, AttrValue::kFlag, proto::integer));
}
Attributes& Attributes::set_reals(std::string_view name, const std::vector<float>& values) {
  return set_encoded(name, list_of(values, AttrValue::kReal, proto::real));
}
Attributes& Attributes::set_dtypes(std::string_view name, const std::vector<DType>& values) {
  return set_encoded(name, list_of(values, AttrValue::kType, encode_dtype));
}
Attributes& Attributes::set_texts(std::string_view name, const std::vector<std::string>& values) {
  return set_encoded(name, list_of(values, AttrValue::kText, proto::bytes));
}
Attributes& Attributes::set_shapes(std::string_view name, const std::vector<PartialShape>& values) {
  return set_encoded(name, list_of(values, AttrValue::kShape, encode_shape_field));
}

Attributes& Attributes::copy(std::string_view name, const Attributes& other,
                             std::string_view its_name) {
  values_[std::string(name)] = Value(other.find(its_name.empty() ? name : its_name));
  return *this;
}

std::string Attributes::encode() const {
  std::string fields;
  for (const auto& [name, value] : values_) {
    fields += proto::bytes(schema::NodeDef::kAttr,
                           proto::bytes(schema::MapEntry::kKey, name) +
                               proto::bytes(schema::MapEntry::kValue, value.encoded));
  }
  return fields;
}

Attributes Attributes::decode(std::string_view node_def) {
  Attributes attributes;
  for (std::string_view bytes : proto::Message(node_def).all_bytes(schema::NodeDef::kAttr)) {
    proto::Message entry(bytes);
    attributes.set_encoded(entry.bytes(schema::MapEntry::kKey),
                           entry.bytes(schema::MapEntry::kValue));
  }
  return attributes;
}

void Attributes::erase_private() {
  std::erase_if(values_, [](const auto& entry) { return entry.first.starts_with('_'); });
}

PartialShape Attributes::shape(std::string_view name) const {
  if (!has(name)) return std::nullopt;
  proto::Message value(find(name).encoded);
  if (value.has(AttrValue::kList)) value = value.message(AttrValue::kList);
  return value.has(AttrValue::kShape) ? decode_shape(value.bytes(AttrValue::kShape)) : std::nullopt;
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
    return value.has(AttrValue::kFunction) ||
           value.message(AttrValue::kList).has(AttrValue::kFunctionInList);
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
