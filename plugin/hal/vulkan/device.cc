// A Vulkan device with one queue, whose tickets are the values of a timeline semaphore.

#include <algorithm>
#include <deque>

#include "base/error.h"
#include "hal/vulkan/batch.h"
#include "hal/vulkan/clock.h"
#include "hal/vulkan/debug.h"
#include "hal/vulkan/features.h"
#include "hal/vulkan/pipeline.h"

namespace tfdml::hal::vulkan {
namespace {

struct DestroyDevice {
  void operator()(VkDevice device) const { vkDestroyDevice(device, nullptr); }
};

VkDescriptorType descriptor_type(uint32_t binding) {
  return binding == 0 ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

VkBuffer handle_of(const Range& range) {
  return static_cast<const VulkanBuffer*>(range.buffer)->handle();
}

Clock clock_of(VkPhysicalDevice adapter, uint32_t queue_family) {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(adapter, &properties);
  uint32_t count = queue_family + 1;
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(adapter, &count, families.data());
  return {families.back().timestampValidBits, properties.limits.timestampPeriod};
}

uint64_t largest_buffer(VkPhysicalDevice adapter, const Features& features) {
  VkPhysicalDeviceVulkan11Properties v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  VkPhysicalDeviceProperties2 chain{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &v11};
  vkGetPhysicalDeviceProperties2(adapter, &chain);
  // lavapipe states 128 MiB but addresses with 32 bits like any other.
  uint64_t range = features.software ? UINT32_MAX : chain.properties.limits.maxStorageBufferRange;
  return std::min<uint64_t>(range, v11.maxMemoryAllocationSize);
}

class VulkanDevice : public Device {
 public:
  VulkanDevice(VkPhysicalDevice adapter, const Features& features, bool debug)
      : queue_family_(compute_queue_family(adapter)),
        reports_faults_(debug && has_extension(adapter, kFaultExtension)),
        device_(create_device(adapter, features, queue_family_, reports_faults_)),
        compiler_(adapter, device(), features),
        set_layout_(device()),
        layout_(device()),
        timeline_(device()),
        heaps_(adapter),
        max_buffer_bytes_(largest_buffer(adapter, features)),
        clock_(clock_of(adapter, queue_family_)) {
    vkGetDeviceQueue(device(), queue_family_, 0, &queue_);
    push_descriptors_ = reinterpret_cast<PFN_vkCmdPushDescriptorSetKHR>(
        vkGetDeviceProcAddr(device(), "vkCmdPushDescriptorSetKHR"));

    VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                   VK_SEMAPHORE_TYPE_TIMELINE};
    timeline_.create(vkCreateSemaphore,
                     VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type},
                     "creating a semaphore");
    create_layout();
  }

  uint64_t max_buffer_bytes() const override { return max_buffer_bytes_; }
  uint64_t memory_budget() override { return heaps_.budget(); }
#ifdef _WIN32
  uint64_t pageable_memory() const override { return heaps_.size(); }
#endif

  std::unique_ptr<Buffer> create_buffer(uint64_t bytes, MemoryKind kind) override {
    MemoryUse use = kind == MemoryKind::kDevice   ? MemoryUse::kTensors
                    : kind == MemoryKind::kUpload ? MemoryUse::kUploads
                                                  : MemoryUse::kReadbacks;
    return std::make_unique<VulkanBuffer>(device(), heaps_, bytes, use);
  }

  std::unique_ptr<Pipeline> create_pipeline(const Shader& shader) override {
    return compiler_.compile(shader, layout_);
  }

  void dispatch(const Pipeline& pipeline, std::span<const Range> bindings,
                std::span<const std::byte> parameters, const Launch& launch,
                uint32_t groups) override {
    Batch& batch = open_batch();
    VkDescriptorBufferInfo buffers[1 + kMaxBindings];
    VkWriteDescriptorSet writes[1 + kMaxBindings];
    uint32_t count = 0;
    auto bind = [&](const VkDescriptorBufferInfo& buffer) {
      buffers[count] = buffer;
      writes[count] = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                       .dstBinding = count,
                       .descriptorCount = 1,
                       .descriptorType = descriptor_type(count),
                       .pBufferInfo = &buffers[count]};
      ++count;
    };
    bind(batch.store_parameters(parameters));
    for (const Range& range : bindings) bind({handle_of(range), range.offset, range.bytes});

