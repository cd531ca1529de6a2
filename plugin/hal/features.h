// What a device has and is, as data, and what a shader needs of that.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace tfdml::hal {

enum class Vendor : uint8_t { kAmd, kIntel, kNvidia, kOther };

inline Vendor vendor_of(uint32_t pci_id) {
  if (pci_id == 0x1002) return Vendor::kAmd;
  if (pci_id == 0x8086) return Vendor::kIntel;
  return pci_id == 0x10de ? Vendor::kNvidia : Vendor::kOther;
}

// One multiply-add of the matrix units: [rows, depth] × [depth, columns], summed in float32.
struct MatrixShape {
  uint32_t rows = 0, columns = 0, depth = 0;
  bool bfloat16 = false;  // Otherwise the inputs are float16.

  bool operator==(const MatrixShape&) const = default;
};

// tools/shaders writes one for each shader.
struct Needs {
  bool sixteen_bit = false;
  bool subgroups = false;
  uint32_t subgroup_size = 0;  // Zero for any.
  uint32_t groupshared_bytes = 0;
  MatrixShape matrix;  // All zero for none.
  bool float64 = false;
  bool integer_dot = false;
  bool half_dot = false;
  bool cannot_link = false;  // It was not built for a back end that would link it in no time.
};

struct Features {
  Vendor vendor = Vendor::kOther;
  bool software = false;  // A processor stands in for the GPU.
  bool unified_memory = false;
  bool vendor_library = false;  // Whether Device::load_vendor_library() can find one.

  bool generates = false;  // Whether it takes a Shader that has a Source.
  bool links = false;      // Whether that needs no compiler but the driver's.

  bool sixteen_bit = false;         // Storage and arithmetic, of floats and integers.
  bool doubts_sixteen_bit = false;  // Nothing vouches for such shaders, so they need a trial.
  bool float64 = false;
  bool int64 = false;
  bool integer_dot = false;  // Of four signed bytes, packed in a word.
  bool half_dot = false;     // Of two float16, added to a float32.
  bool subgroups = false;    // Full ones, with shuffles.
  uint32_t min_subgroup_size = 0, max_subgroup_size = 0;
  uint32_t compute_units = 0;              // Zero where the driver does not say.
  uint32_t groupshared_bytes = 32 * 1024;  // No usable adapter has less.
  std::vector<MatrixShape> matrix_shapes;

  bool meets(const Needs& needs) const {
    return (sixteen_bit || !needs.sixteen_bit) && (subgroups || !needs.subgroups) &&
           (integer_dot || !needs.integer_dot) && (half_dot || !needs.half_dot) &&
           !(links && needs.cannot_link) &&
           (needs.subgroup_size == 0 || (needs.subgroup_size >= min_subgroup_size &&
                                         needs.subgroup_size <= max_subgroup_size)) &&
           (float64 || !needs.float64) && needs.groupshared_bytes <= groupshared_bytes &&
           (needs.matrix.rows == 0 || std::ranges::count(matrix_shapes, needs.matrix) > 0);
  }
};

}  // namespace tfdml::hal
