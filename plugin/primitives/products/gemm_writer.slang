// The end of every GEMM: the bias, the activation and the store.
#pragma once

#include "gemm.slang"

float activate(float value) {
  return p.biased != 0 ? minimum(maximum(value, p.floor), p.ceiling) : value;
}

bool accumulates() { return Out.size == 4 && p.accumulate != 0; }

// Writes up to four neighbouring columns of a row.
void write_quad(int row_offset, uint column, float4 sums) {
  if (column >= p.columns) return;
  if (p.c.quads != 0) {
    int index = row_offset + int(column);
    if (accumulates()) sums += to_vector(c().load4(index));
    if (p.biased != 0) sums += to_vector(bias().load4(int(column)));
    float values[4] = {activate(sums.x), activate(sums.y), activate(sums.z), activate(sums.w)};
    c().store4(index, values);
    return;
  }
  [loop] for (uint end = min(column + 4, p.columns); column < end; column++, sums = sums.yzwx) {
    int index = row_offset + int(column) * p.c.inner.x;
    float sum = sums.x;
    if (accumulates()) sum += c().load(index);
    if (p.biased != 0) sum += bias().load(int(column));
    c().store(index, activate(sum));
  }
}
