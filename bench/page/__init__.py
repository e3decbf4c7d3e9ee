"""Write docs/benchmarks.md and its chart.

Each benchmark's latest result is kept under `results`, so they can be run one at a time.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template

from bench.harness import ROOT
from bench.harness.report import TARGET_COLUMNS, Chart, markdown_table
from bench.page.chart import draw

# In the page's order.
BENCHMARKS = (
    *("build_class", "build_functions", "build_c", "many_functions", "many_classes", "calls"),
    *("matrix", "published", "many_sources", "wheel", "build_typed", "run_typed", "import_hook", "bundle"),
)

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Result:
    title: str
    method: list[str]
    blocks: list[str]
    targets: list[list[str]]
    charts: list[Chart]
    setup: dict[str, str]

    @property
    def link(self) -> str:
        anchor = "".join(letter for letter in self.title.lower() if letter.isalnum() or letter in " -")
        return f"[{self.title}](#{anchor.replace(' ', '-')})"


def record(name: str, result: Result) -> None:
    """Replace one benchmark's result, and write the page again."""
    _file(name).parent.mkdir(exist_ok=True)
    _file(name).write_text(json.dumps(asdict(result), indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    write()


def write() -> None:
    results = {name: Result(**json.loads(_file(name).read_bytes())) for name in BENCHMARKS if _file(name).exists()}
    text = Template((_HERE / "template.md").read_text(encoding="utf-8")).substitute(
        targets=_targets(results),
        benchmarks="\n\n".join(_section(name, result) for name, result in results.items()),
        setup=_setup(results),
    )
    (ROOT / "docs" / "benchmarks.md").write_text(text, encoding="utf-8")
    charts = [chart for result in results.values() for chart in result.charts]
    (ROOT / "docs" / "benchmarks.svg").write_text(draw(charts), encoding="utf-8")


def _file(name: str) -> Path:
    return _HERE / "results" / f"{name}.json"


def _targets(results: dict[str, Result]) -> str:
    rows = (["" if i else result.link, *row] for result in results.values() for i, row in enumerate(result.targets))
    return markdown_table(["Benchmark", *TARGET_COLUMNS], rows)


def _section(name: str, result: Result) -> str:
    return "\n\n".join(
        [f"## {result.title}", *result.method, f"From `go tool mage bench -name={name}`.", *result.blocks]
    )


def _setup(results: dict[str, Result]) -> str:
    """A part on which the benchmarks disagree shows each version, with those that ran on it."""
    parts: dict[str, dict[str, list[str]]] = {}
    for name, result in results.items():
        for part, version in result.setup.items():
            parts.setdefault(part, {}).setdefault(version, []).append(f"`{name}`")

    def cell(versions: dict[str, list[str]]) -> str:
        if len(versions) == 1:
            return next(iter(versions))
        return "; ".join(f"{version} for {', '.join(names)}" for version, names in versions.items())

    return markdown_table(["Part", "Version"], ([part, cell(versions)] for part, versions in parts.items()))
