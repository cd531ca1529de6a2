#include "runtime/commands/pipelines.h"

#include "runtime/shaders.h"

namespace tfdml {

Pipelines::Pipelines(Channel& channel) : channel_(channel), compiled_(all_shaders().size()) {}

const hal::Pipeline& Pipelines::of(const hal::Shader& shader) {
  std::lock_guard lock(mutex_);
  std::unique_ptr<hal::Pipeline>& pipeline = compiled_[index_of(shader)];
  if (pipeline) return *pipeline;
  auto create = [&] { return channel_.driver->create_pipeline(shader); };
  try {
    pipeline = channel_.guarded(create);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kResourceExhausted) throw;
    channel_.locked([&] { channel_.allocator.empty_cache(); });
    pipeline = channel_.guarded(create);
  }
  return *pipeline;
}

}  // namespace tfdml
