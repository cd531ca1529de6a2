#include "runtime/commands/pipelines.h"

#include "runtime/settings.h"
#include "runtime/shaders.h"
#include "runtime/stats.h"

namespace tfdml {

Pipelines::Pipelines(Channel& channel) : channel_(channel), built_(all_shaders().size()) {}

std::shared_ptr<Compiled> Pipelines::of(const hal::Shader& shader) {
  std::lock_guard lock(channel_.mutex);
  std::shared_ptr<Compiled>& compiled = built_[shader.index];
  if (!compiled) static_cast<hal::Shader&>(*(compiled = std::make_shared<Compiled>())) = shader;
  return compiled;
}

std::shared_ptr<Compiled> Pipelines::generate(const hal::Shader& form, hal::Source source,
                                              std::string_view name) {
  std::lock_guard lock(channel_.mutex);
  auto found = generated_.find({form.index, form.tensors, &source});
  if (found != generated_.end()) return found->second;
  auto made = std::make_shared<Compiled>();
  static_cast<hal::Shader&>(*made) = form;
  made->name = made->own_name.assign(name).c_str();
  made->source = &(made->own_source = std::move(source));
  keep(made);
  return made;
}

void Pipelines::keep(std::shared_ptr<Compiled> generated) {
  while (generated_.size() >= settings().most_generated_kernels) {
    auto oldest = std::ranges::min_element(generated_, {},
                                           [](const auto& each) { return each.second->last_use; });
    oldest->second->is_dropped = true;
    channel_.queue.release(std::move(oldest->second->pipeline));
    generated_.erase(oldest);
  }
  generated->is_dropped = false;
  generated->last_use = stats().dispatches;
  generated_.emplace(Key{generated->index, generated->tensors, generated->source}, generated);
}

void Pipelines::compile(const std::shared_ptr<Compiled>& shader) {
  if (settings().skips_dispatches) return;
  std::lock_guard alone(shader->compiling);
  std::shared_lock stays_open(open_);
  if (channel_.locked([&] { return shader->pipeline != nullptr; })) return;
  auto create = [&] { return channel_.driver->create_pipeline(*shader); };
  std::unique_ptr<hal::Pipeline> pipeline;
  try {
    pipeline = channel_.guarded(create);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kResourceExhausted) throw;
    channel_.locked([&] { channel_.allocator.empty_cache(); });
    pipeline = channel_.guarded(create);
  }
  ++stats().pipelines;
  std::lock_guard lock(channel_.mutex);
  shader->pipeline = std::move(pipeline);
  if (shader->is_dropped) keep(shader);
}

size_t Pipelines::generated_count() {
  std::lock_guard lock(channel_.mutex);
  return generated_.size();
}

void Pipelines::clear() {
  for (auto& each : built_) {
    if (each) each->pipeline.reset();
  }
  for (auto& [key, each] : generated_) each->pipeline.reset();
}

}  // namespace tfdml
