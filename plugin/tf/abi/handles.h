// Ownership of TensorFlow's C objects, and the passage between its statuses and our exceptions.
#pragma once

#include <memory>
#include <string_view>
#include <type_traits>

#include "tf/abi/c_api.h"

#ifdef _WIN32
#define TFDML_EXPORT extern "C" __declspec(dllexport)
#else
#define TFDML_EXPORT extern "C" __attribute__((visibility("default")))
#endif

namespace tfdml {

template <auto& release>
struct Releaser {
  void operator()(auto* object) const { release(object); }
};
template <class Object, auto& release>
using Owned = std::unique_ptr<Object, Releaser<release>>;

using Status = Owned<TF_Status, api::TF_DeleteStatus>;
using Tensor = Owned<TF_Tensor, api::TF_DeleteTensor>;
using Buffer = Owned<TF_Buffer, api::TF_DeleteBuffer>;

inline void raise_failure(const Status& status) {
  if (int code = api::TF_GetCode(status.get())) {
    throw Error(static_cast<ErrorCode>(code), api::TF_Message(status.get()));
  }
}

// Calls a function whose last argument is a status, and throws if that is a failure.
template <class Function, class... Arguments>
auto call(const Function& function, Arguments... arguments) {
  Status status(api::TF_NewStatus());
  if constexpr (std::is_void_v<decltype(function(arguments..., nullptr))>) {
    function(arguments..., status.get());
    raise_failure(status);
  } else {
    auto result = function(arguments..., status.get());
    raise_failure(status);
    return result;
  }
}

// Sets `status` from the exception being handled.
inline void set_from_exception(TF_Status* status) noexcept {
  auto set = [&](ErrorCode code, const char* message) {
    if (api::TF_SetStatus.exists()) api::TF_SetStatus(status, static_cast<int>(code), message);
  };
  try {
    throw;
  } catch (const Error& error) {
    set(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    set(ErrorCode::kResourceExhausted, "the host is out of memory");
  } catch (const std::exception& error) {
    set(ErrorCode::kInternal, error.what());
  }
}

// No exception may cross into TensorFlow.
template <class Action>
void report_to(TF_Status* status, Action action) noexcept {
  try {
    action();
  } catch (const std::exception&) {
    set_from_exception(status);
  }
}

// Fails the op, or the making of its kernel, with the exception being handled.
template <class Function, class Target>
void fail_from_exception(const Function& fail, Target* target) noexcept {
  Status status(api::TF_NewStatus());
  set_from_exception(status.get());
  fail(target, status.get());
}

inline std::string_view bytes_of(const TF_Buffer& buffer) {
  return {static_cast<const char*>(buffer.data), buffer.length};
}

// Of host or device memory, as is_device_address() tells.
inline View view_of(const TF_Tensor* tensor) {
  Dims shape(api::TF_NumDims(tensor));
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = api::TF_Dim(tensor, static_cast<int>(axis));
  }
  return View::dense(reinterpret_cast<Address>(api::TF_TensorData(tensor)),
                     api::TF_TensorType(tensor), std::move(shape));
}

inline void* pointer_to(const View& view) { return reinterpret_cast<void*>(view.address); }
inline bool is_on_host(const View& view) {
  return view.address && !is_device_address(view.address);
}

}  // namespace tfdml
