#include "runtime/channel.h"

#include "runtime/settings.h"
#include "runtime/shaders.h"
#include "runtime/vendor.h"

namespace tfdml {
namespace {

std::string describe_loss(const char* reason, hal::Device& device) {
  std::string text = "was lost";
  if (auto call = trace::Scope::current(); call && settings().debug) {
    text += concat(" while it ran ", call->op);
    if (!call->name.empty() && call->name != call->op) text += concat(" (", call->name, ")");
  }
  text += concat(": ", reason, ". ");
  if (std::string report = device.fault_report(); !report.empty()) {
    text += concat("The driver reports: ", report, ". ");
  }
  return concat(text,
                "Restart the program from its last checkpoint. If it happens again, update the "
                "driver, or lower TF_DIRECTML_SUBMIT_BUDGET_MS",
                settings().debug ? "" : ". TF_DIRECTML_DEBUG=1 names the op that is running");
}

}  // namespace

size_t first_vendor_kind() { return all_shaders().size(); }
size_t copy_kind() { return first_vendor_kind() + VendorKind::kCount; }

Channel::Channel(int ordinal, const hal::Adapter& adapter, std::unique_ptr<hal::Device> device)
    : driver(std::move(device)),
      queue(*driver, copy_kind() + 1, adapter.features.software),
      allocator(*driver, queue, ordinal, settings().memory_limit_bytes),
      name_(concat("GPU:", ordinal, " (", adapter.name, ")")) {}

void Channel::record_download(Region source, hal::Buffer& target, uint64_t offset) {
  uint64_t bytes = source.end - source.begin;
  // No device address is as low as an offset into such a buffer.
  Access accesses[] = {{source}, {{offset, offset + bytes}, true}};
  hal::Range from = allocator.resolve(source);
  queue.begin_command(copy_kind(), kCopyWorkPerByte * static_cast<double>(bytes), accesses);
  driver->copy(from, {&target, offset, bytes});
}

void Channel::wait_unlocked(hal::Ticket ticket) {
  guarded([&] { queue.block(ticket); });
  locked([&] { queue.wait(ticket); });
}

void Channel::lose(const DeviceLost& reason) {
  if (!lost_) abandon(describe_loss(reason.what(), *driver));
}

void Channel::abandon(const std::string& fate) {
  std::call_once(loss_once_, [&] {
    loss_ = concat(name_, ' ', fate);
    lost_ = true;
  });
}

void Channel::raise_if_lost() const {
  if (lost_) throw DeviceLost(loss_);
}

}  // namespace tfdml
