// A Vulkan device with one queue, whose tickets are the values of a timeline semaphore.

#include <algorithm>
#include <deque>

#include "base/error.h"
#include "hal/vulkan/batch.h"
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

class VulkanDevice : public Device {
 public:
  VulkanDevice(VkPhysicalDevice adapter, const Features& features)
      : adapter_(adapter),
        queue_family_(compute_queue_family(adapter)),
        device_(create_device(adapter, features, queue_family_)),
        compiler_(adapter, device(), features),
        set_layout_(device()),
        layout_(device()),
        timeline_(device()),
        has_budget_(has_extension(adapter, "VK_EXT_memory_budget")) {
    vkGetPhysicalDeviceProperties(adapter, &properties_);
    vkGetPhysicalDeviceMemoryProperties(adapter, &memory_);
    std::vector<VkQueueFamilyProperties> families(queue_family_ + 1);
    auto count = static_cast<uint32_t>(families.size());
    vkGetPhysicalDeviceQueueFamilyProperties(adapter, &count, families.data());
    has_clock_ = families.back().timestampValidBits > 0;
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
  ~VulkanDevice() override { vkDeviceWaitIdle(device()); }

  uint64_t max_buffer_bytes() const override {
    // lavapipe states 128 MiB but addresses with 32 bits like any other.
    bool software = properties_.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    return software ? uint64_t{1} << 31 : properties_.limits.maxStorageBufferRange;
  }

  uint64_t memory_budget() override {
    uint32_t type = memory_types(memory_, ~0u, needs_of(MemoryKind::kDevice)).at(0);
    uint32_t heap = memory_.memoryTypes[type].heapIndex;
    if (!has_budget_) return memory_.memoryHeaps[heap].size / 10 * 9;
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 chain{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
                                            &budget};
    vkGetPhysicalDeviceMemoryProperties2(adapter_, &chain);
    return budget.heapBudget[heap];
  }

  std::unique_ptr<Buffer> create_buffer(uint64_t bytes, MemoryKind kind) override {
    VkBufferUsageFlags usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    if (kind == MemoryKind::kDevice) usage |= VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    return std::make_unique<VulkanBuffer>(device(), memory_, bytes, usage, needs_of(kind));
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
    if (has_clock_) batch.timestamp();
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

  void wait(Ticket ticket) override {
    VkSemaphore timeline = timeline_;
    VkSemaphoreWaitInfo info{
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &timeline, &ticket};
    VkResult result = VK_TIMEOUT;
    while (result == VK_TIMEOUT) result = vkWaitSemaphores(device(), &info, UINT64_MAX);
    check(result, "waiting for the device");
  }

  std::vector<uint64_t> retire(Ticket) override {
    spare_.push_back(std::move(running_.front()));
    running_.pop_front();
    if (!spare_.back()->has_run())
      throw DeviceLost("the driver dropped work that it had been given");
    std::vector<uint64_t> times = spare_.back()->read_timestamps();
    double period = properties_.limits.timestampPeriod;
    for (uint64_t& time : times) time = static_cast<uint64_t>(static_cast<double>(time) * period);
    return times;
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
        spare_.push_back(std::make_unique<Batch>(device(), memory_, queue_family_));
      }
      spare_.back()->begin();
      open_ = std::move(spare_.back());
      spare_.pop_back();
    }
    return *open_;
  }

  VkPhysicalDevice adapter_;
  uint32_t queue_family_;
  std::unique_ptr<VkDevice_T, DestroyDevice> device_;
  Compiler compiler_;
  Owned<VkDescriptorSetLayout, vkDestroyDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout, vkDestroyPipelineLayout> layout_;
  Owned<VkSemaphore, vkDestroySemaphore> timeline_;
  bool has_budget_;
  bool has_clock_ = false;
  VkPhysicalDeviceProperties properties_;
  VkPhysicalDeviceMemoryProperties memory_;
  VkQueue queue_ = VK_NULL_HANDLE;
  PFN_vkCmdPushDescriptorSetKHR push_descriptors_ = nullptr;

  std::unique_ptr<Batch> open_;
  std::deque<std::unique_ptr<Batch>> running_;
  std::vector<std::unique_ptr<Batch>> spare_;
  Ticket submitted_ = 0;
};

}  // namespace

std::unique_ptr<Device> open_device(VkPhysicalDevice adapter, const Features& features) {
  return std::make_unique<VulkanDevice>(adapter, features);
}

}  // namespace tfdml::hal::vulkan
