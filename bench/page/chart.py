"""Panels of horizontal bars, as SVG. Each panel has a linear scale of its own, from zero."""

from collections.abc import Iterator, Sequence
from html import escape

from bench.harness import EXTBUILD
from bench.harness.report import Chart

COLUMNS = 2
MARGIN, ROW, LABEL, BAR, FIGURE = 16, 22, 200, 190, 66
PANEL = LABEL + BAR + FIGURE
OURS, THEIRS = "#0b69c7", "#a9b1bb"


def draw(charts: Sequence[Chart]) -> str:
    shapes, top = [], MARGIN
    for first in range(0, len(charts), COLUMNS):
        row = charts[first : first + COLUMNS]
        for column, chart in enumerate(row):
            shapes += [f'<g transform="translate({MARGIN + column * PANEL} {top})">', *_panel(chart), "</g>"]
        top += ROW * (2 + max(len(chart["bars"]) for chart in row))
    size = f'width="{2 * MARGIN + COLUMNS * PANEL}" height="{top}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])


def _panel(chart: Chart) -> Iterator[str]:
    yield f'<text y="12" font-size="13" font-weight="bold">{escape(chart["title"])}</text>'
    bars = sorted(chart["bars"].items(), key=lambda bar: bar[1])
    for row, (name, value) in enumerate(bars, start=1):
        y, length = row * ROW, BAR * value / bars[-1][1]
        colour = OURS if name.startswith(EXTBUILD) else THEIRS
        yield f'<text x="{LABEL - 8}" y="{y + 12}" text-anchor="end">{escape(name)}</text>'
        yield f'<rect x="{LABEL}" y="{y}" width="{length:.1f}" height="16" fill="{colour}"/>'
        yield f'<text x="{LABEL + length + 6:.1f}" y="{y + 12}">{value:.3g} {chart["unit"]}</text>'
