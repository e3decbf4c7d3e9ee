"""720 functions of six arguments.

One inline function for each order of six numeric types, which adds its arguments. nanobind is given no parameter names,
which spares it time and space; extbuild's functions take keywords, as always.
"""

from bench.builds.large import NAMES, ORDERS, Large, parameters

_LARGE = Large(
    "720 functions of six arguments",
    [
        f"inline float f{n}({', '.join(parameters(types))}) {{ return {' + '.join(NAMES)}; }}"
        for n, types in enumerate(ORDERS)
    ],
    [f'm.def("f{n}", &f{n});' for n in range(len(ORDERS))],
    {f"f{n}(1, 2, 3, 4, 5, {n})": 15.0 + n for n in range(len(ORDERS))},
)
prepare, measure = _LARGE.prepare, _LARGE.measure
