// The commands and the waits that runtime/verdicts.h needs of a device.
#include "runtime/device.h"
#include "runtime/shaders.h"
#include "runtime/stats.h"

namespace tfdml {

Fault Device::declare_fault(const std::string& message) {
  static const hal::Shader& inherit_fault = *find_shader("inherit_fault");
  const hal::Pipeline& compiled = pipeline(inherit_fault);
  return locked([&] {
    inherit_fault_ = {&inherit_fault, &compiled};
    if (!verdict_words_) verdict_words_ = allocator_.allocate(Verdicts::kSlots * sizeof(Fault));
    return verdicts_.declare(message);
  });
}

Binding Device::word_of(uint32_t slot, bool writes) const {
  Address word = verdict_words_ + slot * sizeof(Fault);
  return {word, {{word, word + sizeof(Fault)}, writes}};
}

Verdict* Device::weigh(Work& work, std::span<const Access> accesses, bool checks) {
  if (checks || verdicts_.any_pending()) {
    static constexpr Fault kZeros[Verdicts::kSlots] = {};
    verdicts_.clean_slots([&](uint32_t first, uint32_t count) {
      record_upload(word_of(first, true).first, kZeros, count * sizeof(Fault));
    });
  }
  auto [shader, compiled] = inherit_fault_;
  return verdicts_.weigh(work, accesses, checks, [&, shader, compiled](uint32_t from, uint32_t to) {
    Binding bindings[] = {word_of(from, false), word_of(to, true)};
    record(*shader, *compiled, {*shader, bindings, std::as_bytes(std::span(&to, 1)), 1}, nullptr,
           false);
  });
}

bool Device::is_in_doubt(Region region) {
  Access access{region};
  return locked([&] { return verdicts_.is_in_doubt(*Work::current(), {&access, 1}); });
}

void Device::settle() {
  ++stats().readbacks;
  synchronize();
}

void Device::clear_doubt(Region region) {
  while (is_in_doubt(region)) settle();
}

void Device::end_steps() {
  if (lost_ || !verdicts_.is_busy()) return;
  std::lock_guard lock(mutex_);
  verdicts_.end_steps(this_caller());
}

std::optional<std::string> Device::take_error(Caller caller, bool any) {
  if (lost_ || !verdicts_.is_busy()) return std::nullopt;
  std::lock_guard lock(mutex_);
  return verdicts_.take_error(caller, any);
}

void Device::forgive() {
  if (lost_) return;
  std::lock_guard lock(mutex_);
  verdicts_.forgive(this_caller());
}

}  // namespace tfdml
