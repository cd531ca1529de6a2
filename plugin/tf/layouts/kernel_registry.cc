#include "tf/layouts/kernel_registry.h"

#include <map>
#include <vector>

#include "tf/abi/handles.h"
#include "tf/layouts/layout.h"
#include "tf/layouts/releases.h"
#include "tf/messages/proto.h"
#include "tf/messages/schema.h"

namespace tfdml::layouts {
namespace {

constexpr const char* kKernelTable = "its table of kernels";

// libstdc++'s std::unordered_multimap: one list of all entries, those of a bucket being adjacent.
struct Link {
  Link* next;
};
struct HashTable {
  Link** buckets;  // Each points to the link before its first entry.
  size_t bucket_count;
  Link head;
  size_t size;
};

struct TableEntry {
  Link* link;
  size_t bucket;
  bool is_removed;
};

struct KeyFacts {
  size_t unseen = 0;
  bool is_removed = false;
};

// What the public interface says that the table holds. A key is "op:device:label".
std::map<std::string, KeyFacts> listed_keys(bool (*selects)(std::string_view, std::string_view)) {
  using schema::KernelDef;
  std::map<std::string, KeyFacts> keys;
  Buffer list(call(api::TF_GetAllRegisteredKernels));
  for (std::string_view bytes :
       proto::Message(bytes_of(*list)).all_bytes(schema::KernelList::kKernel)) {
    proto::Message kernel(bytes);
    std::string key(kernel.bytes(KernelDef::kOp));
    KeyFacts& facts = keys[key.append(":")
                               .append(kernel.bytes(KernelDef::kDeviceType))
                               .append(":")
                               .append(kernel.bytes(KernelDef::kLabel))];
    ++facts.unseen;
    facts.is_removed = selects(kernel.bytes(KernelDef::kOp), kernel.bytes(KernelDef::kDeviceType));
  }
  return keys;
}

std::string key_of(const Link* entry) {
  struct Text {
    const char* characters;
    size_t length;
  };
  Text text = peek<Text>(entry, offsets().key_in_registry_entry, kKernelTable);
  expect(text.length < 1024, kKernelTable);
  std::string key(text.length, '\0');
  expect(try_read(text.characters, key.data(), key.size()), kKernelTable);
  return key;
}

// Proves that the list has just those keys, and that linking it again would change no bucket.
std::vector<TableEntry> read_entries(HashTable* address, std::map<std::string, KeyFacts> keys) {
  auto table = peek<HashTable>(address, 0, kKernelTable);
  size_t listed = 0;
  for (const auto& [key, facts] : keys) listed += facts.unseen;
  expect(table.size == listed && table.bucket_count >= listed, kKernelTable);
  std::vector<TableEntry> entries;
  Link* before = &address->head;
  while (Link* link = peek<Link>(before, 0, kKernelTable).next) {
    std::string key = key_of(link);
    auto found = keys.find(key);
    expect(found != keys.end() && found->second.unseen-- > 0, kKernelTable);
    size_t bucket = std::hash<std::string>()(key) % table.bucket_count;
    if (entries.empty() || entries.back().bucket != bucket) {
      expect(peek<Link*>(table.buckets + bucket, 0, kKernelTable) == before, kKernelTable);
    }
    entries.push_back({link, bucket, found->second.is_removed});
    before = link;
  }
  expect(entries.size() == listed, kKernelTable);
  return entries;
}

}  // namespace

void remove_kernels(bool (*selects)(std::string_view op, std::string_view device)) {
  api::Function<void*()> registry("_ZN10tensorflow20GlobalKernelRegistryEv");
  std::optional<size_t> mutex_bytes = registry_mutex_bytes();
  if (!mutex_bytes || !registry.exists()) {
    throw Error(ErrorCode::kUnimplemented, "this CUDA build of TensorFlow ", api::TF_Version(),
                " has GPU kernels of its own, and is not one in which the plugin was tested. "
                "`tensorflow-directml doctor` gives the cure");
  }
  auto& table = field<HashTable>(registry(), *mutex_bytes + offsets().table_after_registry_mutex);
  std::vector<TableEntry> entries = read_entries(&table, listed_keys(selects));

  // The removed entries are not freed, as their destructors are out of reach.
  for (const TableEntry& entry : entries) table.buckets[entry.bucket] = nullptr;
  Link* last = &table.head;
  table.size = 0;
  for (const TableEntry& entry : entries) {
    if (entry.is_removed) continue;
    if (!table.buckets[entry.bucket]) table.buckets[entry.bucket] = last;
    last = last->next = entry.link;
    ++table.size;
  }
  last->next = nullptr;
}

}  // namespace tfdml::layouts
