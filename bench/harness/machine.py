"""Describe the hardware and the system."""

import os
import platform
import re
from pathlib import Path

from bench.harness.process import run

CORES = len(os.sched_getaffinity(0))


def describe() -> dict[str, str]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return {
        "Processor": f"{model[1] if model else platform.machine()}, {CORES} cores",
        "Memory": f"{memory / 2**30:.0f} GiB",
        "System": f"{platform.freedesktop_os_release()['PRETTY_NAME']}, {platform.machine()}",
        "Compiler": run(["c++", "--version"]).stdout.splitlines()[0],
    }
