// What is known of each dtype. The table, and `DType`, are generated from tools/dtypes.py.
#pragma once

#include "dtype_table.h"

namespace tfdml {

inline constexpr DTypeRow kUnlistedDType = {DType{}, "another type"};

constexpr const DTypeRow& row_of(DType dtype) {
  for (const DTypeRow& row : kDTypes) {
    if (row.dtype == dtype) return row;
  }
  return kUnlistedDType;
}

// Zero for a type that is not plain data.
constexpr int64_t size_of(DType dtype) { return row_of(dtype).size; }
// As NumPy spells it, and so as shader names do.
constexpr const char* name_of(DType dtype) { return row_of(dtype).name; }
// Whether shaders do arithmetic on it, which they do in float32.
constexpr bool is_shader_float(DType dtype) { return row_of(dtype).is_shader_float; }
constexpr bool is_integer(DType dtype) { return row_of(dtype).is_integer; }
// The type that sums of `dtype` are kept in.
constexpr DType accumulator_of(DType dtype) {
  return is_shader_float(dtype) ? DType::kFloat32 : dtype;
}

}  // namespace tfdml
