#include "runtime/device.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "base/error.h"
#include "runtime/settings.h"
#include "runtime/shaders.h"
#include "runtime/stats.h"
#include "runtime/vendor.h"

namespace tfdml {
namespace {

// The cost model's kinds of command: each shader, each kind of vendor operator, and copies.
size_t vendor_kind(VendorKind kind) { return all_shaders().size() + kind.index(); }
size_t copy_kind() { return all_shaders().size() + VendorKind::kCount; }
// The bus is some tens of times slower than device memory.
constexpr double kCopyWorkPerByte = 4;

uint64_t distinct_bytes(std::span<const Access> accesses) {
  uint64_t bytes = 0;
  for (auto each = accesses.begin(); each != accesses.end(); ++each) {
    auto is_same = [&](const Access& other) {
      return other.region.begin == each->region.begin && other.region.end == each->region.end;
    };
    if (std::none_of(accesses.begin(), each, is_same))
      bytes += each->region.end - each->region.begin;
  }
  return bytes;
}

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

// For what takes memory from the driver, past the allocator. mutex_ is held.
template <class Action>
auto Device::with_room(Action action) {
  try {
    return action();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kResourceExhausted) throw;
  }
  allocator_.empty_cache();
  return action();
}

Device::Device(int ordinal, const hal::Adapter& adapter, std::unique_ptr<hal::Device> device)
    : ordinal_(ordinal),
      adapter_(adapter),
      device_(std::move(device)),
      vendor_(std::make_unique<Vendor>(*device_, adapter_)),
      shader_trust_(all_shaders().size()),
      pipelines_(all_shaders().size()),
      queue_(*device_, copy_kind() + 1, adapter.features.software),
      allocator_(*device_, queue_, ordinal, settings().memory_limit_bytes),
      uploads_(*device_, queue_) {}

Device::~Device() { close(); }

hal::Features Device::features() const {
  FeatureOverride change = settings().features;
  change.no_matrices |= matrix_units_rejected_;
  return change.applied_to(adapter_.features);
}

void Device::lose(const DeviceLost& reason) {
  if (!lost_) abandon(describe_loss(reason.what(), *device_));
}

void Device::abandon(const std::string& fate) {
  std::call_once(loss_once_, [&] {
    loss_ = concat("GPU:", ordinal_, " (", adapter_.name, ") ", fate);
    lost_ = true;
  });
}

// The threads that held these locks were not copied.
void Device::disown() {
  for (std::mutex* mutex : {&readback_mutex_, &pipeline_mutex_, &mutex_}) new (mutex) std::mutex;
  disowned_ = true;
  abandon(
      "belongs to the parent process, and cannot be used after a fork. Give the child NumPy "
      "arrays, "
      "or start it with multiprocessing's \"spawn\" method");
}

bool Device::stop() noexcept {
  std::scoped_lock lock(readback_mutex_, pipeline_mutex_, mutex_);
  try {
    guarded([&] { queue_.wait(queue_.newest()); });
    abandon("is closed, as the process is ending");
    return true;
  } catch (const std::exception&) {
    return false;  // A lost device has nothing left to wait for.
  }
}

bool Device::close() noexcept {
  if (!stop()) return false;
  std::scoped_lock lock(readback_mutex_, pipeline_mutex_, mutex_);
  for (auto& pipeline : pipelines_) pipeline.reset();
  readback_.reset();
  uploads_.release();
  allocator_.close();
  device_->close();
  return true;
}

Address Device::allocate(uint64_t bytes) {
  return locked([&] { return allocator_.allocate(bytes); });
}

void Device::free(Address address) noexcept {
  if (disowned_) return;
  std::lock_guard lock(mutex_);
  Region freed{address, address + allocator_.free(address)};
  verdicts_.forget(freed);
  known_uploads_.forget(freed);
}

void Device::empty_cache() {
  locked([&] { allocator_.empty_cache(); });
}

MemoryInfo Device::memory_info() {
  if (disowned_) return {};
  std::lock_guard lock(mutex_);
  return allocator_.info();
}

void Device::limit_memory(uint64_t bytes) {
  uint64_t setting = settings().memory_limit_bytes;
  std::lock_guard lock(mutex_);
  allocator_.set_limit(bytes && setting ? std::min(bytes, setting) : std::max(bytes, setting));
}

void Device::reset_peak() {
  std::lock_guard lock(mutex_);
  allocator_.reset_peak();
}

const hal::Pipeline& Device::pipeline(const hal::Shader& shader) {
  std::lock_guard lock(pipeline_mutex_);
  std::unique_ptr<hal::Pipeline>& pipeline = pipelines_[index_of(shader)];
  if (pipeline) return *pipeline;
  auto create = [&] { return device_->create_pipeline(shader); };
  try {
    pipeline = guarded(create);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kResourceExhausted) throw;
    empty_cache();
    pipeline = guarded(create);
  }
  return *pipeline;
}

