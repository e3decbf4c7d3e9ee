import gc
import sys
import threading
import weakref

import callbacks
from callbacks import Animal, Button, Zoo
from support import Case


def explode(*_):
    raise KeyError("from Python")


class Functions(Case):
    def test_values(self):
        seen = []
        callbacks.repeat(2, lambda *args: seen.append(args))
        self.assertEqual(seen, [("step", [0]), ("step", [1])])
        self.assertEqual(
            [callbacks.apply(abs, -2), callbacks.maybe(), callbacks.maybe(None), callbacks.maybe(int)], [2, -1, -1, 0]
        )

    def test_nested(self):
        self.assertEqual(callbacks.apply(lambda x: callbacks.apply(lambda y: x * y, 3), 2), 6)
        with self.fails(KeyError):
            callbacks.apply(lambda x: callbacks.apply(explode, x), 1)

    def test_exception_unwinds(self):
        with self.fails(KeyError):
            callbacks.repeat(5, explode)
        self.assertEqual(callbacks.steps_taken, 0)

    def test_exception_is_never_lost(self):
        for run in [callbacks.guarded, callbacks.swallow, lambda f: callbacks.in_threads(4, f)]:
            with self.fails(KeyError):
                run(explode)

    def test_reference_is_lent(self):
        saved = []

        def brush(pixel):
            pixel.value = 9
            saved.append(pixel)

        self.assertEqual(callbacks.paint(brush), 9)
        with self.fails(ValueError, "a call that has ended"):
            _ = saved[0].value

    def test_native_threads(self):
        self.assertEqual(callbacks.in_threads(8, lambda i: i), 28)


class Stored(Case):
    def test_called_later(self):
        button = Button()
        button.on_click(explode)
        with self.fails(KeyError):
            button.click()

    def test_replaced_while_it_runs(self):
        def first():
            button.on_click(list)

        button = Button()
        button.on_click(first)
        alive = weakref.ref(first)
        del first
        button.click()
        self.assertIsNone(alive())

    def test_cycle_is_collected(self):
        def make():
            button = Button()
            button.on_click(lambda: button)

        make()
        gc.collect()
        self.assertEqual(Button.alive(), 0)

    def test_destructor_joins_a_worker(self):
        ticked = threading.Event()
        ticker = callbacks.Ticker(ticked.set)
        self.assertTrue(ticked.wait(20))
        del ticker

    def test_exception_with_no_caller(self):
        seen, reported = [], threading.Event()
        self.addCleanup(setattr, sys, "unraisablehook", sys.unraisablehook)
        sys.unraisablehook = lambda report: (seen.append(report.exc_type), reported.set())
        started = threading.Event()
        ticker = callbacks.Ticker(lambda: started.is_set() and explode())
        started.set()
        self.assertTrue(reported.wait(20))
        del ticker
        self.assertEqual(set(seen), {KeyError})


class Cat(Animal):
    def sound(self, times):
        return "meow" * times

    def name(self):
        return "cat-" + super().name()

    def prefix(self):
        return "a "


class Virtuals(Case):
    def test_override(self):
        self.assertEqual(Cat().speak(), "a cat-animal:meowmeow")

    def test_recursion_reaches_python(self):
        class Loud(callbacks.Dog):
            def sound(self, times):
                return super().sound(times) + "!"

        self.assertEqual((Loud().speak(), callbacks.Dog().speak()), ("animal:woofwoof!!", "animal:woofwoof"))

    def test_errors(self):
        class Mute(Animal):
            pass

        with self.fails(NotImplementedError, "sound"):
            Mute().speak()
        Mute.sound = explode
        with self.fails(KeyError):
            Mute().speak()

    def test_native_code_keeps_the_instance(self):
        zoo, first, second = Zoo(), Cat(), Cat()
        zoo.adopt(first)
        zoo.share(second)
        self.assertTrue(zoo.own() is first and zoo.shared() is second)
        alive = [weakref.ref(first), weakref.ref(second)]
        del first, second
        self.assertEqual(zoo.noise(), "a cat-animal:meowmeow" * 2)
        zoo.adopt(zoo.release())
        del zoo
        self.assertEqual([reference() for reference in alive], [None, None])


class Shutdown(Case):
    def test_daemon_threads(self):
        self.script(
            "import callbacks, threading, time\n"
            "def spin(work):\n"
            "    while True: work()\n"
            "for work in [callbacks.nap, lambda: callbacks.guarded(lambda: time.sleep(0.001) or 0)] * 2:\n"
            "    threading.Thread(target=spin, args=[work], daemon=True).start()\n"
            "time.sleep(0.02)\n"
        )

    def test_worker_that_is_still_running(self):
        self.script("import callbacks, time\nticker = callbacks.Ticker(lambda: time.sleep(0.001))\ntime.sleep(0.01)")
