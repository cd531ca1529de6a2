// A GPU that runs nothing until it is waited for, and objects to what a real one would not survive.
#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "runtime/device.h"
#include "runtime/shaders.h"

namespace tfdml {

class SimulatedGpu : public hal::Device {
 public:
  struct Piece {
    uint32_t first_group, groups;
  };

  uint64_t budget = uint64_t{1} << 30;
  uint64_t capacity = UINT64_MAX;  // Past which the driver refuses.
  uint64_t pageable = 0;
  double seconds_per_group = 0;
  int late_waits = 0;  // So many run out of time.

  uint64_t held = 0;  // Bytes of device memory.
  uint64_t buffers_made = 0;
  size_t most_running = 0;
  std::vector<Piece> pieces;
  std::vector<double> batch_seconds;

  uint64_t max_buffer_bytes() const override { return uint64_t{1} << 30; }
  uint64_t memory_budget() override { return budget; }
  uint64_t pageable_memory() const override { return pageable; }

  std::unique_ptr<hal::Buffer> create_buffer(uint64_t bytes, hal::MemoryKind kind) override {
    uint64_t counted = kind == hal::MemoryKind::kDevice ? bytes : 0;
    if (held + counted > capacity) throw Error(ErrorCode::kResourceExhausted, "no memory");
    ++buffers_made;
    return std::make_unique<Buffer>(*this, bytes, counted);
  }
  std::unique_ptr<hal::Pipeline> create_pipeline(const hal::Shader&) override {
    return std::make_unique<hal::Pipeline>();
  }

  void dispatch(const hal::Pipeline&, std::span<const hal::Range> bindings,
                std::span<const std::byte> parameters, const Launch& launch,
                uint32_t groups) override {
    for (const hal::Range& range : bindings) use(range);
    open_.parameter_bytes += round_up(parameters.size(), 256);
    REQUIRE(open_.parameter_bytes <= hal::kMaxBatchParameterBytes);
    REQUIRE((groups > 0 && groups <= hal::kMaxGroups));
    pieces.push_back({launch.first_group, groups});
    clock_ += groups * seconds_per_group;
  }
  void copy(const hal::Range& from, const hal::Range& to) override {
    open_.copies.push_back([source = use(from).mapped() + from.offset,
                            target = use(to).mapped() + to.offset,
                            bytes = from.bytes] { std::memcpy(target, source, bytes); });
  }
  void barrier() override {}
  void timestamp() override { open_.times.push_back(static_cast<uint64_t>(clock_ * 1e9)); }

  hal::Ticket submit() override {
    std::lock_guard lock(mutex_);
    batch_seconds.push_back(static_cast<double>(open_.times.back() - open_.times.front()) * 1e-9);
    running_.push_back(std::exchange(open_, {}));
    most_running = std::max(most_running, running_.size());
    return ++submitted_;
  }
  hal::Ticket completed() override {
    std::lock_guard lock(mutex_);
    return completed_;
  }
  bool wait(hal::Ticket ticket, std::chrono::milliseconds) override {
    std::lock_guard lock(mutex_);
    if (late_waits > 0) return --late_waits, false;
    REQUIRE(ticket <= submitted_);
    for (; completed_ < ticket; ++completed_) {
      for (auto& copy : running_.at(running_.size() - (submitted_ - completed_)).copies) copy();
    }
    return true;
  }
  std::vector<uint64_t> retire(hal::Ticket ticket) override {
    std::lock_guard lock(mutex_);
    REQUIRE((ticket <= completed_ && ticket == submitted_ - running_.size() + 1));
    std::vector<uint64_t> times = running_.front().times;
    running_.pop_front();
    return times;
  }

 private:
  struct Buffer : hal::Buffer {
    Buffer(SimulatedGpu& owner, uint64_t size, uint64_t counted_size)
        : gpu(owner), bytes(size), counted(counted_size) {
      gpu.held += counted;
    }
    ~Buffer() override {
      CHECK(last_use <= gpu.completed());
      gpu.held -= counted;
      std::free(data);
    }
    // Only what is copied needs real memory.
    std::byte* mapped() const override {
      return data ? data : data = static_cast<std::byte*>(std::malloc(bytes));
    }

    SimulatedGpu& gpu;
    uint64_t bytes, counted;
    hal::Ticket last_use = 0;
    mutable std::byte* data = nullptr;
  };

  struct Batch {
    std::vector<std::function<void()>> copies;
    std::vector<uint64_t> times;
    uint64_t parameter_bytes = 0;
  };

  Buffer& use(const hal::Range& range) {
    auto& buffer = static_cast<Buffer&>(*range.buffer);
    REQUIRE(range.offset + range.bytes <= buffer.bytes);
    buffer.last_use = submitted_ + 1;
    return buffer;
  }

  std::mutex mutex_;  // Any thread may wait.
  Batch open_;
  std::deque<Batch> running_;
  hal::Ticket submitted_ = 0, completed_ = 0;
  double clock_ = 0;
};

// The runtime on top of one.
struct Simulation {
  SimulatedGpu& gpu = *new SimulatedGpu;
  Device device{0, {}, std::unique_ptr<hal::Device>(&gpu)};

  void dispatch(Address address, int64_t groups = 1, double work = 1, size_t parameter_bytes = 0) {
    Binding binding{address, {{address, address + 1}, true}};
    std::vector<std::byte> parameters(parameter_bytes);
    device.commands.dispatch(all_shaders()[0], {{&binding, 1}, parameters, groups, work});
  }
};

}  // namespace tfdml
