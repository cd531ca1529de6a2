// Plays a recording through the plugin's own kernels, so that they plan, generate and tune here.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>

#include "tf/kernel/context.h"
#include "tf/messages/proto.h"

namespace tfdml::benchmarks {

class Player {
 public:
  // See plugin/tf/recording/format.h.
  Player(Device& device, std::string file);

  // Gives the tensors that the work starts from their values.
  void reset();
  // Gives the bytes of the results, one after another.
  std::string play();

 private:
  void make_room(const proto::Message& file);
  View placed(const proto::Message& tensor);
  void add_call(const proto::Message& call);

  Device& device_;
  const std::string file_;
  std::map<uint32_t, Scratch> buffers_;  // By the numbers that they had.
  std::deque<Node> nodes_;
  std::deque<Dims> host_tensors_;
  std::vector<std::function<void()>> presets_, steps_;
  std::string results_;
};

}  // namespace tfdml::benchmarks
