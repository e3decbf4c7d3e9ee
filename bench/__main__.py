"""Measure extbuild beside its peers, and write the results as Markdown.

Exit status: 0 if every target that was measured is met, 1 if one is missed, 2 on an error.
"""

import argparse
import importlib
import pkgutil
import sys
from types import ModuleType

from bench import page, suites
from bench.harness import Bench, BenchError, Report, machine
from bench.harness.context import common_versions
from bench.harness.report import TARGET_COLUMNS, markdown_table


def discover() -> dict[str, ModuleType]:
    return {
        found.name: importlib.import_module(f"{suites.__name__}.{found.name}")
        for found in pkgutil.iter_modules(suites.__path__)
    }


def title(suite: ModuleType) -> str:
    return (suite.__doc__ or suite.__name__).splitlines()[0].rstrip(".")


def method(suite: ModuleType) -> list[str]:
    """The paragraphs of the docstring between the title and the list of cases."""
    paragraphs = (suite.__doc__ or "").split("\n\n")[1:]
    return [" ".join(paragraph.split()) for paragraph in paragraphs if not paragraph.startswith("Cases:")]


def parse_arguments(known: dict[str, ModuleType]) -> argparse.Namespace:
    listing = "\n".join(f"  {name:20}  {title(suite)}" for name, suite in known.items())
    parser = argparse.ArgumentParser(
        prog="python -m bench",
        description=__doc__,
        epilog=f"benchmarks:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="benchmarks to run (default: all)")
    add("--python", default="3.13", metavar="X", help="version or path (default: %(default)s)")
    add("--without", action="append", default=[], metavar="TEXT", help="drop contenders so named")
    add("--case", action="append", default=[], metavar="GLOB", help="time only these cases")
    add("--rounds", type=int, metavar="N", help="runs of each contender (default: by case)")
    add("--record", action="store_true", help="put the results into docs/benchmarks.md")
    phase = parser.add_mutually_exclusive_group().add_argument
    phase("--prepare", action="store_true", help="install and compile, and time nothing")
    phase("--prepared", action="store_true", help="time what an earlier --prepare left")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in known]:
        parser.error(f"no benchmark is named {unknown[0]}; there are: {', '.join(known)}")
    if arguments.rounds is not None and arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if arguments.record and (arguments.without or arguments.case):
        parser.error("--record takes whole benchmarks only: leave out --without and --case")
    return arguments


def main() -> int:
    known = discover()
    arguments = parse_arguments(known)
    benches = [
        Bench(name, Report(), arguments.python, arguments.without, arguments.case, arguments.rounds)
        for name in arguments.names or known
    ]
    if not arguments.prepared:
        for bench in benches:
            print(f"preparing {bench.name}", file=sys.stderr)
            known[bench.name].prepare(bench)
    if arguments.prepare:
        return 0
    for bench in benches:
        suite, report = known[bench.name], bench.report
        print(f"## {title(suite)}\n")
        suite.measure(bench)
        setup = machine.describe() | common_versions(arguments.python) | dict(sorted(report.versions.items()))
        print(
            markdown_table(TARGET_COLUMNS, report.targets),
            markdown_table(["Part", "Version"], setup.items()),
            "",
            sep="\n\n",
        )
        if arguments.record:
            page.record(
                bench.name,
                page.Result(title(suite), method(suite), report.blocks, report.targets, report.charts, setup),
            )
    return 1 if any(bench.report.missed for bench in benches) else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (BenchError, FileNotFoundError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
