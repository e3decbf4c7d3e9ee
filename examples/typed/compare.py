"""Time the compiled functions beside their sources. Run `extbuild build` first."""

import random
import runpy
import sys
import timeit
from pathlib import Path

import annotated
import plain

DATA = random.Random(0).sample(range(1000), 200)
CALLS = {"sum": ("function(1, 2)", 20_000), "bubble_sort": ("function(DATA[:])", 2)}

for module in (annotated, plain):
    if not module.__file__.endswith(".so"):
        sys.exit(f"{module.__name__} is not compiled: run `extbuild build`")
    assert module.sum(1, 2) == 3 and module.bubble_sort(DATA[:]) == sorted(DATA)
    source = runpy.run_path(str(Path(__file__).with_name(module.__name__ + ".py")))
    for name, (call, number) in CALLS.items():
        interpreted, compiled = (
            min(timeit.repeat(call, globals={"function": function, "DATA": DATA}, number=number))
            for function in (source[name], getattr(module, name))
        )
        print(f"{module.__name__}.{name}: {interpreted / compiled:.1f}x faster")
