#include "base/json.h"

#include <charconv>

namespace tfdml {

// Not printf, which writes a decimal comma in some locales.
Json::Json(double value) {
  char digits[32];
  text_.assign(digits, std::to_chars(digits, digits + sizeof digits, value).ptr);
}

Json::Json(const std::string& value) : text_("\"") {
  for (unsigned char each : value) {
    if (each < ' ' || each == '"' || each == '\\') {
      text_ += {'\\', 'u', '0', '0', "0123456789abcdef"[each / 16], "0123456789abcdef"[each % 16]};
    } else {
      text_ += static_cast<char>(each);
    }
  }
  text_ += '"';
}

Json Json::array(const std::vector<Json>& items) {
  Json result;
  result.text_ = '[';
  for (const Json& item : items) result.text_.append(&item == &items[0] ? "" : ",") += item.text_;
  result.text_ += ']';
  return result;
}

Json Json::object(const Members& members) {
  std::vector<Json> entries;
  for (const auto& [name, value] : members) entries.emplace_back(name).text_ += ":" + value.text_;
  Json result = array(entries);
  result.text_.front() = '{';
  result.text_.back() = '}';
  return result;
}

}  // namespace tfdml
