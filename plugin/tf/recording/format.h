// A recording of what kernels did, which benchmarks/native plays without TensorFlow. It is made and
// played by one build, and is a message in the wire format of protocol buffers.
//
// Tensors keep their recorded addresses, so that they overlap and share memory as they did.
#pragma once

#include "primitives/view.h"
#include "tf/messages/proto.h"

namespace tfdml::recording {

// Each but the first may come any number of times, in the order of the work.
enum FileField : uint32_t {
  kOpList = 1,
  kPreset,    // A tensor that the work reads before it writes it.
  kCall,      // Of a kernel.
  kUpload,    // A tensor of bytes, as are the next two.
  kDownload,  // A result.
  kCopy,      // From the first of two `kCallInput` to the second.
};
enum CallField : uint32_t { kCallOp = 1, kCallNode, kCallInput, kCallOutput };
// Without an address a tensor is on the host. A preset without values is noise between two bounds.
enum TensorField : uint32_t { kDType = 1, kShape, kAddress, kValues, kLeast, kMost };

inline std::string encode(const View& view) {
  std::string fields = proto::integer(kDType, static_cast<int64_t>(view.dtype));
  for (int64_t size : view.shape) fields += proto::integer(kShape, size);
  if (is_device_address(view.address)) {
    fields += proto::integer(kAddress, static_cast<int64_t>(view.address));
  }
  return fields;
}

inline View decode(const proto::Message& tensor) {
  return View::dense(tensor.integer(kAddress), static_cast<DType>(tensor.integer(kDType)),
                     tensor.all_integers(kShape));
}

}  // namespace tfdml::recording
