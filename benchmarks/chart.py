"""Draws the algorithms' time over their peers' as an SVG."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from html import escape

from report import ALGORITHMS, Results, format_ratio

LEFT, RIGHT, TOP, BAR, GAP = 270, 640, 84, 13, 7
LARGE, SMALL, GREY = "#2a6fdb", "#a5c3f2", "#59636e"


@dataclass(frozen=True)
class Bar:
    ratio: float
    peer: str
    size: str
    colour: str


def group_bars(runs: list[Results]) -> dict[str, list[Bar]]:
    """Returns, for each algorithm that has a peer, a bar for the large size and one for 2^20 elements."""
    measurements = {name: measured for run in runs for name, measured in run.rows.items()}
    groups: dict[str, list[Bar]] = {}
    for algorithm in ALGORITHMS:
        for row, colour in zip(algorithm.make_rows(), (LARGE, SMALL), strict=False):
            if (measured := measurements.get(row.name)) and (peer := row.get_peer(measured)):
                groups.setdefault(algorithm.title, []).append(
                    Bar(measured.get_relative_cost(peer), peer, measured.size, colour)
                )
    return groups


def render_chart(runs: list[Results]) -> str:
    groups = group_bars(runs)
    bars = [bar for group in groups.values() for bar in group]
    default_peer = Counter(bar.peer for bar in bars).most_common(1)[0][0] if bars else "a peer"
    devices = ", ".join(dict.fromkeys(run.machine["device"] for run in runs if group_bars([run])))
    step = 0.25 * math.ceil(max([1.0] + [bar.ratio for bar in bars]) / 2)
    ticks = math.ceil(max([1.0] + [bar.ratio for bar in bars]) / step)
    bottom = TOP + BAR * len(bars) + GAP * len(groups)

    def get_x(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * ratio / (ticks * step)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="800" height="{bottom + 36}" role="img" '
        'font-family="sans-serif" font-size="13" fill="#1f2328">',
        '<rect width="100%" height="100%" fill="#ffffff"/>',
        f'<text x="16" y="28" font-size="16" font-weight="bold">The algorithms\' time, where {default_peer} takes 1</text>',
        f'<text x="16" y="48" fill="{GREY}">{escape(devices)}. Shorter is faster. On the right are the ratio and the size.</text>',
        f'<text x="{get_x(1):.1f}" y="{TOP - 12}" text-anchor="middle">{default_peer}</text>',
    ]
    for tick in (step * index for index in range(ticks + 1)):
        parts.append(f'<path d="M{get_x(tick):.1f} {TOP - 6}V{bottom}" stroke="#e1e4e8"/>')
        parts.append(
            f'<text x="{get_x(tick):.1f}" y="{bottom + 18}" text-anchor="middle" fill="{GREY}">{tick:g}</text>'
        )
    y = TOP
    for title, group in groups.items():
        parts.append(
            f'<text x="{LEFT - 12}" y="{y + BAR * len(group) // 2 + 4}" text-anchor="end">{escape(title)}</text>'
        )
        for bar in group:
            note = bar.size if bar.peer == default_peer else f"{bar.size}, {bar.peer}"
            parts.append(
                f'<rect x="{LEFT}" y="{y}" width="{get_x(bar.ratio) - LEFT:.1f}" height="{BAR - 1}" fill="{bar.colour}"/>'
            )
            parts.append(f'<text x="{RIGHT + 8}" y="{y + BAR - 3}" font-size="11">{format_ratio(bar.ratio)}</text>')
            parts.append(f'<text x="{RIGHT + 48}" y="{y + BAR - 3}" font-size="11" fill="{GREY}">{escape(note)}</text>')
            y += BAR
        y += GAP
    parts.append(f'<path d="M{get_x(1):.1f} {TOP - 6}V{bottom}" stroke="#1f2328"/>')
    return "\n".join(parts) + "\n</svg>\n"
