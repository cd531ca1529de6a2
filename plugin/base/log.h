#pragma once

#include <string>

namespace tfdml {

// Prints one line on stderr, the first time that this text is given.
void warn_once(const std::string& message);

// For a mistake in the plugin's own code, which it can work round. The tests fail on one.
void report_defect(const std::string& message);
int defect_count();

}  // namespace tfdml