void Device::dispatch(const Dispatch& dispatch) {
  if (dispatch.groups == 0) return;
  size_t count = dispatch.bindings.size();
  require(count <= kMaxTensors && dispatch.groups <= INT32_MAX);
  const hal::Shader* form = runnable_form(dispatch.shader, features());
  require(form);
  const hal::Pipeline& compiled = pipeline(*form);
  Access all_accesses[kMaxTensors];
  std::ranges::transform(dispatch.bindings, all_accesses, &Binding::access);
  std::span<const Access> accesses(all_accesses, count);
  std::optional<Work> alone;
  Work& work = Work::current() ? *Work::current() : alone.emplace();
  bool updates = work.writes_variable(accesses), can_hold_back = form->tensors > count;
  auto attempt = [&] {
    if (verdicts_.is_full()) return false;
    if (updates && !can_hold_back && verdicts_.is_in_doubt(work, accesses)) return false;
    Verdict* verdict = weigh(work, accesses, dispatch.fault != kNoFault);
    if (verdict) verdict->guards_update |= updates;
    verdicts_.mark(work, accesses);
    record(*form, compiled, dispatch, verdict, verdict && updates);
    return true;
  };
  while (!locked(attempt)) settle();
}

void Device::record(const hal::Shader& form, const hal::Pipeline& compiled,
                    const Dispatch& dispatch, const Verdict* verdict, bool is_guarded) {
  Launch launch{.fault_code = dispatch.fault, .is_guarded = is_guarded};
  Access accesses[kMaxBindings];
  hal::Range ranges[kMaxBindings];
  size_t count = 0;
  auto bind = [&](const Binding& binding) {
    Region region = binding.access.region;
    if (binding.access.writes) known_uploads_.forget(region);
    region = {round_down(region.begin, hal::kBindingAlignment), round_up(region.end, 16)};
    accesses[count] = {region, binding.access.writes || binding.is_writable};
    ranges[count++] = allocator_.resolve(region);
    return static_cast<uint32_t>(binding.first - region.begin);
  };
  for (size_t i = 0; i < dispatch.bindings.size(); ++i) {
    launch.offsets[i / 4][i % 4] = bind(dispatch.bindings[i]);
  }
  if (form.tensors > count) {
    // Something must be bound even where the shader will not look.
    bool checks = dispatch.fault != kNoFault;
    launch.verdict_offset =
        bind(checks || is_guarded ? word_of(verdict->slot, checks) : dispatch.bindings[0]);
  }

  stats().bound_bytes += distinct_bytes({accesses, count});
  size_t kind = index_of(form);
  double group_work = std::max(dispatch.work / static_cast<double>(dispatch.groups), 1.0);
  while (launch.first_group < dispatch.groups) {
    double fitting = std::clamp<double>(queue_.work_limit(kind) / group_work, 1, hal::kMaxGroups);
    // Equal pieces, so that the last is not too small to fill the device.
    auto left = static_cast<uint32_t>(dispatch.groups - launch.first_group);
    uint32_t pieces = (left - 1) / static_cast<uint32_t>(fitting) + 1;
    uint32_t groups = (left - 1) / pieces + 1;
    queue_.begin_command(kind, groups * group_work, {accesses, count}, dispatch.parameters.size());
    device_->dispatch(compiled, {ranges, count}, dispatch.parameters, launch, groups);
    ++stats().dispatches;
    stats().matrix_dispatches += form.needs.matrix.rows > 0;
    queue_.end_command();
    launch.first_group += groups;
  }
}

hal::VendorLibrary* Device::vendor_library() {
  return guarded([&] { return vendor_->library(); });
}

template <class Action>
auto Device::with_vendor(Action action) {
  hal::VendorLibrary* library = vendor_library();
  try {
    if (library) return guarded([&] { return action(*library); });
  } catch (const hal::VendorLost& reason) {
    vendor_->lose(reason.what());
  }
  return decltype(action(*library)){};
}

double Device::work_limit(VendorKind kind) {
  return locked([&] { return queue_.work_limit(vendor_kind(kind)); });
}

std::shared_ptr<hal::VendorOperator> Device::compile(const hal::VendorOperation& operation) {
  return with_vendor([&](hal::VendorLibrary& library) { return library.compile(operation); });
}

