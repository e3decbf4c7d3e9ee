import concurrent.futures
import sys
import sysconfig
import unittest

import callbacks
import objects
import plain
import values
from support import Case


class Interpreters(Case):
    def test_each_import_has_its_own_state(self):
        self.script(
            "import gc, sys, weakref, objects as first\n"
            "old = first.Vec(1, 2)\n"
            "del sys.modules['objects']\n"
            "import objects as second\n"
            "assert first.Vec is not second.Vec and type(-old) is first.Vec and type(second.Vec.unit()) is second.Vec\n"
            "gone = weakref.ref(first)\n"
            "del first, old\n"
            "gc.collect()\n"
            "assert gone() is None and second.Vec(y=2).dot(other=second.Vec(1, 1)) == 2\n"
        )

    @unittest.skipIf(sys.version_info < (3, 14), "isolated interpreters have no public module before 3.14")
    def test_isolated_interpreter(self):
        self.script(
            "import callbacks, objects\n"
            "from concurrent import interpreters\n"
            "work = 'import objects, callbacks; '\n"
            "work += 'assert (-objects.Vec(x=1)).x == -1 and callbacks.in_threads(2, abs) == 1'\n"
            "other = interpreters.create()\n"
            "other.exec('import sys; sys.path.insert(0, \"\"); ' + work)\n"
            "other.close()\n"
            "exec(work)\n"
        )

    @unittest.skipUnless(sysconfig.get_config_var("Py_GIL_DISABLED"), "this Python always has a GIL")
    def test_gil_stays_off_only_when_the_module_says_so(self):
        self.assertEqual(self.script("import sys, objects, plain; print(sys._is_gil_enabled())"), "False\n")
        code = "import sys, warnings; warnings.simplefilter('ignore'); import raw; print(sys._is_gil_enabled())"
        self.assertEqual(self.script(code), "True\n")

    def test_many_threads(self):
        shared, items = objects.Vec(1, 2), [0.5] * 20
        handles = [plain.counter_new(0) for _ in range(200)]

        def work(number):
            closed = 0
            for handle in handles:
                items.append(items.pop())
                assert (shared + objects.Vec(x=number)).x == number + 1
                assert set(values.floats(items)) == {0.5} and values.kind([1]) == "ints"
                assert callbacks.apply(abs, -number) == number and plain.fold(2, max) == 1
                assert objects.Car(objects.Engine()).power() == 5
                try:
                    plain.counter_free(handle)
                    closed += 1
                except ValueError:
                    pass
            return closed

        with concurrent.futures.ThreadPoolExecutor(8) as pool:
            self.assertEqual(sum(pool.map(work, range(8))), len(handles))
        self.assertEqual((plain.live_counters(), objects.alive()), (0, 0))
