#include "tf/abi/c_api.h"

#include <mutex>
#include <vector>

#include "base/library.h"

namespace tfdml::api {

void* find(const char* name) {
  static std::mutex& mutex = *new std::mutex;
  static std::vector<Library>& libraries = *new std::vector<Library>;
  std::lock_guard lock(mutex);
  // The Python package may load the plugin before TensorFlow, so an empty list is not final.
  if (libraries.empty()) {
    for (const char* part : {"tensorflow_framework", "tensorflow_cc", "_pywrap_tensorflow_"}) {
      for (Library library : loaded_libraries(part)) libraries.push_back(library);
    }
  }
  for (Library library : libraries) {
    if (void* symbol = find_symbol(library, name)) return symbol;
  }
  return nullptr;
}

}  // namespace tfdml::api
