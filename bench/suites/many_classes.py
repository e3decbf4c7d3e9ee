"""250 classes.

Each has six private numeric fields in an order of its own, a constructor that sets them and a method that adds them,
all inline. Here too, nanobind is given no parameter names.
"""

from bench.builds.large import NAMES, ORDERS, Large, parameters

COUNT = 250


def _declaration(n: int) -> str:
    fields = parameters(ORDERS[n])
    initialisers = ", ".join(f"{name}({name})" for name in NAMES)
    return (
        f"class C{n} {{\n    {'; '.join(fields)};\npublic:\n    C{n}({', '.join(fields)}) : {initialisers} {{}}\n"
        f"    float sum() const {{ return {' + '.join(NAMES)}; }}\n}};"
    )


def _binding(n: int) -> str:
    return f'nanobind::class_<C{n}>(m, "C{n}").def(nanobind::init<{", ".join(ORDERS[n])}>()).def("sum", &C{n}::sum);'


_LARGE = Large(
    f"{COUNT} classes",
    [_declaration(n) for n in range(COUNT)],
    [_binding(n) for n in range(COUNT)],
    {f"C{n}(1, 2, 3, 4, 5, {n}).sum()": 15.0 + n for n in range(COUNT)},
)
prepare, measure = _LARGE.prepare, _LARGE.measure
