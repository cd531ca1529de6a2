#include "hal/d3d12/directml_faults.h"

namespace tfdml::hal::d3d12 {
namespace {

bool has_gaps(const VendorTensor& tensor, uint32_t rank) {
  uint64_t elements = 1, span = 1;
  for (uint32_t axis = 0; axis < rank; ++axis) {
    if (tensor.strides[axis] > 0) elements *= tensor.sizes[axis];
    span += uint64_t{tensor.sizes[axis] - 1} * tensor.strides[axis];
  }
  return span > elements;
}

}  // namespace

bool is_known_to_fail(const Version& version, const VendorOperation& operation) {
  // The earliest releases carry Windows' own number.
  const int release = version[0] == 1 ? version[1] : 0;
  if (operation.kind != VendorOperation::Kind::kMatmul) {
    // 1.8.2 mends it, but a file's third number need not be its release's.
    return operation.groups > 1 && (release == 7 || release == 8);
  }
  return release < 13 &&
         (has_gaps(operation.a, operation.rank) || has_gaps(operation.b, operation.rank) ||
          has_gaps(operation.out, operation.rank));
}

}  // namespace tfdml::hal::d3d12
