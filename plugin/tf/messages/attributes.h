// The attributes of a node.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tf/messages/tensor_message.h"

namespace tfdml {

// The getters decline a value of another type. A name that is missing is a defect.
class Attributes {
 public:
  struct Value {
    std::string encoded;  // An AttrValue.
    Dims integers;        // Flags, dtypes and a shape's sizes too.
    std::vector<float> reals;
    std::vector<std::string> texts;
  };

  const std::map<std::string, Value, std::less<>>& all() const { return values_; }
  bool has(std::string_view name) const { return values_.contains(name); }
  bool has_function() const;
  int64_t integer(std::string_view name) const;
  const Dims& integers(std::string_view name) const { return find(name).integers; }
  float real(std::string_view name) const;
  const std::vector<float>& reals(std::string_view name) const { return find(name).reals; }
  const std::string& text(std::string_view name) const;
  const std::vector<std::string>& texts(std::string_view name) const { return find(name).texts; }
  DType dtype(std::string_view name) const { return static_cast<DType>(integer(name)); }
  // False if the op has no such attribute.
  bool flag(std::string_view name) const { return has(name) && integer(name) != 0; }
  // Of a shape, or the first of a list. Unknown if the op has no such attribute.
  PartialShape shape(std::string_view name) const;

  Attributes& set_encoded(std::string_view name, std::string_view attr_value);
  Attributes& set_integer(std::string_view name, int64_t value);
  Attributes& set_flag(std::string_view name, bool value);
  Attributes& set_real(std::string_view name, float value);
  Attributes& set_dtype(std::string_view name, DType value);
  Attributes& set_text(std::string_view name, std::string_view value);
  Attributes& set_shape(std::string_view name, const PartialShape& value);
  Attributes& set_tensor(std::string_view name, std::string_view tensor_proto);
  Attributes& set_integers(std::string_view name, const Dims& values);
  Attributes& set_flags(std::string_view name, const Dims& values);
  Attributes& set_reals(std::string_view name, const std::vector<float>& values);
  Attributes& set_dtypes(std::string_view name, const std::vector<DType>& values);
  Attributes& set_texts(std::string_view name, const std::vector<std::string>& values);
  Attributes& set_shapes(std::string_view name, const std::vector<PartialShape>& values);
  // Takes the value that `other` has for `its_name`, or else for the same name.
  Attributes& copy(std::string_view name, const Attributes& other, std::string_view its_name = {});
  void erase(const std::string& name) { values_.erase(name); }
  // Those that begin with an underscore, which are not of the op's definition.
  void erase_private();

  // As the fields of a NodeDef.
  std::string encode() const;
  static Attributes decode(std::string_view node_def);

 private:
  const Value& find(std::string_view name) const;

  std::map<std::string, Value, std::less<>> values_;
};

}  // namespace tfdml
