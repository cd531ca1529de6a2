#include "tf/messages/tensor_message.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "tf/messages/schema.h"

namespace tfdml {
namespace {

using schema::TensorProto;
using schema::TensorShapeProto;

constexpr size_t kLongestVarint = 10;

uint32_t field_for(DType dtype) {
  if (dtype == DType::kFloat32) return TensorProto::kFloats;
  if (dtype == DType::kFloat64) return TensorProto::kDoubles;
  if (is_shader_float(dtype)) return TensorProto::kHalves;
  if (dtype == DType::kInt32) return TensorProto::kInts;
  if (dtype == DType::kInt64) return TensorProto::kInt64s;
  return dtype == DType::kBool ? uint32_t{TensorProto::kBools} : 0;
}

double value_of_bits(DType dtype, int64_t bits) {
  auto word = static_cast<uint32_t>(bits);
  if (dtype == DType::kFloat32) return std::bit_cast<float>(word);
  if (dtype == DType::kFloat64) return std::bit_cast<double>(bits);
  if (dtype == DType::kBfloat16) return std::bit_cast<float>(word << 16);
  if (dtype == DType::kInt32) return static_cast<int32_t>(word);
  if (dtype != DType::kFloat16) return static_cast<double>(bits);
  int exponent = word >> 10 & 31, fraction = word & 1023;
  double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                : exponent     ? std::ldexp(1024 + fraction, exponent - 25)
                               : std::ldexp(fraction, -24);
  return word & 0x8000 ? -size : size;
}

}  // namespace

PartialShape decode_shape(std::string_view bytes) {
  proto::Message shape(bytes);
  if (shape.integer(TensorShapeProto::kUnknownRank)) return std::nullopt;
  Dims sizes;
  for (std::string_view axis : shape.all_bytes(TensorShapeProto::kDim)) {
    sizes.push_back(proto::Message(axis).integer(TensorShapeProto::kSizeInDim));
  }
  return sizes;
}

std::string encode_shape(const PartialShape& shape) {
  if (!shape) return proto::integer(TensorShapeProto::kUnknownRank, true);
  std::string axes;
  for (int64_t size : *shape) {
    axes +=
        proto::bytes(TensorShapeProto::kDim, proto::integer(TensorShapeProto::kSizeInDim, size));
  }
  return axes;
}

std::string encode_tensor(DType dtype, const Dims& shape, std::string_view content) {
  return proto::integer(TensorProto::kDtype, static_cast<int>(dtype)) +
         proto::bytes(TensorProto::kShape, encode_shape(shape)) +
         proto::bytes(TensorProto::kContent, content);
}

std::string TensorMessage::booleans() const {
  // A listed bool takes one byte too, and the last stands for those that are left out.
  std::string bytes(message_.bytes(TensorProto::kContent));
  if (bytes.empty()) bytes = message_.bytes(TensorProto::kBools);
  bytes.resize(product(shape), bytes.empty() ? '\0' : bytes.back());
  return bytes;
}

TensorMessage::TensorMessage(std::string_view bytes) : message_(bytes) {
  dtype = static_cast<DType>(message_.integer(TensorProto::kDtype));
  shape = decode_shape(message_.bytes(TensorProto::kShape)).value_or(Dims{});
}

std::optional<std::vector<double>> TensorMessage::values(size_t most) const {
  uint32_t field = field_for(dtype);
  std::string_view content = message_.bytes(TensorProto::kContent);
  if (!field || std::max(content.size(), message_.bytes(field).size()) > kLongestVarint * most) {
    return std::nullopt;
  }
  std::vector<double> values;
  for (size_t size = size_of(dtype); content.size() >= size; content.remove_prefix(size)) {
    int64_t bits = 0;
    std::memcpy(&bits, content.data(), size);
    values.push_back(value_of_bits(dtype, bits));
  }
  if (dtype == DType::kFloat32) {
    for (float value : message_.all_reals<float>(field)) values.push_back(value);
  } else if (dtype == DType::kFloat64) {
    for (double value : message_.all_reals<double>(field)) values.push_back(value);
  } else {
    for (int64_t bits : message_.all_integers(field)) values.push_back(value_of_bits(dtype, bits));
  }
  // The last value stands for those that are left out, and no value for zeros.
  if (values.empty()) values = {0};
  if (size_t count = product(shape); count <= most) {
    values.resize(count, double{values.back()});
  } else if (values.size() > 1) {
    return std::nullopt;
  }
  return values;
}

std::string TensorMessage::as_uint32() const {
  std::string tensor = proto::integer(TensorProto::kDtype, static_cast<int>(DType::kUint32));
  for (uint32_t field : {TensorProto::kShape, TensorProto::kContent}) {
    tensor += proto::bytes(field, message_.bytes(field));
  }
  for (int64_t value : message_.all_integers(TensorProto::kInts)) {
    tensor += proto::integer(TensorProto::kUint32s, static_cast<uint32_t>(value));
  }
  return tensor;
}

}  // namespace tfdml
