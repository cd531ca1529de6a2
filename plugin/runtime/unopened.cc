#include "runtime/unopened.h"

#include "base/error.h"

namespace tfdml {
namespace {

// Only asked for its sizes, since the device above it is abandoned from the start.
class Nothing : public hal::Device {
 public:
  uint64_t max_buffer_bytes() const override { return INT32_MAX; }
  uint64_t memory_budget() override { return 0; }
  std::unique_ptr<hal::Buffer> create_buffer(uint64_t, hal::MemoryKind) override { return {}; }
  std::unique_ptr<hal::Pipeline> create_pipeline(const hal::Shader&) override { return {}; }
  void dispatch(const hal::Pipeline&, std::span<const hal::Range>, std::span<const std::byte>,
                const Launch&, uint32_t) override {}
  void copy(const hal::Range&, const hal::Range&) override {}
  void barrier() override {}
  void timestamp() override {}
  hal::Ticket submit() override { return 0; }
  hal::Ticket completed() override { return 0; }
  bool wait(hal::Ticket, std::chrono::milliseconds) override { return true; }
  std::vector<uint64_t> retire(hal::Ticket) override { return {}; }
};

}  // namespace

std::unique_ptr<Device> unopened_device(int ordinal, const hal::Adapter& adapter,
                                        const std::string& reason) {
  auto device = std::make_unique<Device>(ordinal, adapter, std::make_unique<Nothing>());
  device->abandon(concat("could not be opened: ", reason,
                         ". Close other programs that use it, update its driver, or choose "
                         "another with DML_VISIBLE_DEVICES (-1 for the CPU)"));
  return device;
}

}  // namespace tfdml
