"""The cases that every small module is timed in: cold, body, function and unchanged."""

import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from bench.builds.edits import add_function, edit_body
from bench.builds.project import CALLS, FUNCTIONS, PLAIN_C, Library, Project
from bench.builds.tools import OURS, Tool
from bench.harness import Bench, Timing, Usage, format_bytes, own_peak_bytes, race, run

WARM = "extbuild, warm cache"

Edit = Callable[[Project], Mapping[str, object]]


@dataclass(frozen=True)
class Cases:
    """Each case writes its table and returns its timings, which are empty if it was left out."""

    bench: Bench
    library: Library
    peers: Sequence[Tool]
    routes: Sequence[Tool] = ()  # other ways to run extbuild, timed when nothing changed

    def prepare(self) -> None:
        for project in self._kept_projects():
            project.create()
            project.build()
            project.check()

    def cold(self) -> dict[str, Timing]:
        """The peers keep no cache, so their cold builds stand beside both of extbuild's."""
        if not self.bench.wants_case("cold"):
            return {}
        projects = self._projects("cold")
        trials: dict[str, Callable[[], Usage]] = {
            project.tool.name: partial(build_cold, project) for project in projects
        }
        if self.bench.wants(WARM):
            trials[WARM] = self._build_warm
        timings = race(trials, self.bench.rounds(5))
        sizes = {project.tool.name: format_bytes(project.stripped_bytes()) for project in projects}
        self.bench.report.timings("A new project", timings, {"Stripped module": sizes})
        return timings

    def body(self) -> dict[str, Timing]:
        return self._after_edit("body", "After editing a function's body", edit_body, rounds=5)

    def function(self) -> dict[str, Timing]:
        return self._after_edit("function", "After adding a function", add_function, rounds=5)

    def unchanged(self) -> dict[str, Timing]:
        if not self.bench.wants_case("unchanged"):
            return {}
        projects = _up_to_date(self._kept_projects())
        # Tools distrust the dates of files that were only just written, and read those again.
        time.sleep(3)
        trials = {project.tool.name: partial(_build_again, project) for project in projects}
        return self._race("Nothing changed", trials, rounds=21)

    def own_megabytes(self) -> float | None:
        """extbuild's peak memory in a cold build, without the compilers'."""
        if not (self.bench.wants_case("memory") and self.bench.wants(OURS.name)):
            return None
        project = Project(self.bench, OURS, self.library, "cold")
        project.create()
        command = OURS.command(self.bench, project.path)
        return own_peak_bytes(command, project.path, OURS.env(project.venv, project.path)) / 1e6

    def processes_when_unchanged(self) -> int | None:
        """How many programs an unchanged build starts. Counting them needs strace."""
        if not (self.bench.wants_case("unchanged") and self.bench.wants(OURS.name) and shutil.which("strace")):
            return None
        project = Project(self.bench, OURS, self.library, "kept")
        log = self.bench.work / "strace.log"
        command = OURS.command(self.bench, project.path)
        run(["strace", "-f", "-e", "execve", "-o", log, *command], project.path, OURS.env(project.venv, project.path))
        return log.read_text().count(" execve(") - 1

    def _projects(self, purpose: str, *more: Tool) -> list[Project]:
        tools = [tool for tool in (OURS, *more, *self.peers) if self.bench.wants(tool.name)]
        return [Project(self.bench, tool, self.library, purpose) for tool in tools]

    def _kept_projects(self) -> list[Project]:
        return self._projects("kept", *self.routes)

    def _race(self, title: str, trials: Mapping[str, Callable[[], Usage]], rounds: int) -> dict[str, Timing]:
        timings = race(trials, self.bench.rounds(rounds))
        self.bench.report.timings(title, timings)
        return timings

    def _after_edit(self, case: str, title: str, edit: Edit, rounds: int) -> dict[str, Timing]:
        if not self.bench.wants_case(case):
            return {}
        projects = _up_to_date(self._projects("kept"))
        early = [_rebuild(project, edit) for project in projects if project.tool is OURS for _ in range(2)]
        timings = self._race(title, {each.tool.name: partial(_rebuild, each, edit) for each in projects}, rounds)
        if early:
            first, second = (f"{usage.seconds * 1000:.0f} ms" for usage in early)
            self.bench.report.text(f"Before these, extbuild's first such edit took {first}, and its second {second}.")
        return timings

    def _build_warm(self) -> Usage:
        """Build with a cache that has seen the other libraries, under other names, and never this one."""
        project = Project(self.bench, OURS, self.library, "warm")
        project.create()
        for library in (FUNCTIONS, CALLS, PLAIN_C):
            if library is not self.library:
                other = Project(self.bench, OURS, library, "other")
                other.create()
                config = other.path / "extbuild.toml"
                config.write_text(config.read_text().replace("sample", f"other_{library.folder}"))
                run(OURS.command(self.bench, other.path), other.path, OURS.env(project.venv, project.path))
        usage = project.build()
        project.check()
        return usage


def _up_to_date(projects: list[Project]) -> list[Project]:
    for project in projects:
        project.build()
    return projects


def build_cold(project: Project) -> Usage:
    project.create()
    usage = project.build()
    project.check()
    return usage


def _build_again(project: Project) -> Usage:
    """Time the second of two runs: the processor's cold caches add half to a run of 3 ms."""
    project.build()
    return project.build()


def _rebuild(project: Project, edit: Edit) -> Usage:
    answers = edit(project)
    usage = project.build()
    project.check(answers)
    return usage
