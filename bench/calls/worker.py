"""Measure built modules, and print JSON.

python -m bench.calls.worker time '{"modules": {CONTENDER: FILE}, "cases": [NAME]}'
python -m bench.calls.worker instances FILE
"""

import importlib.util
import json
import os
import statistics
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from bench.calls.cases import ALL, SETUP, Case
from bench.harness import interleave

# A loop's own work overlaps that of its body, so subtracting an empty loop takes off too much.
# Repeating the statement makes that error a tenth as large.
UNROLL = 10
SLICE_SECONDS = 0.002
SLICES = 21
INSTANCES = 1_000_000
EMPTY_LOOP = "empty loop"


def load(file: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location("sample", file)
    if spec is None or spec.loader is None:
        sys.exit(f"{file} is not a module")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def setup_code(module: ModuleType) -> str:
    return "".join(f"{name} = module.{name}\n" for name in dir(module) if not name.startswith("_")) + SETUP


def check(contender: str, module: ModuleType, case: Case) -> None:
    scope = {"module": module}
    exec(setup_code(module), scope)
    try:
        got = eval(case.shown_by or case.statement, scope)
    except ValueError as error:
        got = error
    if repr(got) != repr(case.answer):
        sys.exit(f"{contender}: {case.name} gave {got!r}, not {case.answer!r}")


def time_slice(statement: str, module: ModuleType) -> Callable[[], float]:
    """A trial that gives ns a statement. Its code is its own, as CPython specialises each call site."""
    timer = timeit.Timer(f"{statement}\n" * UNROLL, setup_code(module), globals={"module": module})
    loops = 16
    while timer.timeit(loops) < SLICE_SECONDS:
        loops *= 2
    return lambda: timer.timeit(loops) / (loops * UNROLL) * 1e9


def time_case(case: Case, modules: dict[str, ModuleType]) -> dict[str, float]:
    for contender, module in modules.items():
        check(contender, module, case)
    trials = {contender: time_slice(case.statement, module) for contender, module in modules.items()}
    trials[EMPTY_LOOP] = time_slice("", next(iter(modules.values())))
    medians = {name: statistics.median(slices) for name, slices in interleave(trials, SLICES).items()}
    return {contender: medians[contender] - medians[EMPTY_LOOP] for contender in modules}


def time_calls(request: str) -> dict[str, dict[str, float]]:
    wanted = json.loads(request)
    modules = {contender: load(file) for contender, file in wanted["modules"].items()}
    return {case.name: time_case(case, modules) for case in ALL if case.name in wanted["cases"]}


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def weigh_instances(file: str) -> dict[str, int]:
    """Resident memory counts what getsizeof misses: separate allocations and tables of instances."""
    vec = load(file).Vec
    kept = [vec(1.0, 2.0)] * INSTANCES
    before = resident_bytes()
    for i in range(INSTANCES):
        kept[i] = vec(1.0, 2.0)
    return {"getsizeof": sys.getsizeof(kept[0]), "resident": round((resident_bytes() - before) / INSTANCES)}


if __name__ == "__main__":
    job, argument = sys.argv[1:]
    print(json.dumps(time_calls(argument) if job == "time" else weigh_instances(argument)))
