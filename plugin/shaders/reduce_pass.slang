// One pass of a reduction: [outer, length, inner] becomes [outer, chunks, inner].
#pragma once

struct Parameters {
  Divisor inner;
  Divisor chunks;
  uint threads;
  uint length;
  uint steps;            // Elements in a chunk.
  uint interleave_log2;  // Neighbouring chunks alternate elements, so that reads coalesce.
  uint full_length;      // Of the first pass.
  uint first;
  uint last;
  uint norm;  // 1 squares on the way in; 2 also takes the root on the way out.
  float divisor;
  uint joins_lanes;  // A quad lies along the reduced axis, not across it.
};
PARAMETERS(Parameters);

struct Chunk {
  uint outer, inner, begin, end, step;

  __init(uint thread) {
    outer = thread;
    inner = p.inner.take(outer);
    uint chunk = p.chunks.take(outer);
    step = 1u << p.interleave_log2;
    begin = (chunk & ~(step - 1)) * p.steps + (chunk & (step - 1));
    end = min(p.length, begin + p.steps * step);
  }
  int index(uint k, uint length) { return int((outer * length + k) * p.inner.value + inner); }
};
