#include "hal/vulkan/batch.h"

#include <cstring>

#include "base/error.h"

namespace tfdml::hal::vulkan {
namespace {

constexpr VkPipelineStageFlags kStages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags kWrites = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
constexpr VkAccessFlags kReads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;
// What a batch's last command writes, after the parameters.
constexpr uint32_t kReceipt = 0x600d600d;

void publish_writes(VkCommandBuffer commands, VkPipelineStageFlags stages, VkAccessFlags access) {
  VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kWrites, access};
  vkCmdPipelineBarrier(commands, kStages, stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

}  // namespace

Batch::Batch(VkDevice device, Heaps& heaps, uint32_t queue_family)
    : device_(device),
      pool_(device),
      queries_(device),
      parameters_(device, heaps, kMaxBatchParameterBytes + sizeof kReceipt,
                  MemoryUse::kParameters) {
  pool_.create(vkCreateCommandPool,
               VkCommandPoolCreateInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                       VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, queue_family},
               "creating a command pool");
  queries_.create(vkCreateQueryPool,
                  VkQueryPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = kMaxBatchTimestamps},
                  "creating a query pool");
  vkResetQueryPool(device_, queries_, 0, kMaxBatchTimestamps);
  VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                   VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  check(vkAllocateCommandBuffers(device, &info, &commands_), "creating a command buffer");
}

void Batch::begin() {
  check(vkResetCommandPool(device_, pool_, 0), "resetting a command buffer");
  if (timestamps_) vkResetQueryPool(device_, queries_, 0, timestamps_);
  parameter_bytes_ = timestamps_ = 0;
  std::memset(receipt(), 0, sizeof kReceipt);
  VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vkBeginCommandBuffer(commands_, &info), "starting a command buffer");
  barrier();
}

void Batch::end() {
  barrier();
  vkCmdFillBuffer(commands_, parameters_.handle(), kMaxBatchParameterBytes, sizeof kReceipt,
                  kReceipt);
  publish_writes(commands_, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  check(vkEndCommandBuffer(commands_), "ending a command buffer");
}

VkDescriptorBufferInfo Batch::store_parameters(std::span<const std::byte> parameters) {
  uint32_t bytes = (static_cast<uint32_t>(parameters.size()) + 255) / 256 * 256;
  if (bytes == 0) return {parameters_.handle(), 0, 256};
  if (parameter_bytes_ + bytes > kMaxBatchParameterBytes) {
    throw Error(ErrorCode::kInternal, "a batch has too many parameters");
  }
  std::memcpy(parameters_.mapped() + parameter_bytes_, parameters.data(), parameters.size());
  return {parameters_.handle(), std::exchange(parameter_bytes_, parameter_bytes_ + bytes), bytes};
}

bool Batch::has_run() const { return std::memcmp(receipt(), &kReceipt, sizeof kReceipt) == 0; }

void Batch::barrier() { publish_writes(commands_, kStages, kReads | kWrites); }

void Batch::timestamp() {
  if (timestamps_ == kMaxBatchTimestamps) {
    throw Error(ErrorCode::kInternal, "a batch has too many timestamps");
  }
  vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_, timestamps_++);
}

std::vector<uint64_t> Batch::read_timestamps() const {
  std::vector<uint64_t> ticks(timestamps_);
  if (ticks.empty()) return ticks;
  VkResult result =
      vkGetQueryPoolResults(device_, queries_, 0, timestamps_, ticks.size() * sizeof(uint64_t),
                            ticks.data(), sizeof(uint64_t), VK_QUERY_RESULT_64_BIT);
  check(result, "reading timestamps");
  if (result == VK_NOT_READY) ticks.clear();
  return ticks;
}

}  // namespace tfdml::hal::vulkan
