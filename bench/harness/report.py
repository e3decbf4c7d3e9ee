"""Results as Markdown, on standard output as they come."""

from collections.abc import Iterable, Mapping, Sequence

from bench.harness.timing import Samples, Timing


def format_bytes(count: float) -> str:
    return f"{count / 1e6:.0f} MB" if count >= 1e7 else f"{count / 1e3:.0f} kB"


def format_seconds(samples: Samples) -> str:
    scale, unit = (1, "s") if samples.median >= 1 else (1000, "ms")
    digits = 2 if samples.median * scale < 100 else 0
    return f"{samples.median * scale:.{digits}f} ± {samples.spread * scale:.{digits}f} {unit}"


class Report:
    """Prints tables at once, and keeps targets and versions for the end."""

    def __init__(self) -> None:
        self.versions: dict[str, str] = {}
        self.missed = False
        self._targets: list[Sequence[str]] = []

    def heading(self, title: str, level: int = 3) -> None:
        self.text(f"{'#' * level} {title}")

    def text(self, paragraph: str) -> None:
        print(paragraph, end="\n\n", flush=True)

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        lines = [header, ["---"] * len(header), *rows]
        self.text("\n".join(f"| {' | '.join(cells)} |" for cells in lines))

    def timings(self, title: str, timings: Mapping[str, Timing]) -> None:
        """A race's table, fastest first."""
        if not timings:
            return
        ranked = sorted(timings, key=lambda name: timings[name].seconds.median)
        best = timings[ranked[0]].seconds.median
        self.heading(title)
        self.table(
            ["Contender", "Time", "Against the fastest", "Largest process", "Runs"],
            (
                [
                    name,
                    format_seconds(timings[name].seconds),
                    f"{timings[name].seconds.median / best:.2f}x",
                    format_bytes(timings[name].peak_bytes),
                    str(len(timings[name].seconds.values)),
                ]
                for name in ranked
            ),
        )

    def at_least(self, what: str, measured: float | None, bound: float, unit: str = "x") -> None:
        """Record a target. None stands for a figure whose contenders were left out."""
        met = measured is not None and measured >= bound
        self._target(what, f"at least {bound:g}{unit}", measured, unit, met=met)

    def at_most(self, what: str, measured: float | None, bound: float, unit: str = "x") -> None:
        met = measured is not None and measured <= bound
        self._target(what, f"at most {bound:g}{unit}", measured, unit, met=met)

    def _target(self, what: str, goal: str, measured: float | None, unit: str, met: bool) -> None:
        if measured is None:
            self._targets.append([what, goal, "", "not measured"])
            return
        self.missed |= not met
        figure = f"{round(measured, 2):g}{unit}"
        self._targets.append([what, goal, figure, "met" if met else "**missed**"])

    def write_targets(self) -> None:
        if self._targets:
            self.heading("Targets")
            self.table(["What", "Target", "Measured", "Result"], self._targets)
            self._targets = []

    def write_setup(self, machine: Mapping[str, str]) -> None:
        self.heading("Setup", level=2)
        self.text("Times are medians ± half the interquartile range, of runs taken in turns.")
        self.table(["Part", "Version"], [*machine.items(), *sorted(self.versions.items())])
