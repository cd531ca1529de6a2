// The runtime on a real Vulkan driver.
#include <doctest/doctest.h>

#include <numeric>
#include <thread>

#include "hal/vulkan/clock.h"
#include "primitives/movement/copy.h"
#include "runtime/platform.h"

namespace tfdml {
namespace {

class WithoutBarriers : public hal::Device {
 public:
  explicit WithoutBarriers(std::unique_ptr<hal::Device> real) : real_(std::move(real)) {}

  void barrier() override {}

  uint64_t max_buffer_bytes() const override { return real_->max_buffer_bytes(); }
  uint64_t memory_budget() override { return real_->memory_budget(); }
  std::unique_ptr<hal::Buffer> create_buffer(uint64_t bytes, hal::MemoryKind kind) override {
    return real_->create_buffer(bytes, kind);
  }
  std::unique_ptr<hal::Pipeline> create_pipeline(const hal::Shader& shader) override {
    return real_->create_pipeline(shader);
  }
  void dispatch(const hal::Pipeline& pipeline, std::span<const hal::Range> bindings,
                std::span<const std::byte> parameters, const Launch& launch,
                uint32_t groups) override {
    real_->dispatch(pipeline, bindings, parameters, launch, groups);
  }
  void copy(const hal::Range& from, const hal::Range& to) override { real_->copy(from, to); }
  void timestamp() override { real_->timestamp(); }
  hal::Ticket submit() override { return real_->submit(); }
  hal::Ticket completed() override { return real_->completed(); }
  bool wait(hal::Ticket ticket, std::chrono::milliseconds patience) override {
    return real_->wait(ticket, patience);
  }
  std::vector<uint64_t> retire(hal::Ticket ticket) override { return real_->retire(ticket); }

 private:
  std::unique_ptr<hal::Device> real_;
};

// One shader reads what another wrote. No transfer is involved, as validation sees those anyway.
void run_dependent_shaders(bool with_barriers) {
  static hal::Backend& backend = *hal::load_backend("vulkan").release();
  hal::Adapter adapter = backend.enumerate().at(0);
  backend.examine(adapter, true);
  std::unique_ptr<hal::Device> opened = backend.open(adapter);
  if (!with_barriers) opened = std::make_unique<WithoutBarriers>(std::move(opened));
  Device device(0, adapter, std::move(opened));
  Scratch first(device, DType::kUint32, {256}), second(device, DType::kUint32, {256});
  fill(device, first, {7});
  copy(device, first, second);
  device.commands.synchronize();
  std::vector<uint32_t> values(256);
  device.memory.download(values.data(), second.address, second.bytes());
  CHECK((!with_barriers || values == std::vector<uint32_t>(256, 7)));
}

TEST_CASE("dependent shaders") { run_dependent_shaders(true); }

// test_native.py runs it alone, and expects the validation layer to object.
TEST_CASE("dependent shaders without barriers" * doctest::skip()) { run_dependent_shaders(false); }

TEST_CASE("a clock of few bits runs on when its counter comes round") {
  constexpr uint64_t kTurn = uint64_t{1} << 36;
  hal::vulkan::Clock clock(36, 2);
  for (uint64_t ticks : {uint64_t{5}, kTurn - 10, kTurn + 30, 2 * kTurn - 1, 2 * kTurn}) {
    CHECK(clock.nanoseconds(ticks % kTurn) == 2 * ticks);
  }
  CHECK(hal::vulkan::Clock(64, 1).nanoseconds(5 * kTurn) == 5 * kTurn);
  CHECK(!hal::vulkan::Clock(0, 1).exists());
}

TEST_CASE("eight threads share a device") {
  Device& device = Platform::get().device(0);
  std::vector<std::jthread> threads;
  for (uint32_t thread = 0; thread < 8; ++thread) {
    threads.emplace_back([&device, thread] {
      for (uint32_t round = 0; round < 20; ++round) {
        std::vector<uint32_t> sent(1 + 997 * round), received(sent.size());
        std::iota(sent.begin(), sent.end(), thread << 24 | round << 16);
        Scratch source(device, DType::kUint32, {std::ssize(sent)});
        device.memory.upload(source.address, sent.data(), source.bytes());
        Scratch reversed = converted(device, source.reverse(0), DType::kUint32);
        if (round % 8 == thread) device.memory.empty_cache();
        device.memory.download(received.data(), reversed.address, reversed.bytes());
        CHECK(std::equal(sent.begin(), sent.end(), received.rbegin()));
      }
    });
  }
}

}  // namespace
}  // namespace tfdml
