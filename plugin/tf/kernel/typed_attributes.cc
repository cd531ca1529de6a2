#include "tf/kernel/typed_attributes.h"

#include <algorithm>
#include <optional>

#include "tf/abi/handles.h"
#include "tf/messages/proto.h"

namespace tfdml {
namespace {

class Reader {
 public:
  Reader(TF_OpKernelConstruction* construction, const std::string& name)
      : construction_(construction), name_(name.c_str()) {
    get("Size", &count_, &total_);
  }

  // Nothing for the types that no kernel here reads, which then keep their defaults.
  std::optional<std::string> encode(const std::string& type) {
    if (type == "int" || type == "list(int)") return numbers<int64_t>("Int64", kIntegerField);
    if (type == "bool" || type == "list(bool)") return numbers<uint8_t>("Bool", kFlagField);
    if (type == "type" || type == "list(type)") return numbers<int32_t>("Type", kTypeField);
    if (type == "float" || type == "list(float)") return numbers<float>("Float", kRealField);
    if (type == "string") return text();
    if (type == "list(string)") return texts();
    if (type == "shape") return shape();
    return std::nullopt;
  }

 private:
  template <class... Arguments>
  void get(const std::string& kind, Arguments... arguments) {
    std::string symbol = "TF_OpKernelConstruction_GetAttr" + kind;
    api::Function<void(api::Construction, api::Text, Arguments..., TF_Status*)> getter(
        symbol.c_str());
    call(getter, construction_, name_, arguments...);
  }

  template <class Number>
  std::string numbers(const std::string& kind, uint32_t field) {
    bool is_list = count_ >= 0;
    std::vector<Number> values(is_list ? count_ : 1);
    is_list ? get(kind + "List", values.data(), count_) : get(kind, values.data());
    std::string items;
    for (Number value : values) {
      items += field == kRealField ? proto::real(field, static_cast<float>(value))
                                   : proto::integer(field, static_cast<int64_t>(value));
    }
    return is_list ? proto::bytes(kListField, items) : items;
  }

  std::string text() {
    std::string value(std::max(total_, 0), '\0');
    if (!value.empty()) get("String", value.data(), value.size());
    return proto::bytes(kTextField, value);
  }

  std::string texts() {
    std::vector<char*> starts(std::max(count_, 0));
    std::vector<size_t> lengths(starts.size());
    std::string storage(std::max(total_, 0), '\0'), items;
    if (count_ > 0) {
      get("StringList", starts.data(), lengths.data(), count_, storage.data(), storage.size());
    }
    for (int i = 0; i < count_; ++i) items += proto::bytes(kTextField, {starts[i], lengths[i]});
    return proto::bytes(kListField, items);
  }

  std::string shape() {
    if (total_ < 0) return proto::bytes(kShapeField, proto::integer(3, true));
    Dims sizes(total_);
    get("TensorShape", sizes.data(), sizes.size());
    std::string axes;
    for (int64_t size : sizes) axes += proto::bytes(2, proto::integer(1, size));
    return proto::bytes(kShapeField, axes);
  }

  TF_OpKernelConstruction* construction_;
  const char* name_;
  int32_t count_ = -1, total_ = -1;
};

}  // namespace

Attributes read_typed_attributes(const OpDefinition& op, TF_OpKernelConstruction* construction) {
  Attributes attributes;
  for (const auto& [name, type] : op.attributes) {
    if (auto encoded = Reader(construction, name).encode(type)) attributes.set(name, *encoded);
  }
  return attributes;
}

}  // namespace tfdml
