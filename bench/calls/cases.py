"""The calls, with their arguments and answers."""

from dataclasses import dataclass

# Runs after the module's names are bound. All of these become local variables of the timed loop.
SETUP = """
import array
v, w = Vec(3.0, 4.0), Vec(1.0, 2.0)
floats = [i + 0.5 for i in range(1000)]
counts = {letter * 2: i for i, letter in enumerate("abcdefghij")}
doubles = array.array("d", floats)
identity = lambda value: value
"""


@dataclass(frozen=True)
class Case:
    name: str
    statement: str
    answer: object
    shown_by: str = ""  # the expression that gives the answer, where the statement does not


SCALAR = [
    Case("noop()", "noop()", None),
    Case("add(1, 2)", "add(1, 2)", 3),
    Case("add(a=1, b=2)", "add(a=1, b=2)", 3),
]
ALL = [
    *SCALAR,
    Case("Vec(1., 2.)", "Vec(1., 2.)", (1.0, 2.0), "Vec(1., 2.).x, Vec(y=2., x=1.).y"),
    Case("v.norm()", "v.norm()", 5.0),
    Case("v.add(w)", "v.add(w)", (4.0, 6.0), "v.add(w).x, v.add(other=w).y"),
    Case("v.x", "v.x", 3.0),
    Case("1000 floats in", "ends(floats)", 1000.0),
    Case("string in", "length('plain and fast')", 14),
    Case("string out", "motto()", "plain and fast"),
    Case("1000 floats out", "halves(1000)", [0.5] * 1000),
    Case("100 strings out", "words(100)", ["word"] * 100),
    Case("map of 10 in", "total(counts)", 45),
    Case("map of 10 out", "letters(10)", {letter * 2: i for i, letter in enumerate("abcdefghij")}),
    Case("buffer in", "last(doubles)", 999.5),
    Case("overload, first of 3", "kind(1)", (1, 2), "kind(1), kind(1.0)"),
    Case("overload, last of 3", "kind('a')", 3),
    Case("callback", "call_with(identity, 7)", 7),
    Case("throw", "try: fail()\nexcept ValueError: pass", ValueError("failed"), "fail()"),
]
