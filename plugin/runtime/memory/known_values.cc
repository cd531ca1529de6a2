#include "runtime/memory/known_values.h"

namespace tfdml {
namespace {

// Room for a batch of tokens. Weights may be as small, and are dropped when they add up.
constexpr uint64_t kLargestKept = 512 << 10, kMostKept = 16 << 20, kAlwaysKept = 64;

uint64_t bytes_in(const Knowledge& knowledge) {
  return knowledge.bytes && knowledge.bytes->size() > kAlwaysKept ? knowledge.bytes->size() : 0;
}

}  // namespace

void KnownValues::note_upload(Region region, const void* values) {
  uint64_t count = region.end - region.begin;
  if (count > kLargestKept) return forget(region);
  if (bytes_kept_ + count > kMostKept) {
    std::erase_if(by_beginning_, [](const auto& entry) { return bytes_in(entry.second) > 0; });
    bytes_kept_ = 0;
  }
  const auto* first = static_cast<const std::byte*>(values);
  note({region, std::make_shared<std::vector<std::byte>>(first, first + count)});
}

void KnownValues::note(Knowledge knowledge) {
  forget(knowledge.region);
  bytes_kept_ += bytes_in(knowledge);
  by_beginning_.emplace(knowledge.region.begin, std::move(knowledge));
}

void KnownValues::forget(Region region) {
  auto after = by_beginning_.lower_bound(region.end);
  while (after != by_beginning_.begin() && std::prev(after)->second.region.end > region.begin) {
    bytes_kept_ -= bytes_in(std::prev(after)->second);
    by_beginning_.erase(std::prev(after));
  }
}

std::optional<Knowledge> KnownValues::find(Region region) const {
  auto after = by_beginning_.upper_bound(region.begin);
  if (after == by_beginning_.begin()) return std::nullopt;
  const Knowledge& knowledge = std::prev(after)->second;
  return knowledge.region.end >= region.end ? std::optional(knowledge) : std::nullopt;
}

}  // namespace tfdml
