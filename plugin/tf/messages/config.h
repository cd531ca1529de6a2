// Fields of a ConfigProto, which is any of them joined.
#pragma once

#include "tf/messages/proto.h"
#include "tf/messages/schema.h"

namespace tfdml::config {

using schema::ConfigProto;

inline std::string without_gpus() {
  return proto::bytes(ConfigProto::kDeviceCount, proto::bytes(schema::MapEntry::kKey, "GPU") +
                                                     proto::integer(schema::MapEntry::kValue, 0));
}
inline std::string visible_gpus(std::string_view list) {
  return proto::bytes(ConfigProto::kGpuOptions,
                      proto::bytes(schema::GpuOptions::kVisibleDeviceList, list));
}
inline std::string threads_within_an_op(int count) {
  return proto::integer(ConfigProto::kIntraOpThreads, count);
}
inline std::string ops_on_the_callers_thread() {
  return proto::integer(ConfigProto::kInterOpThreads, -1);
}

}  // namespace tfdml::config
