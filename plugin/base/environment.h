#pragma once

#include <optional>
#include <string>

namespace tfdml {

// An environment variable's value, in UTF-8 on Windows.
std::optional<std::string> read_variable(const char* name);

void write_to_standard_error(const std::string& text);

int process_id();
void after_fork_in_child(void (*action)());
// When the process exits, the C destructors that have been registered so far will not run.
void skip_earlier_destructors();

}  // namespace tfdml