    VkCommandBuffer commands = batch.commands();
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                      static_cast<const VulkanPipeline&>(pipeline).handle);
    push_descriptors_(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, count, writes);
    vkCmdPushConstants(commands, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof launch, &launch);
    vkCmdDispatch(commands, groups, 1, 1);
  }

  void copy(const Range& from, const Range& to) override {
    VkBufferCopy region{from.offset, to.offset, from.bytes};
    vkCmdCopyBuffer(open_batch().commands(), handle_of(from), handle_of(to), 1, &region);
  }

  void barrier() override { open_batch().barrier(); }

  void timestamp() override {
    Batch& batch = open_batch();
    if (clock_.exists()) batch.timestamp();
  }

  Ticket submit() override {
    open_batch().end();
    Ticket ticket = submitted_ + 1;
    VkCommandBuffer commands = open_->commands();
    VkSemaphore timeline = timeline_;
    VkTimelineSemaphoreSubmitInfo values{
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, 0, nullptr, 1, &ticket};
    VkSubmitInfo info{
        VK_STRUCTURE_TYPE_SUBMIT_INFO, &values, 0, nullptr, nullptr, 1, &commands, 1, &timeline};
    check(vkQueueSubmit(queue_, 1, &info, VK_NULL_HANDLE), "submitting work");
    running_.push_back(std::move(open_));
    return submitted_ = ticket;
  }

  Ticket completed() override {
    Ticket ticket = 0;
    check(vkGetSemaphoreCounterValue(device(), timeline_, &ticket), "polling the device");
    // Some drivers release every waiter of a lost device with the largest value.
    if (ticket > submitted_) check(VK_ERROR_DEVICE_LOST, "polling the device");
    return ticket;
  }

  bool wait(Ticket ticket, std::chrono::milliseconds patience) override {
    VkSemaphore timeline = timeline_;
    VkSemaphoreWaitInfo info{
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &timeline, &ticket};
    VkResult result = vkWaitSemaphores(device(), &info, std::chrono::nanoseconds(patience).count());
    check(result, "waiting for the device");
    return result == VK_SUCCESS;
  }

  std::vector<uint64_t> retire(Ticket) override {
    spare_.push_back(std::move(running_.front()));
    running_.pop_front();
    if (!spare_.back()->has_run())
      throw DeviceLost("the driver dropped work that it had been given");
    std::vector<uint64_t> times = spare_.back()->read_timestamps();
    for (uint64_t& time : times) time = clock_.nanoseconds(time);
    return times;
  }

  std::string fault_report() override {
    // Only a device that the driver itself calls lost may be asked.
    uint64_t ignored = 0;
    bool lost = reports_faults_ &&
                vkGetSemaphoreCounterValue(device(), timeline_, &ignored) == VK_ERROR_DEVICE_LOST;
    return lost ? describe_fault(device()) : "";
  }

  void close() override {
    vkDeviceWaitIdle(device());
    open_.reset();
    spare_.clear();
    timeline_.reset();
    layout_.reset();
    set_layout_.reset();
    device_.reset();
  }

 private:
  VkDevice device() const { return device_.get(); }

  void create_layout() {
    VkDescriptorSetLayoutBinding bindings[1 + kMaxBindings];
    for (uint32_t i = 0; i <= kMaxBindings; ++i) {
      bindings[i] = {i, descriptor_type(i), 1, VK_SHADER_STAGE_COMPUTE_BIT};
    }
    VkDescriptorSetLayoutCreateInfo set_info{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr,
        VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, 1 + kMaxBindings, bindings};
    set_layout_.create(vkCreateDescriptorSetLayout, set_info, "creating a layout");
    VkDescriptorSetLayout set = set_layout_;
    VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(Launch)};
    VkPipelineLayoutCreateInfo info{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set, 1, &constants};
    layout_.create(vkCreatePipelineLayout, info, "creating a layout");
  }

  Batch& open_batch() {
    if (!open_) {
      if (spare_.empty()) {
        spare_.push_back(std::make_unique<Batch>(device(), heaps_, queue_family_));
      }
      spare_.back()->begin();
      open_ = std::move(spare_.back());
      spare_.pop_back();
    }
    return *open_;
  }

  uint32_t queue_family_;
  bool reports_faults_;
  std::unique_ptr<VkDevice_T, DestroyDevice> device_;
  Compiler compiler_;
  Owned<VkDescriptorSetLayout, vkDestroyDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout, vkDestroyPipelineLayout> layout_;
  Owned<VkSemaphore, vkDestroySemaphore> timeline_;
  Heaps heaps_;
  uint64_t max_buffer_bytes_;
  Clock clock_;
  VkQueue queue_ = VK_NULL_HANDLE;
  PFN_vkCmdPushDescriptorSetKHR push_descriptors_ = nullptr;

  std::unique_ptr<Batch> open_;
  std::deque<std::unique_ptr<Batch>> running_;
  std::vector<std::unique_ptr<Batch>> spare_;
  Ticket submitted_ = 0;
};

}  // namespace

std::unique_ptr<Device> open_device(VkPhysicalDevice adapter, const Features& features,
                                    bool debug) {
  return std::make_unique<VulkanDevice>(adapter, features, debug);
}

}  // namespace tfdml::hal::vulkan
