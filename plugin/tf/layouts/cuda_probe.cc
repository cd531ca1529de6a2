#include "tf/layouts/cuda_probe.h"

#include "base/library.h"
#include "tf/abi/c_api.h"

#ifdef _WIN32

// Only TensorFlow 2.10 has a CUDA build there, and the plugin does not run in it.
bool tfdml::layouts::is_built_for_cuda() { return false; }
bool tfdml::layouts::cuda_works() { return false; }

#else

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

namespace tfdml::layouts {
namespace {

// A driver that must first wake several cards takes some seconds.
constexpr int kPatienceMs = 30'000;
constexpr int kNotInitialised = 3;  // CUDA_ERROR_NOT_INITIALIZED

// It returns an absl::Status, which is constructed at the argument.
constinit api::Function<void(uintptr_t*)> load_cuda_libraries{
    "_ZN3tsl8internal9DsoLoader22TryDlopenCUDALibrariesEv"};

bool counts_a_gpu(Library library, const char* function) {
  auto count_devices = reinterpret_cast<int (*)(int*)>(find_symbol(library, function));
  int count = 0;
  return count_devices && count_devices(&count) == 0 && count > 0;
}

bool try_cuda() {
  // Here and not in the parent, as WSL's GPU serves only the process that opened it.
  Library driver = load_system_library("libcuda.so.1");
  if (!driver) return false;
  // Who hides CUDA's GPUs wants the CPU, and not another way to the same cards.
  unsetenv("CUDA_VISIBLE_DEVICES");
  auto start = reinterpret_cast<int (*)(unsigned)>(find_symbol(driver, "cuInit"));
  int started = start ? start(0) : -1;
  // Another library has CUDA running in the parent, so the child may not ask it anything.
  bool is_running = started == kNotInitialised;
  if (!is_running && (started != 0 || !counts_a_gpu(driver, "cuDeviceGetCount"))) return false;
  if (!load_cuda_libraries.exists()) return true;
  uintptr_t status[4] = {};
  load_cuda_libraries(status);
  if (status[0] > 1) return false;  // "OK" is 0 or 1, by Abseil's version.
  if (is_running) return true;
  // The runtime refuses a driver that is too old for it.
  for (Library runtime : loaded_libraries("libcudart")) {
    if (find_symbol(runtime, "cudaGetDeviceCount"))
      return counts_a_gpu(runtime, "cudaGetDeviceCount");
  }
  return true;
}

}  // namespace

bool is_built_for_cuda() {
  api::Function<bool()> ask("_ZN10tensorflow19IsGoogleCudaEnabledEv");
  return ask.exists() && ask();
}

bool cuda_works() {
  // Without an answer, CUDA keeps the GPU, as it would if the plugin were not installed.
  char works = true;
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return works;
  pid_t child = fork();
  if (child == 0) {
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    works = try_cuda();
    _exit(write(ends[1], &works, 1) != 1);
  }
  close(ends[1]);
  if (child > 0) {
    pollfd answer{ends[0], POLLIN, 0};
    int ready;
    while ((ready = poll(&answer, 1, kPatienceMs)) < 0 && errno == EINTR) {
    }
    if (ready <= 0 || read(ends[0], &works, 1) != 1) works = true;
    kill(child, SIGKILL);
    // One that is stuck in the driver may never end.
    waitpid(child, nullptr, ready > 0 ? 0 : WNOHANG);
  }
  close(ends[0]);
  return works;
}

}  // namespace tfdml::layouts

#endif
