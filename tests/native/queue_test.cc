// Splitting, batching and staging.
#include <algorithm>
#include <thread>

#include "random.h"
#include "runtime/settings.h"
#include "simulated_gpu.h"

namespace tfdml {
namespace {

TEST_CASE("the pieces of a dispatch cover each group once, in order") {
  Random random(4);
  Simulation simulation;
  Address address = simulation.device.memory.allocate(1);
  int split = 0;
  for (int turn = 0; turn < 500; ++turn) {
    uint64_t groups = random.magnitude(1e7);
    auto work = static_cast<double>(random.magnitude(1e11));
    simulation.gpu.pieces.clear();
    simulation.dispatch(address, static_cast<int64_t>(groups), work);
    uint64_t next = 0;
    for (auto piece : simulation.gpu.pieces) {
      REQUIRE(piece.first_group == next);
      next += piece.groups;
    }
    REQUIRE(next == groups);
    split += simulation.gpu.pieces.size() > 1;
  }
  CHECK(split > 100);
  CHECK(simulation.gpu.most_running <= 16);
}

TEST_CASE("batches settle under the budget, whatever the device's speed") {
  double budget = settings().submit_budget_ms * 1e-3;
  // The first guess is 1e-10 seconds for a unit of work.
  for (double seconds_per_unit : {1e-14, 1e-12, 1e-10, 1e-9}) {
    CAPTURE(seconds_per_unit);
    Random random(5);
    Simulation simulation;
    Address address = simulation.device.memory.allocate(1);
    std::vector<double>& batches = simulation.gpu.batch_seconds;
    while (batches.size() < 300) {
      uint64_t groups = random.magnitude(1e4);
      simulation.gpu.seconds_per_group = 1e-6 * static_cast<double>(random.magnitude(1e3));
      double work = simulation.gpu.seconds_per_group * groups / seconds_per_unit;
      simulation.dispatch(address, static_cast<int64_t>(groups), work);
    }
    CHECK(std::ranges::max(batches) < (seconds_per_unit <= 1e-10 ? budget : 10 * budget));
    double settled = *std::max_element(batches.begin() + 100, batches.end());
    CHECK(settled < budget);
    CHECK(settled > budget / 5);
  }
}

TEST_CASE("a batch has room for its commands' parameters") {
  Simulation simulation;
  Address address = simulation.device.memory.allocate(1);
  for (int turn = 0; turn < 1000; ++turn) {
    simulation.dispatch(address, 1, 1, hal::kMaxParameterBytes);
  }
  CHECK(simulation.gpu.pieces.size() == 1000);
}

TEST_CASE("staging memory is not reused before its copy has run") {
  Simulation simulation;
  auto exchange_data = [&device = simulation.device](uint64_t seed) {
    Random random(seed);
    std::vector<std::pair<Address, std::string>> sent;
    for (char fill = 'a'; fill < 'k'; ++fill) {
      std::string data(fill % 2 ? random.below(10 << 20) + 1 : random.magnitude(1e5), fill);
      data.back() = static_cast<char>(seed);
      Address address = device.memory.allocate(data.size());
      device.memory.upload(address, data.data(), data.size());
      sent.emplace_back(address, std::move(data));
    }
    for (const auto& [address, data] : sent) {
      std::string received(data.size(), 0);
      device.memory.download(received.data(), address, data.size());
      CHECK((received == data));
      device.memory.free(address);
      device.memory.empty_cache();
    }
  };
  std::vector<std::jthread> threads;
  for (uint64_t seed = 0; seed < 4; ++seed) threads.emplace_back(exchange_data, seed);
}

TEST_CASE("a long wait is sat out, and one without end loses the device") {
  Simulation simulation;
  Address address = simulation.device.memory.allocate(1);
  simulation.dispatch(address);
  simulation.gpu.late_waits = 100;
  simulation.device.commands.synchronize();
  simulation.dispatch(address);
  simulation.gpu.late_waits = 1000;
  CHECK_THROWS_WITH_AS(simulation.device.commands.synchronize(),
                       doctest::Contains("has not finished its work in 121 seconds"), DeviceLost);
  simulation.gpu.late_waits = 0;
  simulation.gpu.wait(2, {});
}

}  // namespace
}  // namespace tfdml
