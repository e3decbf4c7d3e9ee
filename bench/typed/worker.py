"""Time the programs in the current folder's build. Prints each one's best seconds and its result, as JSON."""

import importlib
import json
import random
import sys
import timeit
from collections.abc import Callable

Programs = dict[str, Callable[[], object]]


def _small() -> Programs:
    lib, generator = importlib.import_module("lib"), random.Random(0)
    numbers = [generator.randrange(10**6) for _ in range(500)]
    text = " ".join(f"w{generator.randrange(500)}" for _ in range(20_000))

    def calls(function: Callable[[int, int], int]) -> int:
        for _ in range(20_000):
            function(1, 2), function(1, 2), function(1, 2), function(1, 2), function(1, 2)
        return function(1, 2)

    return {
        "sum": lambda: calls(lib.sum),
        "sum, no annotations": lambda: calls(lib.plain_sum),
        "bubble_sort": lambda: lib.bubble_sort(numbers[:]),
        "bubble_sort, no annotations": lambda: lib.plain_bubble_sort(numbers[:]),
        "recursion": lambda: lib.fibonacci(27),
        "float loop": lambda: lib.mandelbrot(150),
        "strings": lambda: lib.count_words(text),
        "classes": lambda: lib.simulate(300),
    }


def _tomli() -> Programs:
    tomli = importlib.import_module("tomli")
    table = '[[item]]\nname = "item {0}" # note\nsizes = [{0}, 2.5, 0x1f]\nwhen = 2020-01-02\nmore = {{ on = true }}\n'
    text = "".join(table.format(i) for i in range(300))
    return {"tomli": lambda: tomli.loads(text)}


def main() -> None:
    sys.path.insert(0, "")
    programs = _tomli() if sys.argv[1] == "tomli" else _small()
    print(json.dumps({name: [min(timeit.repeat(run, number=1)), repr(run())] for name, run in programs.items()}))


if __name__ == "__main__":
    main()