bool Device::dispatch(const VendorDispatch& dispatch) {
  return with_vendor([&](hal::VendorLibrary& library) {
    std::optional<Work> alone;
    Work& work = Work::current() ? *Work::current() : alone.emplace();
    auto attempt = [&] {
      if (verdicts_.is_full()) return false;
      std::vector<Access> accesses;
      auto bind = [&](Region region, bool writes) {
        if (!region.begin) return hal::Range{};
        if (writes) known_uploads_.forget(region);
        accesses.push_back({{region.begin, round_up(region.end, 4)}, writes});
        return allocator_.resolve(accesses.back().region);
      };
      hal::VendorBindings bindings{bind(dispatch.a, false), bind(dispatch.b, false),
                                   bind(dispatch.bias, false), bind(dispatch.out, true),
                                   bind(dispatch.scratch, true)};
      weigh(work, accesses, false);
      verdicts_.mark(work, accesses);
      queue_.begin_command(vendor_kind(dispatch.kind), dispatch.work, accesses);
      library.dispatch(dispatch.compiled, bindings);
      ++stats().dispatches;
      ++stats().directml_dispatches;
      queue_.end_command();
      return true;
    };
    while (!locked(attempt)) settle();
    return true;
  });
}

void Device::record_upload(Address target, const void* source, uint64_t bytes) {
  Access access{{target, target + bytes}, true};
  hal::Range to = allocator_.resolve(access.region);
  hal::Range from = with_room([&] { return uploads_.take(bytes); });
  std::memcpy(from.buffer->mapped() + from.offset, source, bytes);
  queue_.begin_command(copy_kind(), kCopyWorkPerByte * static_cast<double>(bytes), {&access, 1});
  device_->copy(from, to);
  uploads_.hold();
  known_uploads_.note(access.region, source);
  queue_.end_command();
}

void Device::upload(Address target, const void* source, uint64_t bytes) {
  if (bytes > 0) ++stats().uploads;
  stats().upload_bytes += bytes;
  for (uint64_t done = 0; done < bytes; done += kStagingBytes) {
    locked([&] {
      record_upload(target + done, static_cast<const std::byte*>(source) + done,
                    std::min(kStagingBytes, bytes - done));
    });
  }
}

void Device::record_download(Address source, uint64_t bytes, uint64_t offset) {
  // No device address is as low as an offset into the readback buffer.
  Access accesses[] = {{{source, source + bytes}}, {{offset, offset + bytes}, true}};
  hal::Range from = allocator_.resolve(accesses[0].region);
  queue_.begin_command(copy_kind(), kCopyWorkPerByte * static_cast<double>(bytes), accesses);
  device_->copy(from, {readback_.get(), offset, bytes});
}

// The verdicts ride along, after the data.
void Device::download_piece(void* target, Address source, uint64_t bytes) {
  Fault words[Verdicts::kSlots];
  std::lock_guard lock(readback_mutex_);
  Verdicts::Fetch fetch;
  hal::Ticket ticket = locked([&] {
    if (!readback_ && (bytes > 0 || verdicts_.any_pending())) {
      readback_ = with_room([&] {
        return device_->create_buffer(kStagingBytes + sizeof words, hal::MemoryKind::kReadback);
      });
    }
    if (bytes > 0) record_download(source, bytes, 0);
    fetch = verdicts_.begin_fetch();
    if (!fetch.empty()) record_download(verdict_words_, sizeof words, kStagingBytes);
    queue_.submit();
    return queue_.newest();
  });
  // Other threads go on recording meanwhile.
  guarded([&] { queue_.block(ticket); });
  auto read = [&](void* into, uint64_t offset, uint64_t count) {
    readback_->invalidate(offset, count);
    std::memcpy(into, readback_->mapped() + offset, count);
  };
  locked([&] {
    queue_.wait(ticket);
    if (!fetch.empty()) {
      read(words, kStagingBytes, sizeof words);
      verdicts_.end_fetch(fetch, words);
    }
    verdicts_.raise_if_spoiled({source, source + bytes});
  });
  if (bytes > 0) read(target, 0, bytes);
}

bool Device::recall(void* target, Address source, uint64_t bytes) {
  return locked([&] { return known_uploads_.recall({source, source + bytes}, target); });
}

void Device::download(void* target, Address source, uint64_t bytes) {
  // TensorFlow's While and If upload a condition that the host worked out, only to read it back.
  if (bytes == 1 && recall(target, source, bytes)) return;
  if (bytes > 0) ++stats().readbacks;
  stats().readback_bytes += bytes;
  for (uint64_t done = 0; done < bytes; done += kStagingBytes) {
    download_piece(static_cast<std::byte*>(target) + done, source + done,
                   std::min(kStagingBytes, bytes - done));
  }
}

void Device::synchronize() { download_piece(nullptr, 0, 0); }

double Device::busy_seconds() {
  std::lock_guard lock(mutex_);
  return queue_.busy_seconds();
}

void Device::raise_if_lost() const {
  if (lost_) throw DeviceLost(loss_);
}

}  // namespace tfdml
