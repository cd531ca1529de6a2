"""The results as a Markdown table, JSON and an SVG chart."""

import dataclasses
import json
import math
from html import escape
from pathlib import Path

from benchmarks.measure import CPU, OURS, OURS_WITH_COPIES, PEER, Result

PEERS = {"ncnn": "#0072b2", "ncnn Winograd": "#56b4e9", CPU: "#e69f00", PEER: "#009e73"}
TIMED = (OURS, OURS_WITH_COPIES, *PEERS)


def table(results: list[Result], peaks: dict[str, float]) -> str:
    def cells(result: Result) -> list[str]:
        seconds, speedups = result.seconds, result.speedups
        return [
            result.name,
            f"{result.rate:.1f} {result.unit}",
            f"{result.rate / peaks[result.unit]:.0%}" if result.unit in peaks else "",
            *(f"{1e3 * seconds[name]:.1f}" if name in seconds else "" for name in TIMED),
            *(f"{speedups[name]:.2f}×" if name in speedups else "" for name in PEERS),
            f"{1e3 * result.host_seconds:.2f}",
            str(result.dispatches),
            str(result.unfused_dispatches or ""),
            f"{result.bound_bytes / 1e9:.3f}",
            str(result.readbacks),
            f"{result.peak_bytes / 2**20:.0f}",
        ]

    heading = [
        "case",
        "rate",
        "of peak",
        *(f"{name}, ms" for name in TIMED),
        *(f"vs {n}" for n in PEERS),
    ]
    rows = [
        [*heading, "host, ms", "dispatches", "unfused", "GB bound", "readbacks", "most MiB so far"],
        *map(cells, results),
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows]
    notes = [f"{r.name} ran on the host: {', '.join(r.fallbacks)}" for r in results if r.fallbacks]
    method = (
        "Best times. Ratios above 1 favour the plugin; against ncnn, both sides include copies."
    )
    measured = " and ".join(f"{rate:.1f} {unit}" for unit, rate in peaks.items())
    return "\n".join([*lines, "", method, f"The device's measured peaks: {measured}.", *notes])


def chart(results: list[Result], adapter: str) -> str:
    """A dot for each ratio, on a logarithmic axis."""
    left, top, row_height, octave, octaves = 330, 70, 20, 45, 5
    bottom = top + row_height * len(results)

    def position(ratio: float) -> float:
        return left + octave * (octaves + max(-octaves, min(octaves, math.log2(ratio))))

    def text(x: float, y: float, content: str, anchor: str = "start", colour: str = "#222") -> str:
        where = f'x="{x}" y="{y}" text-anchor="{anchor}"'
        return f'<text {where} fill="{colour}">{escape(content)}</text>'

    parts = [text(10, 20, f"The plugin's speed on {adapter}, relative to:")]
    for index, (name, colour) in enumerate(PEERS.items()):
        parts.append(text(10 + 120 * index, 40, f"● {name}", colour=colour))
    for power in range(-octaves, octaves + 1):
        x, stroke = position(2.0**power), "#ddd" if power else "#222"
        parts.append(f'<path d="M{x} {top - 10}V{bottom}" stroke="{stroke}"/>')
        label = f"{2**power}×" if power >= 0 else f"1/{2**-power}"
        parts.append(text(x, bottom + 15, label, "middle"))
    for index, result in enumerate(results):
        y = top + row_height * index
        parts.append(text(left - 15, y + 4, result.name, "end"))
        for name, ratio in result.speedups.items():
            parts.append(
                f'<circle cx="{position(ratio):.1f}" cy="{y}" r="5" fill="{PEERS[name]}"/>'
            )
    size = f'width="{left + 2 * octaves * octave + 30}" height="{bottom + 30}"'
    style = 'style="background:white;font:12px sans-serif"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>', *parts, "</svg>"])


def write(folder: Path, results: list[Result], adapter: str, peaks: dict[str, float]) -> None:
    entries = [{**dataclasses.asdict(result), "speedups": result.speedups} for result in results]
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in {
        "results.md": table(results, peaks),
        "results.json": json.dumps(
            {"adapter": adapter, "peaks": peaks, "results": entries}, indent=2
        ),
        "results.svg": chart(results, adapter),
    }.items():
        (folder / name).write_text(content + "\n", encoding="utf-8")
