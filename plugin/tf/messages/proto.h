// Reads and writes the wire format of protocol buffers, in which TensorFlow describes graphs and
// ops.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tfdml::proto {

struct Field {
  uint32_t number = 0;
  bool is_integer = false;
  uint64_t integer = 0;
  std::string_view bytes;    // Of a string, a message, a packed list or a fixed-size number.
  std::string_view encoded;  // The whole field, for copying it.
};

// Refers to the bytes that it was made from. Throws if they are malformed.
class Message {
 public:
  explicit Message(std::string_view bytes);

  const std::vector<Field>& fields() const { return fields_; }
  bool has(uint32_t number) const;
  // A missing field is empty, or zero.
  std::string_view bytes(uint32_t number) const;
  int64_t integer(uint32_t number) const;
  Message message(uint32_t number) const { return Message(bytes(number)); }

  std::vector<std::string_view> all_bytes(uint32_t number) const;
  std::vector<int64_t> all_integers(uint32_t number) const;
  template <class Real>
  std::vector<Real> all_reals(uint32_t number) const;

 private:
  std::vector<Field> fields_;
};

// Each returns one field. A message is its fields, joined.
std::string integer(uint32_t number, int64_t value);
std::string real(uint32_t number, float value);
std::string bytes(uint32_t number, std::string_view value);

}  // namespace tfdml::proto
