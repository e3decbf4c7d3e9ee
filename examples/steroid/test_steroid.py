import os
import random
import tempfile
import threading
import unittest

import steroid


class Convert(unittest.TestCase):
    def test_every_pair_of_bases(self):
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"
        chance = random.Random(1)
        for old in range(2, 37):
            for new in range(2, 37):
                body = "".join(chance.choices(digits[:old] + digits[:old].upper(), k=chance.randint(1, 90)))
                text = chance.choice(["", "-", "+"]) + body
                converted = steroid.convert(text, old, new)
                self.assertEqual(int(converted, new), int(text, old))
                self.assertRegex(converted, r"^(0|-?[1-9A-Z][0-9A-Z]*)$")

    def test_long_number(self):
        self.assertEqual(steroid.convert("f" * 20_000, old_base=16, new_base=2), "1" * 80_000)

    def test_zero(self):
        self.assertEqual({steroid.convert(text, 10, 2) for text in ["0", "-0", "+000"]}, {"0"})

    def test_bad_input(self):
        for arguments in [("", 10, 2), ("-", 10, 2), ("12", 2, 10), ("1 2", 10, 2), ("1", 1, 10), ("1", 10, 37)]:
            with self.subTest(arguments), self.assertRaises(ValueError):
                steroid.convert(*arguments)


class System(unittest.TestCase):
    def test_status(self):
        self.assertEqual(os.waitstatus_to_exitcode(steroid.system("exit 3")), 3)

    def test_other_threads_run(self):
        with tempfile.TemporaryDirectory() as folder:
            pipe = os.path.join(folder, "pipe")
            os.mkfifo(pipe)

            def answer():
                with open(pipe, "w") as file:
                    file.write("yes\n")

            thread = threading.Thread(target=answer, daemon=True)
            thread.start()
            self.assertEqual(steroid.system(f"timeout 20 grep -q yes '{pipe}'"), 0)
            thread.join()
