// The numbers by which TensorFlow's profiler knows threads: 32 bits before 2.19, and 64 since.
#pragma once

#include <cstdint>

namespace tfdml {

uint32_t short_thread_id();
// Of a thread that has called short_thread_id().
int64_t long_thread_id(uint32_t short_id);

}  // namespace tfdml
