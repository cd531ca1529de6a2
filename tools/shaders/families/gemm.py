"""GEMM tiles, among which plugin/primitives/products/gemm_plan.cc chooses."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from tools.op_table.rows import DOUBLE, FLOATS, SINGLE
from tools.shaders.variant import MatrixShape, Needs, Variant, variant, wide

VENDORS = ("amd", "intel", "nvidia", "other")  # In the order of hal::Vendor.


@dataclass(frozen=True)
class Tile:
    kind: str
    """Its GemmTile::Kind."""
    height: int
    width: int
    constants: Mapping[str, int]
    """The rest of what the shader's head comment lists."""
    efficiency: float
    """A rough share of the device's float32 peak, at sizes that fill it."""
    not_on: tuple[str, ...] = ()
    """The vendors whose compilers spill its registers."""
    dtypes: tuple[str, ...] = FLOATS

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one step of the matrix units."""
        names = ("unit_rows", "unit_columns", "unit_depth")
        return tuple(self.constants[name] for name in names if name in self.constants)

    @property
    def name(self) -> str:
        unit = "x".join(map(str, self.shape))
        return "_".join(filter(None, [self.kind, unit, f"{self.height}x{self.width}"]))

    def needs(self, dtype: str) -> Needs:
        if not self.shape:
            return Needs(float64=dtype == "float64")
        rows, columns, depth = self.shape
        shape = MatrixShape(rows, columns, depth, dtype)
        return Needs(True, True, self.constants["subgroup_size"], shape)


def tiled(
    size: tuple[int, int],
    own: tuple[int, int],
    unrolled: int,
    efficiency: float,
    not_on: tuple[str, ...] = (),
) -> Tile:
    """`own` is the rows and columns of one thread."""
    quads = {"row_quads": own[0] // 4, "column_quads": own[1] // 4, "unrolled": unrolled}
    return Tile("tiled", *size, quads | {"paired": 0}, efficiency, not_on)


def paired(plain: Tile) -> Tile:
    """The same on two-way dot products of float16."""
    constants, efficiency = {**plain.constants, "paired": 1}, 1.9 * plain.efficiency
    return replace(
        plain, kind="paired", constants=constants, efficiency=efficiency, dtypes=("float16",)
    )


def direct(height: int, quads: int, efficiency: float, dtypes: tuple[str, ...] = FLOATS) -> Tile:
    return Tile("direct", height, 32 * quads, {"quads": quads}, efficiency, dtypes=dtypes)


def matrix(
    unit: tuple[int, int, int],
    subgroup_size: int,
    size: tuple[int, int],
    own: tuple[int, int],
    efficiency: float,
    dtypes: tuple[str, ...] = ("float16", "bfloat16"),
) -> Tile:
    """`own` is the rows and columns of one subgroup."""
    names = ("unit_rows", "unit_columns", "unit_depth", "own_rows", "own_columns", "subgroup_size")
    constants = dict(zip(names, (*unit, *own, subgroup_size)))
    return Tile("matrix", *size, constants, efficiency, dtypes=dtypes)


TILED = [
    tiled((256, 128), (16, 8), 4, 1.15, ("intel", "nvidia")),
    tiled((128, 128), (8, 8), 4, 1.0, ("intel",)),
    tiled((128, 64), (8, 8), 4, 0.92, ("intel",)),
    tiled((64, 64), (8, 4), 4, 0.7),
    tiled((32, 32), (4, 4), 4, 0.45),
]
TILES = [
    *TILED,
    *map(paired, TILED[1:]),
    # Each variant of these two takes seconds to build, and only software adapters would gain.
    direct(16, 4, 0.9, SINGLE),
    direct(32, 2, 1.0, SINGLE),
    direct(32, 1, 0.8),
    direct(8, 1, 0.5),
    Tile("double", 64, 64, {}, 1.0, dtypes=DOUBLE),
    Tile("double", 32, 32, {}, 0.8, dtypes=DOUBLE),
    # AMD from RDNA 3, and NVIDIA from Turing.
    matrix((16, 16, 16), 32, (128, 128), (64, 32), 3.0),
    matrix((16, 16, 16), 32, (128, 64), (32, 32), 2.4),
    matrix((16, 16, 16), 32, (64, 64), (32, 32), 2.0),
    # Intel's Arc A series. A subgroup has registers for the sums of four units at most.
    matrix((8, 8, 16), 8, (128, 128), (32, 8), 2.0),
    matrix((8, 8, 16), 8, (64, 64), (16, 8), 1.6),
    # Intel from Xe2.
    matrix((8, 16, 16), 16, (128, 128), (32, 16), 2.0),
    matrix((8, 16, 16), 16, (64, 64), (16, 16), 1.6),
    # lavapipe, which only imitates them.
    matrix((8, 8, 8), 8, (64, 64), (32, 16), 0.1, ("float16",)),
    matrix((8, 8, 8), 8, (32, 32), (16, 16), 0.08, ("float16",)),
]


def tile_rows() -> Iterator[str]:
    """Each tile as a GemmTile of plugin/primitives/products/gemm_plan.h."""
    for tile in TILES:
        suits = ", ".join(f"{vendor not in tile.not_on:d}" for vendor in VENDORS)
        yield (
            f'{{"{tile.name}", GemmTile::Kind::k{tile.kind.capitalize()}, {tile.height}, '
            f"{tile.width}, {tile.efficiency}, {{{suits}}}}},"
        )


def shader(tile: Tile, source: str, target: str = "") -> Variant:
    plain = variant(
        ".".join(filter(None, ["gemm", tile.name, source, target])),
        f"gemm_{tile.kind.replace('paired', 'tiled')}.slang",
        In=source,
        Out=target or source,
        height=tile.height,
        width=tile.width,
        UNIT_INPUT="BFloat16" if source == "bfloat16" else "half",
        **tile.constants,
    )
    needs = replace(tile.needs(source), cannot_link=bool(target))
    return replace(plain, needs=needs, disjoint=True, may_contract=True)


def variants() -> Iterator[Variant]:
    for tile in TILES:
        for source in tile.dtypes:
            template = replace(shader(tile, source), holes=("traits", "finish"))
            if tile.kind != "double":
                holes = (*template.holes, "leave_total")
                template = replace(template, holes=holes, helpers=("terms",))
            yield template
            # Partial sums are written in the wider type.
            for target in sorted({source, wide(source)}) if not tile.shape else ():
                yield shader(tile, source, target)
