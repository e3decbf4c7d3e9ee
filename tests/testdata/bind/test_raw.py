import unittest

import raw
from support import Case


class MethodTable(Case):
    def test_conventions(self):
        self.assertEqual([raw.varargs(1, 2), raw.keywords(1, a=2), raw.noargs()], [(1, 2), ((1,), {"a": 2}), "raw"])
        self.assertEqual([raw.one(1), raw.flagged(1), raw.fast(1, 2), raw.fast_keywords(a=1)], [1, 1, 2, ("a",)])
        with self.fails(TypeError):
            raw.noargs(1)

    def test_ordinary_functions(self):
        self.assertEqual(raw.pair(second=1, first=None), (None, 1))
        self.assertFalse(hasattr(raw, "helper"))

    def test_in_a_class(self):
        thing = raw.Thing()
        self.assertEqual(
            [thing.identity(), thing.of_class(), raw.Thing.alone(3), thing.__repr__()], [thing, raw.Thing, 3, "shown"]
        )


class Destructors(Case):
    @unittest.skipIf("abi3" in raw.__file__, "the stable ABI cannot ask who holds the GIL")
    def test_release_gil_on_a_class(self):
        raw.held_the_gil = -1
        raw.Slow()
        self.assertEqual(raw.held_the_gil, 0)
