// The one exception type that crosses layers. Each C entry point turns it into a status.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace tfdml {

// The values are TensorFlow's status codes.
enum class ErrorCode {
  kInvalidArgument = 3,
  kResourceExhausted = 8,
  kFailedPrecondition = 9,
  kUnimplemented = 12,
  kInternal = 13,
};

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

class Error : public std::runtime_error {
 public:
  template <class... Parts>
  explicit Error(ErrorCode code, const Parts&... parts)
      : std::runtime_error(concat(parts...)), code_(code) {}
  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

// The adapter was reset, removed or hung. The message is the reason in words.
class DeviceLost : public Error {
 public:
  explicit DeviceLost(const std::string& reason) : Error(ErrorCode::kInternal, reason) {}
};

// The shaders do not take this input. TensorFlow's CPU kernel then gives the result or, where the
// input is invalid, the very error that the program would get without the plugin.
class Declined : public Error {
 public:
  Declined() : Error(ErrorCode::kUnimplemented, "the GPU kernel does not accept these inputs") {}
};

inline void require(bool accepted) {
  if (!accepted) throw Declined();
}

}  // namespace tfdml
