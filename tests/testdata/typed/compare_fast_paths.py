"""Call the compiled fast_paths and its source alike, on the edges of each path."""

import copy
import itertools
import runpy
import sys

import fast_paths as compiled

assert compiled.__file__.endswith(".so")
source = runpy.run_path("fast_paths.py")


class Text(str):
    pass


class Doubling(dict):
    def __setitem__(self, key, value):
        super().__setitem__(key, 2 * value)


small = [0, 1, 2, 3, -1, -2, -3, -4, 7, 255, 256, 257]
exact = small + [sign * (2**bits + step) for sign in (1, -1) for bits in (30, 31, 32, 52) for step in (-1, 0, 1)]
ints = exact + [sign * (2**bits + step) for sign in (1, -1) for bits in (53, 61, 62, 63, 64) for step in (-1, 0, 1)]
indexes = small + [2**40, -(2**40)]
lists = [[], [5], [5, 2**70, -7]]
texts = ["", "a", "ab", "abc", "ac", "b", "a\0", "é", "aé", "ā", "\x7f", "😀a", Text("ab"), Text("é")]
containers = [*lists, (5, 6), {0: 1}, Doubling(), "ab"]
anything = [*ints, True, False, 1.5, "a", None]
cases = {
    "multiply": [ints, ints],
    "divide": [exact, exact],
    "to_float": [[*ints, 10**400]],
    "root": [[0.0, -0.0, 2.0, -1.0, float("inf"), float("nan")]],
    "box": [ints],
    "item": [lists, indexes],
    "last": [lists],
    "number_at": [lists, indexes],
    "replaced": [lists, indexes],
    "character": [texts, indexes],
    "size": [texts],
    "is_word": [texts],
    "starts": [texts, texts],
    "stored": [[{}, Doubling()], ["k", []]],
    "depth": [small],
    "any_item": [containers, [*indexes, True, 2**70, "k"]],
    "any_replaced": [containers, [*indexes, True, 2**70, "k"]],
    "any_sum": [anything, anything],
    "any_order": [anything, anything],
}


def outcome(function, *args, **keywords):
    try:
        return repr(function(*copy.deepcopy(args), **keywords))
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        return type(error)


calls = [(name, args, {}) for name, domains in cases.items() for args in itertools.product(*domains)]
calls += [("arguments", (7, 8, 9)[:count], keywords) for count in range(4) for keywords in ({}, {"c": 1}, {"a": 1})]
calls += [("box", (), {}), ("box", (1, 2), {}), ("box", (), {"a": 1})]
# Tables and parsers are filled by the first call, so the second takes another path.
for name, args, keywords in calls * 2:
    got, wanted = outcome(getattr(compiled, name), *args, **keywords), outcome(source[name], *args, **keywords)
    assert got == wanted, (name, args, keywords, got, wanted)

held = object()
before = [sys.getrefcount(each) for each in (held, 255, "c")]
for _ in range(1000):
    compiled.item([held], 0), compiled.replaced([held], 0), compiled.box(256), compiled.character("abc", 2)
    compiled.any_item([held], 0), compiled.any_replaced([held], 0), compiled.any_sum(254, 1)
assert [sys.getrefcount(each) for each in (held, 255, "c")] == before
