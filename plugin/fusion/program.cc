#include "fusion/program.h"

#include "tf/proto.h"

namespace tfdml::fusion {

std::string Program::encode() const {
  std::string bytes = proto::integer(1, variables);
  for (const Step& step : steps) {
    std::string fields = proto::integer(1, static_cast<int>(step.kind)) +
                         proto::integer(2, static_cast<int>(step.dtype)) +
                         proto::integer(3, step.operation) +
                         proto::integer(4, static_cast<int>(step.shapes)) +
                         proto::integer(5, step.index) + proto::real(6, step.constant);
    for (int operand : step.operands) fields += proto::integer(7, operand);
    bytes += proto::bytes(2, fields);
  }
  for (int output : outputs) bytes += proto::integer(3, output);
  for (auto [input, is_tile] : repetitions) {
    bytes += proto::bytes(4, proto::integer(1, input) + proto::integer(2, is_tile));
  }
  return bytes;
}

Program Program::decode(std::string_view bytes) {
  auto narrowed = [](const Dims& values) { return std::vector<int>(values.begin(), values.end()); };
  proto::Message message(bytes);
  Program program{static_cast<int>(message.integer(1)), {}, {}, narrowed(message.all_integers(3))};
  for (std::string_view fields : message.all_bytes(2)) {
    proto::Message step(fields);
    program.steps.push_back({static_cast<Step::Kind>(step.integer(1)),
                             static_cast<DType>(step.integer(2)), narrowed(step.all_integers(7)),
                             static_cast<uint32_t>(step.integer(3)),
                             static_cast<Step::Shapes>(step.integer(4)),
                             static_cast<int>(step.integer(5)), step.all_floats(6).at(0)});
  }
  for (std::string_view fields : message.all_bytes(4)) {
    proto::Message repetition(fields);
    program.repetitions.push_back(
        {static_cast<int>(repetition.integer(1)), repetition.integer(2) != 0});
  }
  return program;
}

}  // namespace tfdml::fusion
