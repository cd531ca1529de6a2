#pragma once

#include <string>

namespace tfdml {

// An environment variable's value, in UTF-8 on Windows. Empty if it is not set.
std::string read_variable(const char* name);

int process_id();

}  // namespace tfdml
