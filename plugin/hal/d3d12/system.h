// Windows' headers, libraries and error codes.
#pragma once

#include <windows.h>

#include <d3d12.h>
#include <dxgi1_6.h>
#include <wrl/client.h>

#include <array>
#include <filesystem>
#include <string>

#include "base/error.h"

namespace tfdml::hal::d3d12 {

using Microsoft::WRL::ComPtr;

// The code in words, and as the number that people search for.
std::string describe(HRESULT result);

// Throws the error that hal/device.h gives a failure. `device` tells why it was removed, if it was.
void check(HRESULT result, const char* call, ID3D12Device* device = nullptr);
void throw_if_removed(ID3D12Device* device);

// Libraries are loaded by full path, so that neither the working folder nor PATH can supply one,
// and are never unloaded. Null if there is none.
HMODULE load_library(const std::filesystem::path& file);
std::filesystem::path system_folder();
// Zeros if the library states none.
std::array<int, 3> version_of(HMODULE library);

template <class Function>
Function find_function(HMODULE library, const char* name) {
  if (!library) return nullptr;
  return reinterpret_cast<Function>(reinterpret_cast<void*>(GetProcAddress(library, name)));
}

template <class Function>
Function system_function(const char* library, const char* name) {
  auto function = find_function<Function>(load_library(system_folder() / library), name);
  if (!function) {
    throw Error(ErrorCode::kFailedPrecondition, "this Windows has no ", library, " with ", name);
  }
  return function;
}

}  // namespace tfdml::hal::d3d12
