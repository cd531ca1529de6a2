// The stage and the tile of a GEMM on the matrix units. Each subgroup keeps a block of C in float32.
// Variants: In (of 16 bits), UNIT_INPUT (Slang's name for it), height and width (of a group's
// tile), own_rows and own_columns (a subgroup's), subgroup_size, and unit_rows, unit_columns and
// unit_depth (of one multiply-add).

static const int step = 32;
// Where memory runs across the depth, this many neighbouring threads still go along it. Fewer would
// write to the same memory banks, and more would read too little of each cache line.
static const int depth_run = 8;
static const int across = width / own_columns, subgroups = across * (height / own_rows);
static const int threads = subgroups * subgroup_size;
// Intel's narrow subgroups spread a matrix over many registers, of which they have few.
static const bool short_of_registers = subgroup_size < 32;
static const int unrolled = short_of_registers ? unit_depth : step;
// Threads that stage side by side take rows four apart, which lie in other memory banks.
uint first_row_of(uint pair) { return pair / 4 * 8 + pair % 2 * 4 + (pair & 2); }

#include "gemm_loader.slang"
#include "gemm_writer.slang"

using namespace linalg;

typealias Left = CoopMat<UNIT_INPUT, MemoryScope.Subgroup, unit_rows, unit_depth, CoopMatMatrixUse.MatrixA>;
typealias Right =
    CoopMat<UNIT_INPUT, MemoryScope.Subgroup, unit_depth, unit_columns, CoopMatMatrixUse.MatrixB>;
typealias Unit =
    CoopMat<float, MemoryScope.Subgroup, unit_rows, unit_columns, CoopMatMatrixUse.MatrixAccumulator>;

// In quads of words. Both slabs run along the depth, as every card's matrix loads like best, and the
// results leave through the same memory. The padding spreads rows over the banks.
static const int pitch = step / 8 + 1, band_pitch = own_columns / 4 + 1;
static const int slab_quads = (height + width) * pitch, band_quads = unit_rows * band_pitch;
groupshared uint4 slabs[slab_quads > subgroups * band_quads ? slab_quads : subgroups * band_quads];

[ForceInline] void stage_block(bool is_b, Block block, bool along_depth, uint4 first, uint4 second) {
  uint at = ((is_b ? height : 0) + block.outer) * pitch + block.depth / 8;
  if (along_depth) {
    uint word = block.depth / 4 % 2 * 2;
    slabs[at][word] = first.x;
    slabs[at][word + 1] = first.y;
    slabs[at + pitch][word] = second.x;
    slabs[at + pitch][word + 1] = second.y;
    return;
  }
  uint2 even = first.xy & 0xffff | second.xy << 16, odd = first.xy >> 16 | second.xy & 0xffff0000;
  uint4 pairs = uint4(even.x, odd.x, even.y, odd.y);
  [ForceUnroll] for (int i = 0; i < 4; i++) slabs[at + i * pitch][block.depth / 2 % 4] = pairs[i];
}

static const int units_down = own_rows / unit_rows, units_across = own_columns / unit_columns;

#define EACH_ROW [ForceUnroll] for (int i = 0; i < units_down; i++)
#define EACH_COLUMN [ForceUnroll] for (int j = 0; j < units_across; j++)

// Not a struct: Intel's compiler in Mesa crashes on one that holds a matrix.
typealias Sums = Array<Array<Unit, units_across>, units_down>;

// A subgroup's block, within the group's tile.
struct Place {
  uint subgroup, row, column;

  [ForceInline] __init() {
    subgroup = spirv_asm { result:$$uint = OpLoad builtin(SubgroupId:uint) };
    row = subgroup / across * own_rows;
    column = subgroup % across * own_columns;
  }
};

[ForceInline] void clear(out Sums sums) { EACH_ROW EACH_COLUMN sums[i][j] = Unit(0.0); }

[ForceInline] void add_slabs(inout Sums sums, uint local) {
  Place own = Place();
  [loop] for (int first = 0; first < step; first += unrolled) {
    [ForceUnroll] for (int k = 0; k < unrolled; k += unit_depth) {
      int quad = (first + k) / 8;
      Right rights[units_across];
      EACH_COLUMN {
        uint at = (height + own.column + j * unit_columns) * pitch + quad;
        rights[j] = Right.Load<CoopMatMatrixLayout.ColumnMajor>(slabs, at, pitch);
      }
      EACH_ROW {
        uint at = (own.row + i * unit_rows) * pitch + quad;
        Left left = Left.Load<CoopMatMatrixLayout.RowMajor>(slabs, at, pitch);
        EACH_COLUMN sums[i][j] = coopMatMulAdd<float, false>(left, rights[j], sums[i][j]);
      }
    }
  }
}

void share_quad(uint at, float4 quad) { slabs[at] = asuint(quad); }
float4 shared_quad(uint at) { return asfloat(slabs[at]); }

#include "gemm_totals.slang"

// Which thread holds which element is the driver's secret, so each band of rows is laid out in
// groupshared memory, where the writer can find its quads.
[ForceInline] void write_sums(inout Sums sums, Tile tile, uint local) {
  static const uint row_quads = own_columns / 4;
  Place own = Place();
  uint band = own.subgroup * band_quads;
  Terms terms = Terms(0);
  EACH_ROW {
    EACH_COLUMN {
      sums[i][j].Store<CoopMatMatrixLayout.RowMajor>(slabs, band + j * unit_columns / 4, band_pitch);
    }
    GroupMemoryBarrierWithGroupSync();
    [loop] for (uint quad = WaveGetLaneIndex(); quad < unit_rows * row_quads; quad += subgroup_size) {
      uint y = quad / row_quads, x = quad % row_quads * 4;
      uint row = own.row + i * unit_rows + y;
      float4 values = shared_quad(band + y * band_pitch + x / 4);
      if (tile.row + row < p.rows) {
        terms += write_quad(tile.c_row(row), tile.column + own.column + x, values);
      }
    }
    GroupMemoryBarrierWithGroupSync();
  }
  uint lane = WaveGetLaneIndex(), quad = own.column / 4 + lane % row_quads;
  uint rank = own.subgroup / across * (subgroup_size / row_quads) + lane / row_quads;
  join_totals<threads / (width / 4), width / 4>(tile, terms, rank, quad, tile.column + 4 * quad);
}

#include "gemm_staged.slang"
