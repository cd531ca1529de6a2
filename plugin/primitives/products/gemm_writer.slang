// The end of every GEMM. In a template, gemm_writer.cc fills the holes with what follows the product.
#pragma once

#include "gemm.slang"

// A quad of columns for each total.
typealias Terms = float4x4;

uint lanes() { return has_trait(kWritesQuads) ? 4 : 1; }
uint totals() { return TEMPLATE != 0 ? traits() / kOneTotal : 0; }

#if TEMPLATE
// These bodies only keep Slang from dropping the calls.
// Takes lanes() sums, of the elements from `index` on.
Terms finish(uint index, float4 sums) {
  kept += index;
  return Terms(asfloat(kept) + sums, sums, sums, sums);
}
void leave_total(uint index, float4 total) { kept = index + asuint(total.x); }
#else
Terms finish(uint index, float4 sums) {
  bool accumulates = Out.size == 4 && p.accumulate != 0;
  if (lanes() == 4) {
    if (accumulates) sums += to_vector(c().load4(int(index)));
    float values[4] = {sums.x, sums.y, sums.z, sums.w};
    c().store4(int(index), values);
  } else {
    if (accumulates) sums.x += c().load(int(index));
    c().store(int(index), sums.x);
  }
  return Terms(0);
}
void leave_total(uint index, float4 total) {}
#endif

Terms terms(float4 first, float4 second, float4 third, float4 fourth) {
  return Terms(first, second, third, fourth);
}

// Writes up to four neighbouring columns of a row, and gives what they add to their totals.
Terms write_quad(int row_offset, uint column, float4 sums) {
  if (column >= p.columns) return Terms(0);
  if (lanes() == 4) return finish(uint(row_offset) + column, sums);
  [loop] for (uint end = min(column + 4, p.columns); column < end; column++, sums = sums.yzwx) {
    finish(uint(row_offset + int(column) * p.c.inner.x), sums);
  }
  return terms(sums, sums, sums, sums);
}

void leave_total_of_tile(Tile tile, uint which, uint column, float4 total) {
  if (column < p.columns) leave_total(which * p.total_stride + tile.band * p.columns + column, total);
}
