#include "tf/messages/proto.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"

namespace tfdml::proto {
namespace {

enum WireType { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

void expect(bool well_formed) {
  if (!well_formed) throw Error(ErrorCode::kInvalidArgument, "malformed protocol buffer");
}

std::string_view take(std::string_view& input, uint64_t count) {
  expect(count <= input.size());
  std::string_view taken = input.substr(0, count);
  input.remove_prefix(count);
  return taken;
}

uint64_t take_varint(std::string_view& input) {
  uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    expect(shift < 64);
    auto byte = static_cast<uint8_t>(take(input, 1)[0]);
    value |= uint64_t{byte & 127u} << shift;
    if (byte < 128) return value;
  }
}

std::string varint(uint64_t value) {
  std::string result;
  for (; value >= 128; value >>= 7) result += static_cast<char>(value | 128);
  return result + static_cast<char>(value);
}

std::string key(uint32_t number, WireType type) { return varint(uint64_t{number} << 3 | type); }

}  // namespace

Message::Message(std::string_view input) {
  while (!input.empty()) {
    std::string_view start = input;
    uint64_t tag = take_varint(input), type = tag & 7;
    Field& field = fields_.emplace_back();
    field.number = static_cast<uint32_t>(tag >> 3);
    field.is_integer = type == kVarint;
    if (field.is_integer) {
      field.integer = take_varint(input);
    } else {
      expect(type == kDelimited || type == kFixed32 || type == kFixed64);
      uint64_t length = type == kDelimited ? take_varint(input) : type == kFixed32 ? 4 : 8;
      field.bytes = take(input, length);
    }
    field.encoded = start.substr(0, start.size() - input.size());
  }
}

bool Message::has(uint32_t number) const {
  return std::ranges::find(fields_, number, &Field::number) != fields_.end();
}

std::string_view Message::bytes(uint32_t number) const {
  auto found = std::ranges::find(fields_, number, &Field::number);
  return found == fields_.end() ? std::string_view() : found->bytes;
}

int64_t Message::integer(uint32_t number) const {
  auto found = std::ranges::find(fields_, number, &Field::number);
  return found == fields_.end() ? 0 : static_cast<int64_t>(found->integer);
}

std::vector<std::string_view> Message::all_bytes(uint32_t number) const {
  std::vector<std::string_view> result;
  for (const Field& field : fields_) {
    if (field.number == number) result.push_back(field.bytes);
  }
  return result;
}

std::vector<int64_t> Message::all_integers(uint32_t number) const {
  std::vector<int64_t> result;
  for (const Field& field : fields_) {
    if (field.number != number) continue;
    if (field.is_integer) result.push_back(static_cast<int64_t>(field.integer));
    for (std::string_view packed = field.bytes; !packed.empty();) {
      result.push_back(static_cast<int64_t>(take_varint(packed)));
    }
  }
  return result;
}

template <class Real>
std::vector<Real> Message::all_reals(uint32_t number) const {
  std::vector<Real> result;
  for (std::string_view packed : all_bytes(number)) {
    while (!packed.empty()) {
      std::memcpy(&result.emplace_back(), take(packed, sizeof(Real)).data(), sizeof(Real));
    }
  }
  return result;
}
template std::vector<float> Message::all_reals(uint32_t) const;
template std::vector<double> Message::all_reals(uint32_t) const;

std::string integer(uint32_t number, int64_t value) {
  return key(number, kVarint) + varint(static_cast<uint64_t>(value));
}

std::string real(uint32_t number, float value) {
  return key(number, kFixed32).append(reinterpret_cast<const char*>(&value), 4);
}

std::string bytes(uint32_t number, std::string_view value) {
  return key(number, kDelimited).append(varint(value.size())).append(value);
}

}  // namespace tfdml::proto
