// Writes JSON.
#pragma once

#include <concepts>
#include <string>
#include <utility>
#include <vector>

namespace tfdml {

class Json {
 public:
  using Members = std::vector<std::pair<std::string, Json>>;

  Json() : text_("null") {}
  Json(bool value) : text_(value ? "true" : "false") {}
  Json(std::integral auto value) : text_(std::to_string(value)) {}
  Json(double value);
  Json(const std::string& value);
  Json(const char* value) : Json(std::string(value)) {}

  static Json array(const std::vector<Json>& items);
  static Json object(const Members& members);

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace tfdml
