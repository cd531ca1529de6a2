// The attributes of a node.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "primitives/view.h"

namespace tfdml {

// The field numbers of an AttrValue, and of the list within one.
enum AttributeField : uint32_t {
  kListField = 1,
  kTextField = 2,
  kIntegerField = 3,
  kRealField = 4,
  kFlagField = 5,
  kTypeField = 6,
  kShapeField = 7,
  kTensorField = 8,
  kFunctionListField = 9,
  kFunctionField = 10,
};

// The getters decline a value of another type. A name that is missing is a defect.
class Attributes {
 public:
  struct Value {
    std::string encoded;  // An AttrValue.
    Dims integers;        // Flags, dtypes and a shape's sizes too.
    std::vector<float> reals;
    std::vector<std::string> texts;
  };

  void set(std::string_view name, std::string_view encoded);
  void erase(const std::string& name) { values_.erase(name); }
  const std::map<std::string, Value, std::less<>>& all() const { return values_; }

  bool has(std::string_view name) const { return values_.contains(name); }
  bool has_function() const;
  int64_t integer(std::string_view name) const;
  const Dims& integers(std::string_view name) const { return find(name).integers; }
  float real(std::string_view name) const;
  const std::vector<float>& reals(std::string_view name) const { return find(name).reals; }
  const std::string& text(std::string_view name) const;
  DType dtype(std::string_view name) const { return static_cast<DType>(integer(name)); }
  // False if the op has no such attribute.
  bool flag(std::string_view name) const { return has(name) && integer(name) != 0; }

 private:
  const Value& find(std::string_view name) const;

  std::map<std::string, Value, std::less<>> values_;
};

}  // namespace tfdml
