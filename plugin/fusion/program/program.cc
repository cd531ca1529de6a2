#include "fusion/program/program.h"

#include "tf/messages/proto.h"

namespace tfdml::fusion {

std::string Program::encode() const {
  std::string bytes = proto::integer(1, variables) + proto::integer(2, sizes);
  for (const Step& step : steps) {
    std::string fields =
        proto::integer(1, static_cast<int>(step.role)) +
        proto::integer(2, static_cast<int>(step.dtype)) + proto::integer(4, step.formula) +
        proto::integer(5, static_cast<int>(step.fold)) + proto::integer(6, step.index) +
        proto::integer(8, step.keeps_axes) + proto::real(9, step.constant) +
        proto::bytes(10, step.op) + proto::bytes(11, step.attributes.encode());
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
    program.steps.push_back({static_cast<Role>(step.integer(1)),
                             static_cast<DType>(step.integer(2)), narrowed(step.all_integers(3)),
                             static_cast<int>(step.integer(4)), static_cast<Fold>(step.integer(5)),
                             static_cast<int>(step.integer(6)), step.all_integers(7),
                             step.integer(8) != 0, step.all_floats(9).at(0),
                             std::string(step.bytes(10)), Attributes::decode(step.bytes(11))});
  }
  return program;
}

}  // namespace tfdml::fusion
