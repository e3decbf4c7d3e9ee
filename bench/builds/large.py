"""Large generated libraries, built from nothing beside nanobind."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from bench.builds.cases import Cases, build_cold
from bench.builds.project import Library, Project
from bench.builds.tools import NANOBIND, NANOBINDS, OURS
from bench.harness import EXTBUILD, Bench, format_bytes, race, slowdown, speedup

_TYPES = ("uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t", "float")
NAMES = "abcdef"
ORDERS = list(itertools.permutations(_TYPES))


def parameters(types: tuple[str, ...]) -> list[str]:
    return [f"{kind} {name}" for kind, name in zip(types, NAMES, strict=True)]


@dataclass(frozen=True)
class Large:
    subject: str
    declarations: list[str]
    bindings: list[str]  # nanobind's statements
    answers: Mapping[str, object]

    def prepare(self, bench: Bench) -> None:
        root = bench.work / "generated"
        header = ["#pragma once", "#include <stdint.h>", "int revision();", *self.declarations]
        binding = ["#include <nanobind/nanobind.h>", '#include "library.h"', "NB_MODULE(sample, m) {"]
        files = {
            "library/library.h": header,
            "library/library.cpp": ["int revision() { return 0; }"],
            "nanobind/binding.cpp": [*binding, 'm.def("revision", &revision);', *self.bindings, "}"],
        }
        for name, lines in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text("\n".join(lines) + "\n")
        for project in self._projects(bench).values():
            project.tool.install(bench)

    def measure(self, bench: Bench) -> None:
        report, projects = bench.report, self._projects(bench)
        cold = race({name: partial(build_cold, project) for name, project in projects.items()}, bench.rounds(3))
        sizes = {name: project.stripped_bytes() for name, project in projects.items()}
        report.timings("A new project", cold, {"Stripped module": {name: format_bytes(sizes[name]) for name in sizes}})
        report.chart_timings(f"Building {self.subject}", cold)
        imports = race({name: project.time_import for name, project in projects.items()}, 21)
        report.timings("Importing the module", imports)

        def share(figures: Mapping[str, int]) -> float | None:
            both_ran = EXTBUILD in figures and NANOBIND.name in figures
            return figures[EXTBUILD] / figures[NANOBIND.name] if both_ran else None

        nanobinds = [peer.name for peer in NANOBINDS]
        memory = {name: timing.peak_bytes for name, timing in cold.items()}
        report.at_least("Cold: speed against nanobind", speedup(cold, EXTBUILD, *nanobinds), 10)
        report.at_most("Size against nanobind's, with its runtime", share(sizes), 1 / 2)
        report.at_most("Largest process against nanobind's", share(memory), 1 / 3)
        report.at_most("Import: time against nanobind's", slowdown(imports, EXTBUILD, *nanobinds), 1.1)
        own = Cases(bench, self._library(bench), NANOBINDS).own_megabytes()
        report.at_most("extbuild's own peak memory", own, 100, unit=" MB")

    def _library(self, bench: Bench) -> Library:
        return Library("generated", self.answers, bench.work)

    def _projects(self, bench: Bench) -> dict[str, Project]:
        tools = [tool for tool in (OURS, *NANOBINDS) if bench.wants(tool.name)]
        return {tool.name: Project(bench, tool, self._library(bench), "cold") for tool in tools}
