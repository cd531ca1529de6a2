#include "fusion/program/program.h"

#include <algorithm>
#include <bit>

#include "tf/messages/proto.h"

namespace tfdml::fusion {

const Step* Program::product() const {
  auto found =
      std::ranges::find_if(steps, [](const Step& step) { return Part{step.role}.multiplies(); });
  return found == steps.end() ? nullptr : &*found;
}

std::string Program::encode() const {
  std::string bytes = proto::integer(1, variables) + proto::integer(2, sizes);
  for (const Step& step : steps) {
    std::string fields = proto::integer(1, static_cast<int>(step.role)) +
                         proto::integer(2, static_cast<int>(step.dtype)) +
                         proto::integer(6, step.index) + proto::integer(8, step.keeps_axes) +
                         proto::integer(9, std::bit_cast<int64_t>(step.constant)) +
                         proto::bytes(10, step.op) + proto::bytes(11, step.attributes.encode()) +
                         proto::bytes(12, step.name);
    for (int operand : step.operands) fields += proto::integer(3, operand);
    for (int64_t size : step.sizes) fields += proto::integer(7, size);
    bytes += proto::bytes(3, fields);
  }
  for (int output : outputs) bytes += proto::integer(4, output);
  return bytes;
}

Program Program::decode(std::string_view bytes) {
  auto narrowed = [](const Dims& values) { return std::vector<int>(values.begin(), values.end()); };
  proto::Message message(bytes);
  Program program{static_cast<int>(message.integer(1)),
                  static_cast<int>(message.integer(2)),
                  {},
                  narrowed(message.all_integers(4))};
  for (std::string_view fields : message.all_bytes(3)) {
    proto::Message step(fields);
    program.steps.push_back(
        {static_cast<Role>(step.integer(1)), static_cast<DType>(step.integer(2)),
         narrowed(step.all_integers(3)), static_cast<int>(step.integer(6)), step.all_integers(7),
         step.integer(8) != 0, std::bit_cast<double>(step.integer(9)), std::string(step.bytes(10)),
         std::string(step.bytes(12)), Attributes::decode(step.bytes(11))});
  }
  return program;
}

}  // namespace tfdml::fusion
