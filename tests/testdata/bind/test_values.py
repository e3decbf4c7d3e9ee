import array
import datetime
import enum
import errno
import inspect
import os
import pathlib
import types

import values
from support import Case, needs_numpy
from values import Mode


class Scalars(Case):
    def test_strings(self):
        self.assertEqual(
            [values.echo("a\0é"), values.echo(b"x"), values.echo(""), values.view_size("a\0b")], ["a\0é", "x", "", 3]
        )
        self.assertEqual((values.blob(), values.kName, values.following("я")), (b"\xff\0", "values", "ѐ"))
        with self.fails(UnicodeDecodeError):
            values.not_text()

    def test_paths(self):
        odd = os.fsdecode(b"/\xff/x")
        self.assertEqual(
            [values.parent(pathlib.Path("a/b")), values.parent(odd)], [pathlib.Path("a"), pathlib.Path(odd).parent]
        )
        with self.fails(ValueError, "'path'"):
            values.parent("a\0b")

    def test_durations(self):
        self.assertEqual(
            values.doubled(datetime.timedelta(days=-1, milliseconds=3)), datetime.timedelta(days=-2, milliseconds=6)
        )
        self.assertEqual(values.doubled(0.029), datetime.timedelta(milliseconds=58))
        with self.fails(OverflowError):
            values.doubled(1e300)

    def test_others(self):
        self.assertEqual((values.conjugate(1 + 2j), values.conjugate(2), values.deduced(3)), (1 - 2j, 2, 1.5))

    def test_enums(self):
        self.assertIs(values.other(Mode.Fast), Mode.Safe)
        self.assertIsInstance(values.Bold, enum.IntEnum)
        self.assertFalse(hasattr(values, "Fast"))
        for wrong in [1, values.Bold]:
            with self.fails(TypeError, "expected Mode"):
                values.other(wrong)


class Containers(Case):
    def test_round_trips(self):
        nested = {1: [("a", None), ("b", 0.5)], 2: []}
        self.assertEqual(values.nested(nested), nested)
        self.assertEqual(
            [values.floats(given) for given in [[0.5, 1.5], (0.5, 1), range(2), []]], [[0.5, 1.5], [0.5, 1], [0, 1], []]
        )
        self.assertEqual((values.bools([True, False]), values.triple((1, 2, 3))), ([True, False], [1, 2, 3]))
        self.assertEqual((values.unique(["a", "a"]), values.record((1, "a", Mode.Safe))), ({"a"}, (1, "a", Mode.Safe)))
        for mapping in [{"a": 1}, {"a": 1, "é": 2**31 - 1}, types.MappingProxyType({"a": 1})]:
            self.assertEqual(values.counts(mapping), dict(mapping))

    def test_errors_show_the_place(self):
        with self.fails(
            TypeError, "nested() argument 'items': the value for 1: item 0: item 1: expected float, got str"
        ):
            values.nested({1: [("a", "b")]})
        with self.fails(ValueError, "expected 3 items, got 2"):
            values.triple([1, 2])
        with self.fails(TypeError, "expected a sequence, got str"):
            values.unique("abc")

    def test_variant(self):
        for index, value in [(0, None), (2, True), (3, 200), (4, "a"), (5, [1])]:
            self.assertEqual(values.choice(value), (index, value))
        with self.fails(TypeError, "'value'", "got float"):
            values.choice(0.5)

    def test_views_outlive_their_generator(self):
        class Churn:
            def __index__(self):
                return len([str(i) * 50 for i in range(100)])

        self.assertEqual(values.joined((str(i) * 50 for i in range(3)), Churn()), "0" * 50 + "1" * 50 + "2" * 50)

    def test_list_that_shrinks(self):
        class Shrink:
            def __float__(self):
                items.clear()
                return 1.0

        items = [0.5, Shrink(), 2.5]
        self.assertEqual(values.floats(items), [0.5, 1, 2.5])

    def test_written_back(self):
        items, seen = [5], {1: 1}
        values.append(items, seen)
        self.assertEqual((items, seen), ([5, 1], {1: 2}))
        with self.fails(TypeError, "a list, which the call may change"):
            values.append((5,), seen)
        self.assertFalse(hasattr(values, "bump"))
        self.assertEqual(values.describe(123), (True, "123", 3))
        self.assertEqual(values.grow(1, "a"), (2, "a!"))

    def test_a_vector_does_not_move_under_a_loan(self):
        samples = values.Samples()
        samples.push(2)
        view = samples.view()
        samples.scale(3)
        with self.fails(ValueError, "while an array"):
            samples.push(1)
        self.assertEqual(view.tolist(), [6])
        del view
        first = samples.add_child()
        samples.add_child()
        with self.fails(ValueError, "no longer valid"):
            first.view()

    def test_arrays(self):
        items = array.array("d", [1, 2])
        values.negate(items)
        self.assertEqual((items.tolist(), values.ramp(3).tolist(), len(values.ramp(0))), ([-1, -2], [0, 1, 2], 0))


class Overloads(Case):
    def test_best_match(self):
        for given, kind in [
            (False, "bool"), (200, "int64"), (-1, "int64"), (2**63, "uint64"), (2**64, "double"), (0.5, "double"),
            ("a", "string"), (b"a", "string"), (Mode.Fast, "mode"), ([1], "ints"), (("a",), "strings"),
        ]:  # fmt: skip
            self.assertEqual(values.kind(given), kind, given)
        self.assertEqual(values.kind(y=1, x=2), "falling")

    @needs_numpy
    def test_numpy(self):
        import numpy

        given = [numpy.uint64(200), numpy.False_, numpy.float32(1), numpy.arange(2)]
        self.assertEqual([values.kind(value) for value in given], ["int64", "bool", "double", "ints"])

    def test_no_match(self):
        with self.fails(TypeError, "kind() has no overload that takes (NoneType)", "kind(x: int, y: int)"):
            values.kind(None)
        with self.fails(TypeError, "argument 'y'"):
            values.kind(1, "a")


class Defaults(Case):
    def test_gaps(self):
        self.assertEqual(values.defaults(1), '17"q"1200-29')
        self.assertEqual(values.defaults(1, h=4, f="f", d=0.5), '17"q"5200f24')

    def test_signature(self):
        shown = "(a, b=7, c='\"q\"', d=0.1, e=Ellipsis, f=None, g=Ellipsis, h=None)"
        self.assertEqual(str(inspect.signature(values.defaults)), shown)


class Exceptions(Case):
    def test_standard(self):
        kinds = [ValueError] * 4 + [IndexError, OverflowError, MemoryError, FileNotFoundError] + [RuntimeError] * 3
        words = ["bad \\xff text", "domain", "length", "range", "index", "overflow", "bad_alloc"]
        words += [f"[Errno {errno.ENOENT}] open", "logic", "type int", "text"]
        for how, kind in enumerate(kinds):
            with self.fails(kind, words[how]):
                values.fail(how)

    def test_bound(self):
        with self.assertRaises(values.ParseError) as caught:
            values.fail(11)
        self.assertEqual(
            (type(caught.exception), str(caught.exception), caught.exception.line), (values.DeepError, "deep", 3)
        )
        self.assertIsInstance(caught.exception, ValueError)

    def test_without_the_gil(self):
        data = bytearray(1)
        with self.fails(IndexError):
            values.fail_unlocked(data)
        data.clear()


class Namespaces(Case):
    def test_submodules(self):
        from values.inner.most import depth

        values.inner.level = 5
        self.assertEqual((depth(), values.inner.depth(), depth.__module__), (3, 5, "values.inner.most"))
