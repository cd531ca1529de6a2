#include "tf/messages/proto.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "base/error.h"
#include "random.h"

namespace tfdml {
namespace {

std::string random_message(Random& random, int depth) {
  std::string message;
  for (uint64_t count = random.below(5); count > 0; --count) {
    auto number = static_cast<uint32_t>(random.magnitude(1 << 28));
    uint64_t kind = random.below(depth > 0 ? 3 : 2);
    message += kind == 0   ? proto::integer(number, random.bits() >> random.below(64))
               : kind == 1 ? proto::real(number, static_cast<float>(random.bits()))
                           : proto::bytes(number, random_message(random, depth - 1));
  }
  return message;
}

template <class Action>
bool accepted(Action action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    REQUIRE(error.code() == ErrorCode::kInvalidArgument);
    return false;
  }
}

// Reads every field in every way, and says whether the message itself was well formed.
bool explore(std::string_view input) {
  return accepted([&] {
    proto::Message message(input);
    std::string joined;
    for (const proto::Field& field : message.fields()) {
      joined += field.encoded;
      REQUIRE(message.has(field.number));
      accepted([&] { message.all_integers(field.number); });
      accepted([&] { message.all_reals<float>(field.number); });
      if (!field.bytes.empty()) explore(field.bytes);
    }
    REQUIRE((joined == input));
  });
}

TEST_CASE("what is written is read back") {
  Random random(2);
  for (int round = 0; round < 1000; ++round) {
    auto integer = static_cast<int64_t>(random.bits()) >> random.below(64);
    auto real = static_cast<float>(integer) / 3;
    std::string text = random_message(random, 2);
    std::string bytes = proto::integer(1, integer) + proto::real(300, real) + proto::bytes(7, text);
    proto::Message message(bytes);
    REQUIRE(message.integer(1) == integer);
    REQUIRE((message.all_reals<float>(300) == std::vector{real}));
    REQUIRE((message.bytes(7) == text));
    REQUIRE(!message.has(2));
  }
}

TEST_CASE("a damaged message is read whole or rejected") {
  Random random(3);
  int read = 0, rounds = 30000;
  for (int round = 0; round < rounds; ++round) {
    std::string bytes = random_message(random, 3);
    for (uint64_t edits = random.below(4); edits > 0 && !bytes.empty(); --edits) {
      size_t at = random.below(bytes.size());
      uint64_t edit = random.below(4);
      if (edit == 0) bytes[at] = static_cast<char>(random.bits());
      if (edit == 1) bytes.resize(at);
      if (edit == 2) bytes.erase(at, 1);
      if (edit == 3) bytes.insert(at, random.below(12), '\xff');
    }
    // With no spare room after it, so that AddressSanitizer sees any read past the end.
    std::vector<char> exact(bytes.begin(), bytes.end());
    read += explore({exact.data(), exact.size()});
  }
  CHECK(read > rounds / 10);
  CHECK(read < rounds * 9 / 10);
}

}  // namespace
}  // namespace tfdml
