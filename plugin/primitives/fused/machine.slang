// The machine of plugin/primitives/fused/interpreter.h. Every thread of a group takes the same branches.
// The generator defines its tensors and the choices among them, its registers and its ops. The
// shader defines `p`, and a Position with `quad`, `is_inside` and `place(operand)`.
// Variants: items, which a thread takes side by side, so that they share the cost of decoding.
#pragma once

#include "machine_memory.slang"

#define EACH_LANE(f) \
  EACH_ITEM a[t] = float4(f(x[t].x, y[t].x), f(x[t].y, y[t].y), f(x[t].z, y[t].z), f(x[t].w, y[t].w));

struct Totals {
  uint folds;
  float4 values[kTotals];

  __init(uint given) {
    folds = given;
    [ForceUnroll] for (int k = 0; k < kTotals; k++) values[k] = identity(fold(k));
  }
  Fold fold(uint k) { return Fold(folds >> 8 * k & 0xff); }
  static float identity(Fold fold) {
    return fold == Fold::kMax ? -infinity() : fold == Fold::kMin ? infinity() : 0;
  }
  static float4 folded(Fold fold, float4 x, float4 y) {
    if (fold == Fold::kSum) return x + y;
    // The least is the negative of the greatest of the negatives.
    float sign = fold == Fold::kMax ? 1 : -1;
    [ForceUnroll] for (int i = 0; i < 4; i++) x[i] = sign * maximum(sign * x[i], sign * y[i]);
    return x;
  }
};

[ForceInline] void run(Position at, uint begin, uint end, inout Totals totals) {
  float4 a[items] = {}, held[items] = {}, r[kRegisters][items] = {};
  [loop] for (uint step = begin; step < end; step++) {
    EncodedInstruction instruction = p.program[step];
    uint operation = instruction.operation, source = instruction.source, flags = instruction.flags;
    uint keep = flags >> kKeepShift & 0xff, output = flags >> kStoreShift & 0xff;
    bool swap = (flags >> kSwapShift & 0xff) != 0;
    Format rounding = Format(flags >> kRoundingShift & 0xff);
    float4 b[items], x[items], y[items];
    EACH_ITEM b[t] = source == kConstantSource ? float4(instruction.constant) : a[t];
    if (source < kRegisters) {
      READ_REGISTER
    } else if (source >= kFirstInputSource) {
      load(at.place(source - kFirstInputSource), at.quad, b);
    } else if (has_totals != 0 && source < kConstantSource) {
      READ_TOTAL
    }
    EACH_ITEM {
      x[t] = swap ? b[t] : a[t];
      y[t] = swap ? a[t] : b[t];
    }
    OPERATE
    if (rounding != Format::kFloat32) {
      uint4 bits[items];
      round_to(rounding, true, a, bits);
      widen(rounding, bits, a);
    }
    if (keep < kRegisters) {
      WRITE_REGISTER
    } else if (has_totals != 0 && keep != kNowhere) {
      Fold fold = totals.fold(keep - kFirstTotal);
      float4 total;
      TAKE_TOTAL
      EACH_ITEM if (t == 0 || at.is_inside[t]) total = Totals.folded(fold, total, a[t]);
      WRITE_TOTAL
    }
    if (output != kNowhere) store(at.place(output), at.quad, a);
  }
}
