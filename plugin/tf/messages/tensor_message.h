// TensorFlow's messages for a shape and for a tensor's values.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "primitives/view.h"
#include "tf/messages/proto.h"

namespace tfdml {

// Empty where the rank is not known. A size that is not known is negative.
using PartialShape = std::optional<Dims>;

PartialShape decode_shape(std::string_view bytes);
std::string encode_shape(const PartialShape& shape);
// `content` has the bytes of all its elements.
std::string encode_tensor(DType dtype, const Dims& shape, std::string_view content);

// Refers to the bytes of a TensorProto.
class TensorMessage {
 public:
  explicit TensorMessage(std::string_view bytes);

  DType dtype;
  Dims shape;

  // All of them if there are no more than `most`, or else the one value that they all have. Empty
  // for any other tensor, and for dtypes but real floats, int32, int64 and bool.
  std::optional<std::vector<double>> values(size_t most) const;
  // One byte for each element of a tensor of bools.
  std::string booleans() const;
  // A TensorProto with the bits of these int32.
  std::string as_uint32() const;

 private:
  proto::Message message_;
};

}  // namespace tfdml
