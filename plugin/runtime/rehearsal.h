// Compiles the pipelines that some work will need, ahead of its first run and on other threads.
#pragma once

#include <functional>

namespace tfdml {

// On such a thread a dispatch only compiles its shader, memory is not really allocated, and what
// would wait for the device declines.
inline thread_local bool is_rehearsing = false;

// Returns at once. Whatever the work throws is dropped, as its real run will meet the same.
void rehearse(std::function<void()> work);

}  // namespace tfdml
