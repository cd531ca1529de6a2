#include "base/environment.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#include <unistd.h>
#endif

namespace tfdml {

#ifdef _WIN32

// getenv() loses the letters that the system's code page lacks, and a statically linked one misses
// what Python has set since the library loaded.
std::optional<std::string> read_variable(const char* name) {
  const std::wstring wide_name(name, name + std::strlen(name));
  std::wstring wide(32767, L'\0');  // The longest that a variable can be.
  SetLastError(0);
  const auto length = static_cast<int>(
      GetEnvironmentVariableW(wide_name.c_str(), wide.data(), static_cast<DWORD>(wide.size())));
  if (length == 0 && GetLastError() == ERROR_ENVVAR_NOT_FOUND) return std::nullopt;
  std::string value(3 * static_cast<size_t>(length), '\0');
  value.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), length, value.data(), 3 * length,
                                   nullptr, nullptr));
  return value;
}

// A statically linked C runtime keeps the handle that it started with, whatever os.dup2 does.
void write_to_standard_error(const std::string& text) {
  DWORD written = 0;
  WriteFile(GetStdHandle(STD_ERROR_HANDLE), text.data(), static_cast<DWORD>(text.size()), &written,
            nullptr);
}

int process_id() { return static_cast<int>(GetCurrentProcessId()); }
void after_fork_in_child(void (*)()) {}
void skip_earlier_destructors() {}

#else

std::optional<std::string> read_variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? std::optional<std::string>(value) : std::nullopt;
}

void write_to_standard_error(const std::string& text) {
  std::fputs(text.c_str(), stderr);
  std::fflush(stderr);
}

int process_id() { return getpid(); }
void after_fork_in_child(void (*action)()) { pthread_atfork(nullptr, nullptr, action); }

void skip_earlier_destructors() {
  auto finish = [](int status, void*) {
    std::fflush(nullptr);
    _exit(status);
  };
  on_exit(finish, nullptr);
}

#endif

}  // namespace tfdml
