#pragma once

#include <string>

namespace tfdml {

// Prints one line on stderr, the first time that this text is given.
void warn_once(const std::string& message);

}  // namespace tfdml
