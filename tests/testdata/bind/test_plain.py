import array
import copy
import ctypes
import errno
import gc
import inspect
import pickle
import weakref

import plain
from support import Case, needs_numpy


class Index:
    def __index__(self):
        return 5


def doubles(*values):
    return array.array("d", values)


def matrix(rows, *values):
    return memoryview(doubles(*values)).cast("B").cast("d", (rows, len(values) // rows))


class Calls(Case):
    def test_keywords(self):
        self.assertEqual([plain.add(1, 2), plain.add(1, b=2), plain.add(b=2, a=1), plain.add(a=1, b=2)], [3] * 4)
        self.assertEqual(plain.unnamed(**{"".join(["arg", "2"]): 1}, arg1=2), 21)
        self.assertEqual(plain.lambda_(in_=1, from_=5), 4)

    def test_wrong_calls(self):
        for args, keywords, message in [
            ((1,), {}, "add() missing required argument 'b'"),
            ((), {}, "add() missing required argument 'a'"),
            ((1, 2, 3), {}, "add() takes 2 arguments (3 given)"),
            ((1, 2), {"c": 3}, "unexpected keyword argument 'c'"),
            ((1,), {"a": 3}, "multiple values for argument 'a'"),
            ((1, "2"), {}, "add() argument 'b': expected int, got str"),
            ((1.0, 2), {}, "argument 'a': expected int, got float"),
        ]:
            with self.fails(TypeError, message):
                plain.add(*args, **keywords)

    def test_signature_and_doc(self):
        self.assertEqual(str(inspect.signature(plain.add)), "(a, b)")
        self.assertEqual(plain.add.__doc__, 'Add two numbers: "quoted", back\\slash, ??/ and 100%.')

    def test_names(self):
        self.assertEqual((plain.renamed(), plain.y1(1)), (2, 2.0))
        self.assertEqual((plain.delete(new=1), repr(plain.version())), (1, "version_(major=1)"))
        for name in ["declared_only", "variadic", "unclear", "ambiguous", "release_text", "TWICE", "EXPORT"]:
            self.assertFalse(hasattr(plain, name), name)

    def test_fixed(self):
        self.assertEqual(plain.times(2), 88)

    def test_failures(self):
        self.assertEqual(plain.divide(7, 2), (3, 1))
        with self.fails(ZeroDivisionError, "divide() failed with -7"):
            plain.divide(1, 0)
        self.assertEqual(plain.fail_with(0), 0)
        with self.fails(FileNotFoundError):
            plain.fail_with(errno.ENOENT)


class Numbers(Case):
    def test_every_width(self):
        for name in ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "i128"]:
            echo, bits = getattr(plain, name), int(name[1:])
            low, high = (0, 2**bits - 1) if name[0] == "u" else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
            self.assertEqual([echo(low), echo(high), echo(Index()), echo(True)], [low, high, 5, 1])
            for outside in [low - 1, high + 1, 10**5000, -(10**5000)]:
                with self.fails(OverflowError, "'x'", str(high) if bits < 128 else "128"):
                    echo(outside)

    def test_floats(self):
        self.assertEqual(
            [plain.f64(1), plain.f64(Index()), plain.f32(0.5), plain.f32(float("inf"))], [1, 5, 0.5, float("inf")]
        )
        self.assertEqual(plain.twice(1 + 2j), 2 + 4j)
        with self.fails(OverflowError, "'x'"):
            plain.f32(1e39)
        for wrong in ["1", None, 1j]:
            with self.fails(TypeError, "expected float"):
                plain.f64(wrong)

    def test_bool_and_char(self):
        self.assertEqual((plain.negate(False), plain.next_char("a")), (True, "b"))
        with self.fails(TypeError, "expected bool, got str"):
            plain.negate("no")
        with self.fails(ValueError, "'c'"):
            plain.next_char("é")

    @needs_numpy
    def test_numpy_scalars(self):
        import numpy

        self.assertEqual(
            [plain.u8(numpy.uint64(200)), plain.f64(numpy.float32(0.5)), plain.negate(numpy.True_)], [200, 0.5, False]
        )
        with self.fails(TypeError):
            plain.f64(numpy.complex64(1j))

    def test_constants(self):
        self.assertEqual((plain.ANSWER, plain.RATIO, plain.GREETING, plain.BIG), (42, 0.5, "hello, world", 2**64 - 1))
        self.assertEqual((plain.MAGIC, plain.LIMIT, plain.golden), (b"\x89PNG", 10, 1.618))

    def test_enum(self):
        self.assertIs(plain.mix(plain.RED, plain.colour.RED), plain.RED)
        self.assertEqual((plain.mix(plain.GREEN, plain.None_), plain.mix(1, 2)), (6, 3))

    def test_variable_named_like_a_local(self):
        plain.value = 5
        self.assertEqual(plain.value, 5)

    def test_variable(self):
        plain.verbosity = 3
        self.assertEqual((plain.get_verbosity(), plain.verbosity), (3, 3))
        with self.fails(TypeError, "verbosity: expected int"):
            plain.verbosity = "x"
        with self.fails(AttributeError):
            del plain.verbosity


class Text(Case):
    def test_in(self):
        self.assertEqual((plain.measure("é"), plain.measure(b"abc"), plain.longest(["a", b"abc"])), (2, 3, 3))
        with self.fails(ValueError, "'text'", "NUL"):
            plain.measure("pass\0word")
        with self.fails(TypeError, "'text'", "got None"):
            plain.measure(None)
        with self.fails(UnicodeEncodeError):
            plain.measure("\ud800")

    def test_out(self):
        self.assertEqual((plain.or_null(None), plain.or_null("я"), plain.raw_text()), (None, "я", b"\xff"))
        with self.fails(UnicodeDecodeError):
            plain.not_utf8()

    def test_owned(self):
        self.assertEqual(plain.repeat("ab", 2), "abab")
        with self.fails(UnicodeDecodeError):
            plain.repeat(b"\xff", 1)
        self.assertEqual(plain.live_texts(), 0)


class Buffers(Case):
    def test_read(self):
        self.assertEqual((plain.total(doubles(1, 2)), plain.total(doubles())), (3, 0))
        self.assertEqual(plain.total(memoryview(doubles(4)).toreadonly()), 4)
        self.assertEqual([plain.total64(array.array(code, [1, 2])) for code in "lq"], [3, 3])
        self.assertEqual((plain.checksum(b"\1\2"), plain.checksum(array.array("i", [257]))), (3, 2))
        self.assertEqual((plain.count_char("a\0a", "a"), plain.count_char(bytearray(b"aa"), "a")), (2, 2))

    def test_write(self):
        values, target = doubles(1, 2), bytearray(2)
        plain.scale(values, 2)
        plain.copy_bytes(target, b"abc")
        self.assertEqual((values, target), (doubles(2, 4), b"ab"))
        values.append(1)  # the export has ended
        with self.fails(TypeError, "'dst'", "writable"):
            plain.copy_bytes(b"xx", b"ab")

    def test_unfit(self):
        for wrong, kind, words in [
            ([1.0], TypeError, "a buffer of float64, got list"),
            (array.array("f", [1]), TypeError, "format 'f'"),
            (array.array("q", [1]), TypeError, "format 'q'"),
            ((ctypes.c_double.__ctype_be__ * 1)(), TypeError, "byte order"),
            (memoryview(doubles(1, 2, 3))[::2], ValueError, "contiguous"),
            (memoryview(bytearray(17))[1:].cast("d"), ValueError, "aligned"),
        ]:
            with self.fails(kind, "total() argument 'values'", words):
                plain.total(wrong)

    def test_counts(self):
        self.assertEqual((plain.norm3(doubles(1, 2, 2)), plain.dot(doubles(1, 2), doubles(3, 4))), (9, 11))
        with self.fails(ValueError, "'v'", "expected 3 elements, got 2"):
            plain.norm3(doubles(1, 2))
        with self.fails(ValueError, "'b'", "expected 2 elements, got 1"):
            plain.dot(doubles(1, 2), doubles(3))
        with self.fails(OverflowError, "'data'"):
            plain.checksum(bytes(256))
        with self.fails(ValueError, "at least 4"):
            plain.four(bytearray(3))

    def test_shapes(self):
        self.assertEqual(plain.transpose(matrix(2, 1, 2, 3, 4, 5, 6)).tolist(), [[1, 4], [2, 5], [3, 6]])
        with self.fails(ValueError, "expected 2 dimensions, got 1"):
            plain.transpose(doubles(1, 2))
        self.assertEqual(plain.corner(matrix(2, 1, 2, 3, 4), matrix(1, 5, 6, 7)), 11)
        with self.fails(ValueError, "'m'"):
            plain.corner(matrix(1, 1, 2), matrix(1, 5, 6, 7))
        with self.fails(ValueError, "'wide'"):
            plain.corner(matrix(1, 1), matrix(1, 5, 6))

    def test_pairing_turned_off(self):
        self.assertEqual(plain.first_times("a", 2), 194)

    def test_outputs(self):
        self.assertEqual((plain.hex(b"\1\xff"), plain.hex(b""), plain.fill(5, 3)), (b"01ff", b"", "xxx"))
        self.assertEqual(plain.squares(3).tolist(), [0, 1, 4])
        with self.fails(RuntimeError, "impossible length 6"):
            plain.fill(5, 6)
        with self.fails(ValueError):
            plain.fill(-1, 0)

    @needs_numpy
    def test_numpy(self):
        import numpy

        grid = numpy.arange(6.0).reshape(2, 3)
        turned = plain.transpose(grid)
        seen = numpy.asarray(turned)
        self.assertTrue((seen == grid.T).all())
        seen[0, 0] = 9
        self.assertEqual(turned[0, 0], 9)
        with self.fails(ValueError, "contiguous"):
            plain.total(grid.T)
        with self.fails(TypeError):
            plain.checksum(numpy.array([None]))


class Structs(Case):
    def test_plain(self):
        p = plain.point(y=2)
        plain.shift(p, 1)
        self.assertEqual(repr(plain.midpoint(p, plain.point(3, 4))), "point(x=2.0, y=3.0)")
        twin = copy.copy(p)
        p.x = 7
        self.assertEqual((twin.x, pickle.loads(pickle.dumps(p)).x), (1, 7))
        with self.fails(AttributeError):
            del p.x
        with self.fails(TypeError, "'b'", "expected point, got None"):
            plain.midpoint(p, None)

    def test_members(self):
        s = plain.shape(name="box", grid=[[1, 2], [3, 4]], level=7, tint=plain.RED)
        corner, grid = s.corner, s.grid
        corner.x, grid[1, 0] = 5, 9
        text = "shape(corner=point(x=5.0, y=0.0), name='box', grid=[[1, 2], [9, 4]], level=7, tint=<colour.RED: 1>)"
        self.assertEqual([repr(s), repr(pickle.loads(pickle.dumps(s)))], [text, text])
        for name, value, kind in [
            ("name", "12345678", ValueError),
            ("level", 8, OverflowError),
            ("grid", [[1, 2]], ValueError),
        ]:
            with self.fails(kind, "shape." + name):
                setattr(s, name, value)
        self.assertEqual(repr(s), text)
        del s
        self.assertEqual((corner.x, grid[1, 0]), (5, 9))

    def test_pointers_keep_their_targets(self):
        m = plain.marker("".join(["a", "b"]), plain.point(1, 2))
        twin = copy.copy(m)
        del m
        self.assertEqual((twin.label, twin.at.y), ("ab", 2))

    def test_arrays(self):
        points = [plain.point(1, 2), plain.point(3, 4)]
        plain.flip_all(points)
        self.assertEqual(plain.sum_x(points), 6)


class Handles(Case):
    def tearDown(self):
        gc.collect()
        self.assertEqual(plain.live_counters(), 0)

    def test_released_once(self):
        with plain.counter_new(3) as c:
            self.assertEqual((plain.counter_next(c), plain.live_counters()), (3, 1))
        with self.fails(ValueError, "'c'", "closed"):
            plain.counter_next(c)
        c = plain.counter_open(5)
        self.assertEqual(plain.counter_finish(c), 5)
        with self.fails(ValueError, "closed"):
            plain.counter_free(c)
        with self.fails(RuntimeError):
            plain.counter_open(-1)

    def test_typed(self):
        with self.fails(TypeError, "expected counter, got point"):
            plain.counter_next(plain.point())
        with self.fails(TypeError):
            plain.counter()
        with self.fails(TypeError):
            copy.copy(plain.counter_new(0))

    def test_not_closed_while_in_use(self):
        c = plain.counter_new(0)
        plain.counter_watch(c, lambda _: plain.counter_free(c))
        with self.fails(ValueError, "in use"):
            plain.counter_next(c)

    def test_kept_callback(self):
        seen, c = [], plain.counter_new(4)

        def watcher(value):
            seen.append(value)

        plain.counter_watch(c, watcher)
        alive = weakref.ref(watcher)
        del watcher
        plain.counter_next(c)
        plain.counter_free(c)
        self.assertEqual((seen, alive()), ([4], None))

    def test_callback_that_was_not_kept(self):
        c = plain.counter_new(0)
        plain.counter_watch_briefly(c, print)
        with self.fails(RuntimeError, "keeps"):
            plain.counter_next(c)


class Callbacks(Case):
    def test_values(self):
        seen = []
        plain.emit(seen.append)
        self.assertEqual(
            (plain.fold(4, lambda total, i: total + i), seen, plain.on_thread(lambda: 2)), (6, [b"a\0b"], 4)
        )

    def test_first_exception_ends_them(self):
        for run in [lambda f: plain.fold(5, f), plain.on_thread]:
            calls = []

            def interrupt(*_, calls=calls):
                calls.append(1)
                raise KeyboardInterrupt

            with self.fails(KeyboardInterrupt):
                run(interrupt)
            self.assertEqual(calls, [1])

    def test_wrong(self):
        with self.fails(TypeError, "the result of", "expected int, got str"):
            plain.fold(1, lambda *_: "x")
        with self.fails(TypeError, "'step'", "a callable"):
            plain.fold(1, None)
