// Finds code at run time, since the plugin links to neither TensorFlow nor a GPU API.
#pragma once

#include <string>
#include <vector>

namespace tfdml {

using Library = void*;

// Null if it cannot be loaded. On Windows only System32 is searched.
Library load_system_library(const char* name);
// The libraries of this process whose file name contains `part`.
std::vector<Library> loaded_libraries(const std::string& part);
void* find_symbol(Library library, const char* name);

}  // namespace tfdml
