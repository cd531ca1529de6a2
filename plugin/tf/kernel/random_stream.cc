#include "tf/kernel/random_stream.h"

#include <atomic>
#include <memory>
#include <random>

#include "runtime/commands/plan.h"
#include "runtime/tuner.h"

namespace tfdml {
namespace {

constexpr uint64_t kBlocksPerSample = 256;

struct Stream {
  uint64_t seed, seed2;
  bool is_forbidden = false;
  std::atomic<uint64_t> position = 0;
};

std::shared_ptr<Stream> open_stream(const Attributes& attributes) {
  auto stream = std::make_shared<Stream>();
  stream->seed = attributes.integer("seed");
  stream->seed2 = attributes.integer("seed2");
  if (stream->seed == 0 && stream->seed2 == 0) {
    stream->is_forbidden = is_determinism_required();
    std::random_device entropy;
    std::uniform_int_distribution<uint64_t> any;
    stream->seed = any(entropy);
    stream->seed2 = any(entropy);
  }
  return stream;
}

Stream& stream_of(Node& node) {
  Stream& stream = *node.state([&] { return open_stream(node.attributes); });
  require(!stream.is_forbidden);
  return stream;
}

PhiloxWords advance(Stream& stream, int64_t count) {
  return {{stream.position.fetch_add(count * kBlocksPerSample), stream.seed2}, stream.seed};
}

}  // namespace

PhiloxWords reserve_samples(Node& node, int64_t count) {
  refuse_to_be_planned();
  return advance(stream_of(node), count);
}

void reserve_samples(Context& context, int64_t count, const View& words) {
  auto upload = [&stream = stream_of(context.node), &device = context.device, count](Address to) {
    PhiloxWords reserved = advance(stream, count);
    device.memory.upload(to, &reserved, sizeof reserved);
  };
  Plan* plan = Plan::current();
  if (!plan) return upload(words.address);
  plan->steps.push_back({.kind = Plan::Step::kCall, .address = words.address, .call = upload});
}

}  // namespace tfdml
