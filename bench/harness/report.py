"""One benchmark's results, as Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

from bench.harness.timing import Samples, Timing

TARGET_COLUMNS = ("What", "Target", "Measured", "Result")


class Chart(TypedDict):
    title: str
    unit: str
    bars: dict[str, float]


def format_bytes(count: float) -> str:
    return f"{count / 1e6:.0f} MB" if count >= 1e7 else f"{count / 1e3:.0f} kB"


def format_seconds(samples: Samples) -> str:
    scale, unit = (1, "s") if samples.median >= 1 else (1000, "ms")
    digits = 2 if samples.median * scale < 20 else 0
    spread = f" ± {samples.spread * scale:.{digits}f}" if len(samples.values) > 1 else ""
    return f"{samples.median * scale:.{digits}f}{spread} {unit}"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])


class Report:
    """Prints text and tables as they come, and keeps them with the targets, charts and versions."""

    def __init__(self) -> None:
        self.blocks: list[str] = []
        self.targets: list[list[str]] = []
        self.charts: list[Chart] = []
        self.versions: dict[str, str] = {}
        self.missed = False

    def heading(self, title: str) -> None:
        self.text(f"### {title}")

    def text(self, paragraph: str) -> None:
        self.blocks.append(paragraph)
        print(paragraph, end="\n\n", flush=True)

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        self.text(markdown_table(header, rows))

    def timings(self, title: str, timings: Mapping[str, Timing], more: Mapping[str, Mapping[str, str]] = {}) -> None:
        """A race's table, fastest first. `more` holds further columns, by heading and contender."""
        if not timings:
            return
        ranked = sorted(timings, key=lambda name: timings[name].seconds.median)
        best = timings[ranked[0]].seconds.median
        self.heading(title)
        self.table(
            ["Contender", "Time", "Against the fastest", "Largest process", *more, "Runs"],
            (
                [
                    name,
                    format_seconds(timings[name].seconds),
                    f"{timings[name].seconds.median / best:.2f}x",
                    format_bytes(timings[name].peak_bytes),
                    *(column.get(name, "") for column in more.values()),
                    str(len(timings[name].seconds.values)),
                ]
                for name in ranked
            ),
        )

    def chart(self, title: str, bars: Mapping[str, float], unit: str) -> None:
        """Add a panel to the chart of docs/benchmarks.md."""
        self.charts.append({"title": title, "unit": unit, "bars": {name: round(bars[name], 3) for name in bars}})

    def chart_timings(self, title: str, timings: Mapping[str, Timing]) -> None:
        self.chart(title, {name: timing.seconds.median for name, timing in timings.items()}, "s")

    def at_least(self, what: str, measured: float | None, bound: float, unit: str = "x") -> None:
        """Record a target. None stands for a figure whose contenders were left out."""
        met = measured is not None and measured >= bound
        self._target(what, f"at least {bound:.3g}{unit}", measured, unit, met=met)

    def at_most(self, what: str, measured: float | None, bound: float, unit: str = "x") -> None:
        met = measured is not None and measured <= bound
        self._target(what, f"at most {bound:.3g}{unit}", measured, unit, met=met)

    def _target(self, what: str, goal: str, measured: float | None, unit: str, met: bool) -> None:
        if measured is None:
            self.targets.append([what, goal, "", "not measured"])
            return
        self.missed |= not met
        figure = f"{round(measured, 2 if measured < 10 else 0):g}{unit}"
        self.targets.append([what, goal, figure, "met" if met else "**missed**"])
