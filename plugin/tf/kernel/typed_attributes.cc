#include "tf/kernel/typed_attributes.h"

#include <algorithm>
#include <optional>

#include "tf/abi/handles.h"

namespace tfdml {
namespace {

class Reader {
 public:
  Reader(TF_OpKernelConstruction* construction, const std::string& name)
      : construction_(construction), name_(name.c_str()) {
    get("Size", &count_, &total_);
  }

  // The types that no kernel here reads are left out, and so keep their defaults.
  void add_to(Attributes& attributes, const std::string& type) {
    if (type == "int") attributes.set_integer(name_, numbers<int64_t>("Int64")[0]);
    if (type == "bool") attributes.set_flag(name_, numbers<uint8_t>("Bool")[0]);
    if (type == "type") attributes.set_dtype(name_, numbers<DType>("Type")[0]);
    if (type == "float") attributes.set_real(name_, numbers<float>("Float")[0]);
    if (type == "string") attributes.set_text(name_, text());
    if (type == "shape") attributes.set_shape(name_, shape());
    if (type == "list(int)") attributes.set_integers(name_, numbers<int64_t>("Int64"));
    if (type == "list(type)") attributes.set_dtypes(name_, numbers<DType>("Type"));
    if (type == "list(float)") attributes.set_reals(name_, numbers<float>("Float"));
    if (type == "list(string)") attributes.set_texts(name_, texts());
    if (type == "list(bool)") {
      std::vector<uint8_t> flags = numbers<uint8_t>("Bool");
      attributes.set_flags(name_, {flags.begin(), flags.end()});
    }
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
  std::vector<Number> numbers(const std::string& kind) {
    bool is_list = count_ >= 0;
    std::vector<Number> values(is_list ? count_ : 1);
    is_list ? get(kind + "List", values.data(), count_) : get(kind, values.data());
    return values;
  }

  std::string text() {
    std::string value(std::max(total_, 0), '\0');
    if (!value.empty()) get("String", value.data(), value.size());
    return value;
  }

  std::vector<std::string> texts() {
    std::vector<char*> starts(std::max(count_, 0));
    std::vector<size_t> lengths(starts.size());
    std::string storage(std::max(total_, 0), '\0');
    if (count_ > 0) {
      get("StringList", starts.data(), lengths.data(), count_, storage.data(), storage.size());
    }
    std::vector<std::string> items;
    for (int i = 0; i < count_; ++i) items.emplace_back(starts[i], lengths[i]);
    return items;
  }

  PartialShape shape() {
    if (total_ < 0) return std::nullopt;
    Dims sizes(total_);
    get("TensorShape", sizes.data(), sizes.size());
    return sizes;
  }

  TF_OpKernelConstruction* construction_;
  const char* name_;
  int32_t count_ = -1, total_ = -1;
};

}  // namespace

Attributes read_typed_attributes(const OpDefinition& op, TF_OpKernelConstruction* construction) {
  Attributes attributes;
  for (const auto& [name, type] : op.attributes)
    Reader(construction, name).add_to(attributes, type);
  return attributes;
}

}  // namespace tfdml
