import contextlib
import importlib.util
import re
import subprocess
import sys
import unittest

needs_numpy = unittest.skipUnless(importlib.util.find_spec("numpy"), "only the development venv has NumPy")


class Case(unittest.TestCase):
    @contextlib.contextmanager
    def fails(self, kind, *words):
        """Expect exactly this kind of exception, with the words in its message."""
        with self.assertRaises(kind) as caught:
            yield
        self.assertIs(type(caught.exception), kind)
        for word in words:
            self.assertRegex(str(caught.exception), re.escape(word))

    def script(self, code):
        """Run code in a process of its own, which must end well and in silence."""
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout
