// The field numbers are those of TensorFlow's xplane.proto.
#include "tf/device/xspace.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "runtime/commands/thread_ids.h"
#include "tf/abi/versions.h"
#include "tf/messages/proto.h"

namespace tfdml {
namespace {

// Events and stats refer to their names by number.
class Names {
 public:
  int64_t id(const std::string& name) {
    return ids_.try_emplace(name, std::ssize(ids_) + 1).first->second;
  }
  std::string encode(uint32_t field) const {
    std::string entries;
    for (const auto& [name, id] : ids_) {
      std::string metadata = proto::integer(1, id) + proto::bytes(2, name);
      entries += proto::bytes(field, proto::integer(1, id) + proto::bytes(2, metadata));
    }
    return entries;
  }

 private:
  std::map<std::string, int64_t> ids_;
};

class Plane {
 public:
  explicit Plane(int64_t origin) : origin_(origin) {}

  std::string stat(const std::string& name, int64_t value) {
    return proto::bytes(4, proto::integer(1, stats_.id(name)) + proto::integer(4, value));
  }
  std::string stat(const std::string& name, const std::string& value) {
    return proto::bytes(4,
                        proto::integer(1, stats_.id(name)) + proto::integer(7, stats_.id(value)));
  }
  void add_event(int64_t line, const std::string& name, int64_t began, int64_t ended,
                 const std::string& stats) {
    constexpr int64_t kPicoseconds = 1000;
    lines_[line] += proto::bytes(4, proto::integer(1, events_.id(name)) +
                                        proto::integer(2, (began - origin_) * kPicoseconds) +
                                        proto::integer(3, (ended - began) * kPicoseconds) + stats);
  }
  std::string encode(int64_t id, const std::string& name, const std::string& line_name) const {
    std::string plane = proto::integer(1, id) + proto::bytes(2, name);
    for (const auto& [line, events] : lines_) {
      plane += proto::bytes(3, proto::integer(1, line) + proto::bytes(2, line_name) +
                                   proto::integer(3, origin_) + events);
    }
    return proto::bytes(1, plane + events_.encode(4) + stats_.encode(5));
  }

 private:
  int64_t origin_;
  std::map<int64_t, std::string> lines_;
  Names events_, stats_;
};

}  // namespace

std::string to_xspace(const std::vector<trace::Command>& commands) {
  if (commands.empty()) return "";
  int64_t origin = INT64_MAX;
  for (const trace::Command& command : commands) {
    origin = std::min({origin, command.call->began, command.began});
  }
  Plane host(origin);
  std::map<uint32_t, Plane> devices;
  std::map<const trace::Call*, int64_t> launches;
  for (const trace::Command& command : commands) {
    const trace::Call& call = *command.call;
    // An event on the launching thread is how TensorBoard ties a command to its training step.
    auto [launch, is_new] = launches.try_emplace(&call, std::ssize(launches) + 1);
    if (is_new) {
      int64_t thread = has_long_thread_ids() ? long_thread_id(call.thread) : call.thread;
      host.add_event(thread, "Launch", call.began, call.began + 1,
                     host.stat("correlation_id", launch->second) +
                         host.stat("device_id", int64_t{call.device}));
    }
    Plane& plane = devices.try_emplace(call.device, origin).first->second;
    std::string stats = plane.stat("correlation_id", launch->second);
    if (!call.name.empty()) stats += plane.stat("tf_op", concat(call.name, ":", call.op));
    if (!command.shader.empty()) stats += plane.stat("shader", command.shader);
    plane.add_event(1, call.op, command.began, command.ended, stats);
  }
  // TensorFlow merges a plane of this name, and of few others, into the tracks of its own threads.
  std::string space = host.encode(0, "/host:CUPTI", "");
  for (const auto& [ordinal, plane] : devices) {
    space += plane.encode(ordinal, concat("/device:GPU:", ordinal), "Stream #1(Compute)");
  }
  return space;
}

}  // namespace tfdml
