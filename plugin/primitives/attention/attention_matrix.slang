// Attention's products on the matrix units. Each subgroup keeps two units of a square in float32.
// Which thread holds which element is the driver's secret, so scores and results come back to their
// threads through groupshared memory.
// Variants: UNIT_INPUT, subgroup_size, unit_rows, unit_columns and unit_depth, as in gemm_matrix.slang.

static const int side = 64, blocks = 1;
#define ROW_LOOP [loop]
#define BY_SUBGROUP

#include "attention_operands.slang"

using namespace linalg;

typealias Left = CoopMat<UNIT_INPUT, MemoryScope.Subgroup, unit_rows, unit_depth, CoopMatMatrixUse.MatrixA>;
typealias Right =
    CoopMat<UNIT_INPUT, MemoryScope.Subgroup, unit_depth, unit_columns, CoopMatMatrixUse.MatrixB>;
typealias Unit =
    CoopMat<float, MemoryScope.Subgroup, unit_rows, unit_columns, CoopMatMatrixUse.MatrixAccumulator>;

static const int bands = width / side, subgroups_across = side / (2 * unit_columns);
// In quads of words: two squares of 16-bit values, or one of float32. The padding spreads rows over
// the banks.
static const int pitch = side / 8 + 1, second_slab = side * pitch, wide_pitch = side / 4 + 1;
groupshared uint4 slabs[2 * second_slab];
// Each row's correction, once for each column of a unit.
groupshared float corrections[FORWARD != 0 ? side * unit_columns : 1];

// Not a struct: Intel's compiler in Mesa crashes on one that holds a matrix.
typealias Sums = Array<Unit, 2 * bands>;

#define EACH_BAND [ForceUnroll] for (int band = 0; band < bands; band++)
#define EACH_UNIT [ForceUnroll] for (int u = 0; u < 2; u++)

// The first row and column of this subgroup's units.
[ForceInline] uint2 corner() {
  uint subgroup = spirv_asm {
    OpCapability GroupNonUniform;
    result:$$uint = OpLoad builtin(SubgroupId:uint)
  };
  return uint2(subgroup / subgroups_across * unit_rows, subgroup % subgroups_across * 2 * unit_columns);
}

float4 slab_quad(uint at) { return asfloat(slabs[at]); }
void set_slab_quad(uint at, float4 x) { slabs[at] = asuint(x); }

#include "attention_join.slang"

// Four 16-bit values of a row, from a thread's first column on.
[ForceInline] void put_halves(Place place, uint row_start, uint2 bits) {
  uint at = row_start + place.other() / 8, word = place.other() / 4 % 2 * 2;
  slabs[at][word] = bits.x;
  slabs[at][word + 1] = bits.y;
}

// A square of `rows`, from `first_column` on, with zeros past the last column.
[ForceInline] void stage(Place place, uint slab, Rows rows, uint first_column) {
  uint column = first_column + place.other();
  EACH_OWN {
    uint2 bits = rows.bits(place.own() + i, min(column, rows.depth - 4));
    if (column >= rows.depth) bits = 0;
    put_halves(place, slab + (place.own() + i) * pitch, bits);
  }
}

// Gives each thread its block of a square.
[ForceInline] Scores hand_out(Place place, Unit left, Unit right) {
  uint at = corner().x * wide_pitch + corner().y / 4;
  GroupMemoryBarrierWithGroupSync();
  left.Store<CoopMatMatrixLayout.RowMajor>(slabs, at, wide_pitch);
  right.Store<CoopMatMatrixLayout.RowMajor>(slabs, at + unit_columns / 4, wide_pitch);
  GroupMemoryBarrierWithGroupSync();
  Scores block;
  EACH_OWN block[i] = slab_quad((place.own() + i) * wide_pitch + place.other() / 4);
  return block;
}

[ForceInline] void clear(out Sums sums, Place place, uint which) {
  EACH_BAND EACH_UNIT sums[2 * band + u] = Unit(0.0);
}

[ForceInline] Scores dots(Place place, Rows own, Rows other) {
  Unit sums[2] = {Unit(0.0), Unit(0.0)};
  for (uint first = 0; first < own.depth; first += side) {
    GroupMemoryBarrierWithGroupSync();
    stage(place, 0, own, first);
    stage(place, second_slab, other, first);
    GroupMemoryBarrierWithGroupSync();
    [loop] for (uint k = 0; k < min(own.depth - first, side); k += unit_depth) {
      Left left = Left.Load<CoopMatMatrixLayout.RowMajor>(slabs, corner().x * pitch + k / 8, pitch);
      EACH_UNIT {
        uint at = second_slab + (corner().y + u * unit_columns) * pitch + k / 8;
        Right right = Right.Load<CoopMatMatrixLayout.ColumnMajor>(slabs, at, pitch);
        sums[u] = coopMatMulAdd<float, false>(left, right, sums[u]);
      }
    }
  }
  return hand_out(place, sums[0], sums[1]);
}

uint packed_pair(float2 x) {
  if (INPUT == kAsBfloat16) return to_bfloat_bits(x.x) | to_bfloat_bits(x.y) << 16;
  return NativeFloat16.encode(x.x).x | NativeFloat16.encode(x.y).x << 16;
}

[ForceInline] void accumulate(inout Sums sums, Place place, float4 correction, Scores weights,
                              Rows other) {
  GroupMemoryBarrierWithGroupSync();
  EACH_OWN {
    uint row = place.own() + i;
    put_halves(place, row * pitch, uint2(packed_pair(weights[i].xy), packed_pair(weights[i].zw)));
#if FORWARD
    uint column = place.local % across;
    if (column < unit_columns) corrections[row * unit_columns + column] = correction[i];
#endif
  }
  EACH_BAND {
    if (band != 0) GroupMemoryBarrierWithGroupSync();
    stage(place, second_slab, other, place.column + band * side);
    GroupMemoryBarrierWithGroupSync();
#if FORWARD
    Unit by = Unit.Load<CoopMatMatrixLayout.RowMajor>(corrections, corner().x * unit_columns, unit_columns);
    EACH_UNIT sums[2 * band + u] = sums[2 * band + u] * by;
#endif
    [loop] for (uint k = 0; k < side; k += unit_depth) {
      Left left = Left.Load<CoopMatMatrixLayout.RowMajor>(slabs, corner().x * pitch + k / 8, pitch);
      EACH_UNIT {
        uint at = second_slab + k * pitch + (corner().y + u * unit_columns) / 8;
        Right right = Right.Load<CoopMatMatrixLayout.RowMajor>(slabs, at, pitch);
        sums[2 * band + u] = coopMatMulAdd<float, false>(left, right, sums[2 * band + u]);
      }
    }
  }
}

[ForceInline] void write(inout Sums sums, Place place, Target result) {
  EACH_BAND {
    Scores block = hand_out(place, sums[2 * band], sums[2 * band + 1]);
    EACH_OWN result.put(place, i, band * side + place.other(), block[i]);
  }
}

#include "attention_passes.slang"
