// Combines each run of equal rows into the target, in order, with a thread for each column.
//
// So that no thread walks a long run, earlier passes reduce each aligned block of 64^level entries
// that lies within one run, and a walk steps over the largest such block.
// Variants: T, Wide and FLOATING.

#include "primitives/indexing/indexing_parameters.h"

PARAMETERS(ScatterParameters);
TENSOR(0, Int32, rows)
TENSOR(1, Int32, order)
TENSOR(2, Int32, sources)
TENSOR(3, Wide, weights)
TENSOR(4, T, updates)
TENSOR(5, Wide, blocks)
TENSOR(6, T, target)

typealias V = T.Value;

V combine(V a, V b) {
  if (p.combiner == Combiner::kAdd) return a + b;
  if (p.combiner == Combiner::kSubtract) return a - b;
  if (p.combiner == Combiner::kMultiply) return a * b;
#if FLOATING
  if (p.combiner == Combiner::kDivide) return divide(a, b);
  return p.combiner == Combiner::kMax ? maximum(a, b) : minimum(a, b);
#else
  return (a > b) == (p.combiner == Combiner::kMax) ? a : b;
#endif
}

V update_at(uint at, uint column) {
  int entry = int(at);
  if (p.reordered != 0) entry = order().load(entry);
  int source = entry;
  if (p.indirect != 0) source = sources().load(entry);
  if (source < 0) return 0;
  V value = updates().load(source * p.row_stride + int(column) * p.column_stride);
  if (p.weighted != 0) value *= weights().load(entry);
  return value;
}

uint span_of(uint level) { return 1u << kScatterBlockBits * level; }

bool starts_block(uint at, uint level, int row) {
  uint span = span_of(level);
  if ((at & (span - 1)) != 0 || at + span > p.count) return false;
  return rows().load(int(at + span - 1)) == row;
}

int block_index(uint at, uint level, uint column) {
  uint block = at >> kScatterBlockBits * level;
  for (uint below = 1; below < level; below++) block += p.count >> kScatterBlockBits * below;
  return int(block * p.width.value + column);
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint begin = thread_index(group, local, 64);
  if (begin >= p.threads) return;
  uint column = p.width.take(begin), end = p.count;
  begin *= span_of(p.level);
  int row = rows().load(int(begin));
  if (row < 0) return;
  if (p.level > 0) {
    if (!starts_block(begin, p.level, row)) return;
    end = begin + span_of(p.level);
  } else if (begin > 0) {
    if (rows().load(int(begin - 1)) == row) return;
  }

  int cell = int(uint(row) * p.width.value + column);
  V total = 0;
  if (p.replaces == 0) total = target().load(cell);
  uint at = begin;
  while (at < end) {
    if (rows().load(int(at)) != row) break;
    uint level = 0;
    while (level < p.levels && starts_block(at, level + 1, row)) level++;
    V value;
    if (level == 0) {
      value = update_at(at, column);
    } else {
      value = blocks().load(block_index(at, level, column));
    }
    total = at == begin && p.replaces != 0 ? value : combine(total, value);
    at += span_of(level);
  }

  if (p.level > 0) {
    blocks().store(block_index(begin, p.level, column), total);
    return;
  }
#if FLOATING
  V count = V(at - begin);
  if (p.average != Average::kNone) {
    total = divide(total, p.average == Average::kMean ? count : square_root(count));
  }
#endif
  target().store(cell, total);
}
