"""What every benchmark shares: tools, timing and the report."""

from bench.harness.context import EXTBUILD, FIXTURES, ROOT, Bench, Venv, fresh_copy, remove
from bench.harness.process import BenchError, Usage, own_peak_bytes, run
from bench.harness.report import Report, format_bytes
from bench.harness.timing import Samples, Timing, interleave, race, slowdown, speedup

__all__ = [
    "EXTBUILD",
    "FIXTURES",
    "ROOT",
    "Bench",
    "BenchError",
    "Report",
    "Samples",
    "Timing",
    "Usage",
    "Venv",
    "format_bytes",
    "fresh_copy",
    "interleave",
    "own_peak_bytes",
    "race",
    "remove",
    "run",
    "slowdown",
    "speedup",
]
