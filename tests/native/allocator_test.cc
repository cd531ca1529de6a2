#include <map>

#include "random.h"
#include "simulated_gpu.h"

namespace tfdml {
namespace {

constexpr uint64_t kMiB = 1 << 20;

// Allocates, uses and frees at random. Returns how many allocations were refused.
int churn(Simulation& simulation, uint64_t seed, uint64_t most_held) {
  Random random(seed);
  Device& device = simulation.device;
  std::map<Address, uint64_t> live;
  uint64_t in_use = 0;
  int refusals = 0;
  for (int turn = 0; turn < 4000; ++turn) {
    if (!live.empty() && random.below(100) < live.size()) {
      auto victim = std::next(live.begin(), static_cast<long>(random.below(live.size())));
      device.memory.free(victim->first);
      in_use -= round_up(victim->second, 256);
      live.erase(victim);
      continue;
    }
    if (random.one_in(200)) device.memory.empty_cache();
    uint64_t bytes = random.magnitude(48 * kMiB);
    try {
      Address address = device.memory.allocate(bytes);
      REQUIRE((is_device_address(address) && address % hal::kBindingAlignment == 0));
      auto [added, is_new] = live.emplace(address, bytes);
      REQUIRE(is_new);
      auto after = std::next(added);
      REQUIRE((after == live.end() || address + bytes <= after->first));
      REQUIRE((added == live.begin() || (--added, added->first + added->second <= address)));
      in_use += round_up(bytes, 256);
      simulation.dispatch(address + bytes - 1);
    } catch (const Error& error) {
      REQUIRE(error.code() == ErrorCode::kResourceExhausted);
      // It has given back all that it could first.
      REQUIRE(simulation.gpu.held == device.memory.info().reserved);
      REQUIRE(simulation.gpu.held + round_up(bytes, 65536) > most_held);
      ++refusals;
    }
    MemoryInfo info = device.memory.info();
    REQUIRE(info.in_use == in_use);
    REQUIRE((in_use <= info.reserved && info.reserved <= simulation.gpu.held));
    REQUIRE(simulation.gpu.held <= std::min(most_held, 2 * (info.peak + 48 * kMiB) + 32 * kMiB));
  }
  for (auto [address, bytes] : live) device.memory.free(address);
  device.memory.empty_cache();
  CHECK(simulation.gpu.held == 0);
  return refusals;
}

TEST_CASE("tensors never overlap, and the memory held keeps to its bounds") {
  for (uint64_t seed = 0; seed < 3; ++seed) {
    Simulation roomy, tight, limited, refusing;
    tight.gpu.budget = 100 * kMiB;
    limited.device.memory.limit(70 * kMiB);
    refusing.gpu.capacity = 120 * kMiB;
    CHECK(churn(roomy, seed, roomy.gpu.budget) == 0);
    CHECK(churn(tight, seed, 100 * kMiB) > 0);
    CHECK(churn(limited, seed, 70 * kMiB) > 0);
    CHECK(churn(refusing, seed, 120 * kMiB) > 0);
  }
}

TEST_CASE("where the system pages, a budget that shrinks drops the cache but refuses nothing") {
  Simulation simulation;
  Device& device = simulation.device;
  simulation.gpu.pageable = 200 * kMiB;
  device.memory.allocate(60 * kMiB);
  device.memory.free(device.memory.allocate(100 * kMiB));
  simulation.gpu.budget = 50 * kMiB;
  device.memory.allocate(20 * kMiB);
  CHECK(simulation.gpu.held == 80 * kMiB);
  CHECK_THROWS_AS(device.memory.allocate(130 * kMiB), Error);
  device.memory.limit(90 * kMiB);
  CHECK_THROWS_AS(device.memory.allocate(20 * kMiB), Error);
}

// Like a training step, which keeps its activations until the backward pass.
void step(Device& device, uint64_t seed) {
  Random random(seed);
  std::vector<Address> kept;
  for (int layer = 0; layer < 40; ++layer) {
    kept.push_back(device.memory.allocate(random.magnitude(40 * kMiB)));
    device.memory.free(device.memory.allocate(random.magnitude(40 * kMiB)));
  }
  for (Address address : kept) device.memory.free(address);
}

TEST_CASE("a repeated step soon stops asking the driver for memory") {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Simulation simulation;
    for (int turn = 0; turn < 3; ++turn) step(simulation.device, seed);
    uint64_t made = simulation.gpu.buffers_made;
    for (int turn = 0; turn < 5; ++turn) step(simulation.device, seed);
    CHECK(simulation.gpu.buffers_made == made);
  }
}

}  // namespace
}  // namespace tfdml
