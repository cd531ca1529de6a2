#include "tf/layouts/layout.h"

#include <map>

#include "tf/abi/c_api.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif

namespace tfdml::layouts {
namespace {

Offsets offsets_in_use;

}  // namespace

const Offsets& offsets() { return offsets_in_use; }

void misplace(const std::string& name) {
  const std::map<std::string, size_t Offsets::*> named = {
      {"tensor_in_wrapper", &Offsets::tensor_in_wrapper},
      {"buffer_in_tensor", &Offsets::buffer_in_tensor},
      {"status_in_wrapper", &Offsets::status_in_wrapper},
      {"resource_before_end_of_handle", &Offsets::resource_before_end_of_handle},
      {"references_in_variable", &Offsets::references_in_variable},
      {"initialised_in_variable", &Offsets::initialised_in_variable},
      {"mutex_in_variable", &Offsets::mutex_in_variable},
      {"tensor_in_variable", &Offsets::tensor_in_variable},
      {"dtype_in_list", &Offsets::dtype_in_list},
      {"items_pointer_in_list", &Offsets::items_pointer_in_list},
      {"items_pointer_in_optional", &Offsets::items_pointer_in_optional},
      {"vector_in_list_items", &Offsets::vector_in_list_items},
      {"table_after_registry_mutex", &Offsets::table_after_registry_mutex},
      {"key_in_registry_entry", &Offsets::key_in_registry_entry}};
  static_assert(sizeof(Offsets) == 14 * sizeof(size_t), "name the new offset above");
  offsets_in_use.*named.at(name) += sizeof(void*);
}

void expect(bool condition, const char* object) {
  if (condition) return;
  throw Error(ErrorCode::kUnimplemented, "this build of TensorFlow ", api::TF_Version(),
              " lays out ", object,
              " unlike the one that was tested. `tensorflow-directml doctor` gives the cure");
}

#ifdef _WIN32

bool try_read(const void* source, void* target, size_t bytes) {
  return ReadProcessMemory(GetCurrentProcess(), source, target, bytes, nullptr);
}

#else

// The kernel refuses to write unmapped memory to a pipe. Sandboxes often forbid process_vm_readv.
bool try_read(const void* source, void* target, size_t bytes) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) return false;
  auto whole = static_cast<ssize_t>(bytes);
  bool is_read = write(ends[1], source, bytes) == whole && read(ends[0], target, bytes) == whole;
  close(ends[0]);
  close(ends[1]);
  return is_read;
}

#endif

}  // namespace tfdml::layouts
