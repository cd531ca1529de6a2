"""The kit's results as text, JSON and a chart."""

import json
import math
from html import escape
from pathlib import Path
from typing import Any

_COLOURS = {"eager": "#0072b2", "compiled": "#e69f00"}


def seconds_of(entries: dict[str, Any]) -> dict[str, float]:
    return {name: each["seconds"] for name, each in entries.items() if "seconds" in each}


def ratios(step: dict[str, Any]) -> dict[tuple[str, str], float]:
    """Our speed over the peer's, for each back end and mode."""
    ours, peer = seconds_of(step["ours"]), seconds_of(step["peer"])
    return {(backend, mode): peer[mode] / ours[backend] for backend in ours for mode in peer}


def title_of(step: dict[str, Any]) -> str:
    return f"{step['name']}, {step['precision']}"


def describe_step(step: dict[str, Any]) -> str:
    lines = [title_of(step)]
    for name, entry in [
        *step["ours"].items(),
        *(("peer, " + k, v) for k, v in step["peer"].items()),
    ]:
        lines.append(f"  {name}: " + (entry.get("problem") or f"{1e3 * entry['seconds']:.2f} ms"))
        for row in entry.get("dearest", ()):
            lines.append(
                f"  {1e3 * row['seconds']:9.3f} ms in {row['count']:4} of {row['shader'][:60]}"
            )
    return "\n".join(lines)


def table(results: dict[str, Any]) -> str:
    lines = [
        f"{'':24}{'back end':>9}{'ours, ms':>11}"
        + "".join(f"{'vs ' + mode:>13}" for mode in _COLOURS)
    ]
    for step in results["steps"]:
        found = ratios(step)
        for backend, seconds in seconds_of(step["ours"]).items():
            cells = [
                f"{found[backend, mode]:.2f}x" if (backend, mode) in found else ""
                for mode in _COLOURS
            ]
            lines.append(
                f"{title_of(step):24}{backend:>9}{1e3 * seconds:11.2f}"
                + "".join(f"{each:>13}" for each in cells)
            )
    lines.append("Median times. A ratio above 1 favours the plugin, whose float32 never uses TF32.")
    peers = [each for step in results["steps"] for each in step["peer"].values() if "torch" in each]
    for peer in peers[:1]:
        tf32 = {
            kind: "on" if peer[f"tf32_{kind}"] else "off" for kind in ("products", "convolutions")
        }
        lines.append(
            f"The peer is PyTorch {peer['torch']} on {peer['device']}. TF32, where it exists, is "
            f"{tf32['products']} for products and {tf32['convolutions']} for convolutions, LSTMs."
        )
    return "\n".join(lines)


def chart(results: dict[str, Any]) -> str:
    """A dot for each ratio, on a logarithmic axis."""
    left, top, octave, octaves = 260, 60, 45, 5
    rows = [(step, backend) for step in results["steps"] for backend in seconds_of(step["ours"])]
    bottom = top + 20 * len(rows)

    def position(ratio: float) -> float:
        return left + octave * (octaves + max(-octaves, min(octaves, math.log2(ratio))))

    def text(x: float, y: float, content: str, anchor: str = "start", colour: str = "#222") -> str:
        return (
            f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(content)}</text>'
        )

    names = " and ".join(sorted({each["name"] for each in results["adapters"]}))
    parts = [text(10, 20, f"The plugin's speed on {names}, relative to PyTorch:")]
    parts += [
        text(10 + 90 * i, 38, mode, colour=colour)
        for i, (mode, colour) in enumerate(_COLOURS.items())
    ]
    for power in range(-octaves, octaves + 1):
        x, stroke = position(2.0**power), "#ddd" if power else "#222"
        parts.append(f'<path d="M{x} {top - 10}V{bottom}" stroke="{stroke}"/>')
        parts.append(
            text(x, bottom + 15, f"{2**power}x" if power >= 0 else f"1/{2**-power}", "middle")
        )
    for index, (step, backend) in enumerate(rows):
        y = top + 20 * index
        parts.append(text(left - 15, y + 4, f"{title_of(step)}, {backend}", "end"))
        for (own, mode), ratio in ratios(step).items():
            if own == backend:
                parts.append(
                    f'<circle cx="{position(ratio):.1f}" cy="{y}" r="5" fill="{_COLOURS[mode]}"/>'
                )
    size = f'width="{left + 2 * octaves * octave + 30}" height="{bottom + 30}"'
    style = 'style="background:white;font:12px sans-serif"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>', *parts, "</svg>"])


def write(folder: Path, results: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "results.json").write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")
    (folder / "results.svg").write_text(chart(results) + "\n", encoding="utf-8")
