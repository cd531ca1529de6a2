#include "base/library.h"

#ifdef _WIN32
#include <windows.h>
// After windows.h, which it needs.
#include <psapi.h>
#else
#include <dlfcn.h>
#include <link.h>
#endif

namespace tfdml {

#ifdef _WIN32

Library load_system_library(const char* name) {
  return LoadLibraryExA(name, nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
}

std::vector<Library> loaded_libraries(const std::string& part) {
  std::vector<HMODULE> modules(4096);
  DWORD bytes = static_cast<DWORD>(modules.size() * sizeof(HMODULE));
  if (!K32EnumProcessModules(GetCurrentProcess(), modules.data(), bytes, &bytes)) return {};
  if (bytes / sizeof(HMODULE) < modules.size()) modules.resize(bytes / sizeof(HMODULE));
  std::vector<Library> found;
  for (HMODULE module : modules) {
    char name[MAX_PATH] = {};
    K32GetModuleBaseNameA(GetCurrentProcess(), module, name, MAX_PATH);
    if (std::string(name).find(part) != std::string::npos) found.push_back(module);
  }
  return found;
}

void* find_symbol(Library library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

#else

Library load_system_library(const char* name) { return dlopen(name, RTLD_NOW | RTLD_LOCAL); }

std::vector<Library> loaded_libraries(const std::string& part) {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* list) {
        static_cast<std::vector<std::string>*>(list)->push_back(info->dlpi_name);
        return 0;
      },
      &paths);
  std::vector<Library> found;
  for (const std::string& path : paths) {
    if (path.find(part, path.rfind('/') + 1) == std::string::npos) continue;
    if (Library library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD)) found.push_back(library);
  }
  return found;
}

void* find_symbol(Library library, const char* name) { return dlsym(library, name); }

#endif

}  // namespace tfdml
