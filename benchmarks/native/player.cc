#include "player.h"

#include <cstring>

#include "primitives/trial.h"
#include "runtime/commands/trace.h"
#include "tf/kernel/kernels.h"
#include "tf/recording/format.h"

namespace tfdml::benchmarks {

using namespace recording;

Player::Player(Device& device, std::string bytes) : device_(device), file_(std::move(bytes)) {
  proto::Message file(file_);
  define_ops_without_tensorflow(file.bytes(kOpList));
  make_room(file);
  for (const proto::Field& field : file.fields()) {
    if (field.number == kOpList) continue;
    proto::Message event(field.bytes);
    if (field.number == kCall) {
      add_call(event);
    } else if (field.number == kCopy) {
      std::vector<std::string_view> ends = event.all_bytes(kCallInput);
      View from = placed(proto::Message(ends.at(0))), to = placed(proto::Message(ends.at(1)));
      steps_.push_back([=, &device] {
        from.dtype == DType::kUint8 ? copy_bytes(device, from.address, to.address, to.bytes())
                                    : copy(device, from, to);
      });
    } else if (View view = placed(event); field.number == kDownload) {
      steps_.push_back([=, this] {
        results_.resize(results_.size() + view.bytes());
        device_.memory.download(&results_[results_.size() - view.bytes()], view.address,
                                view.bytes());
      });
    } else if (std::string_view values = event.bytes(kValues); event.has(kValues)) {
      (field.number == kUpload ? steps_ : presets_).push_back([=, &device] {
        device.memory.upload(view.address, values.data(), values.size());
      });
    } else {
      float least = event.all_reals<float>(kLeast).at(0),
            most = event.all_reals<float>(kMost).at(0);
      presets_.push_back(
          [=, &device] { copy(device, noise(device, view.dtype, view.shape, least, most), view); });
    }
  }
}

void Player::make_room(const proto::Message& file) {
  std::map<uint32_t, int64_t> extents;
  auto note = [&](std::string_view tensor) {
    View view = decode(proto::Message(tensor));
    if (!view.address) return;
    int64_t& extent = extents[buffer_of(view.address)];
    extent = std::max(extent, offset_of(view.address) + view.bytes());
  };
  for (const proto::Field& field : file.fields()) {
    if (field.number == kCall || field.number == kCopy) {
      for (uint32_t kind : {kCallInput, kCallOutput}) {
        std::ranges::for_each(proto::Message(field.bytes).all_bytes(kind), note);
      }
    } else if (field.number != kOpList) {
      note(field.bytes);
    }
  }
  for (auto [buffer, extent] : extents)
    buffers_.try_emplace(buffer, device_, DType::kUint8, Dims{extent});
}

View Player::placed(const proto::Message& tensor) {
  View view = decode(tensor);
  if (view.address) {
    view.address = buffers_.at(buffer_of(view.address)).address + offset_of(view.address);
  } else if (std::string_view values = tensor.bytes(kValues); !values.empty()) {
    Dims& aligned = host_tensors_.emplace_back(ceil_div(std::ssize(values), sizeof(int64_t)));
    std::memcpy(aligned.data(), values.data(), values.size());
    view.address = reinterpret_cast<Address>(aligned.data());
  }
  return view;
}

void Player::add_call(const proto::Message& call) {
  std::string op(call.bytes(kCallOp));
  Attributes attributes = Attributes::decode(call.bytes(kCallNode));
  Node& node =
      nodes_.emplace_back(op_definitions().at(op), find_kernel(op, attributes), attributes);
  node.defers_check = true;
  std::vector<View> inputs, outputs;
  std::vector<DType> dtypes;
  for (std::string_view each : call.all_bytes(kCallInput))
    inputs.push_back(placed(proto::Message(each)));
  for (std::string_view each : call.all_bytes(kCallOutput)) {
    View& output = outputs.emplace_back(placed(proto::Message(each)));
    dtypes.push_back(output.dtype);
    // What went to the host is in the recording wherever it is read.
    if (output.address) continue;
    auto spare = static_cast<uint32_t>(kMaxBuffers + buffers_.size());
    output = buffers_.try_emplace(spare, device_, output.dtype, output.shape).first->second;
  }
  steps_.push_back([=, this, &node] {
    Context context(device_, node, inputs, dtypes);
    context.is_played = true;
    context.place_output = [&](int index, const Dims&, auto) { return outputs[index]; };
    trace::Scope scope(node.name, op, device_.ordinal());
    if (!run_on_device(context)) {
      throw Error(ErrorCode::kUnimplemented, op, " would run on the host with this GPU");
    }
  });
}

void Player::reset() {
  for (const auto& preset : presets_) preset();
}

std::string Player::play() {
  for (const auto& step : steps_) step();
  return std::exchange(results_, {});
}

}  // namespace tfdml::benchmarks
