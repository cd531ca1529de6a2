// Compiles the pipelines that some work will need, ahead of its first run and on other threads.
#pragma once

#include <functional>

namespace tfdml {

class Device;

// Returns at once. The work is only planned. Whatever it throws is dropped, as its real run will
// meet the same.
void rehearse(Device& device, std::function<void()> work);

}  // namespace tfdml
