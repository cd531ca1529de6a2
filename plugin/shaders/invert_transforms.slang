// A thread inverts one matrix of up to 4 x 4, by Gauss-Jordan elimination with row exchanges.

#include "parameters/images.h"

PARAMETERS(InversionParameters);
TENSOR(0, Float32, input)
TENSOR(1, Float32, output)
VERDICT(2)

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  int matrix = int(thread_index(group, local, 64)), first = matrix * p.size * p.size;
  if (matrix >= p.count) return;
  // A smaller matrix is the corner of an identity.
  float4 left[4], right[4];
  [ForceUnroll] for (int i = 0; i < 4; i++) {
    left[i] = right[i] = select(int4(0, 1, 2, 3) == i, float4(1), float4(0));
    [ForceUnroll] for (int j = 0; j < 4; j++) {
      int index = first + i * p.row_stride + j * p.column_stride;
      if (max(i, j) < p.size) left[i][j] = input().load(index);
    }
  }
  [ForceUnroll] for (int k = 0; k < 4; k++) {
    [ForceUnroll] for (int i = 0; i < 4; i++) {
      if (i > k && abs(left[i][k]) > abs(left[k][k])) {
        float4 old_left = left[k], old_right = right[k];
        left[k] = left[i];
        right[k] = right[i];
        left[i] = old_left;
        right[i] = old_right;
      }
    }
    float pivot = left[k][k];
    if (pivot == 0 || is_nan(pivot)) fault();
    [ForceUnroll] for (int i = 0; i < 4; i++) {
      if (i != k) {
        float multiple = divide(left[i][k], pivot);
        left[i] -= multiple * left[k];
        right[i] -= multiple * right[k];
      }
    }
  }
  [ForceUnroll] for (int i = 0; i < 4; i++) {
    [ForceUnroll] for (int j = 0; j < 4; j++) {
      if (max(i, j) < p.size) output().store(first + i * p.size + j, divide(right[i][j], left[i][i]));
    }
  }
}
