"""Under a debug Python: fail if repeating any test raises the count of references or of blocks."""

import gc
import sys
import unittest

# These start processes or threads, whose bookkeeping grows, or take too long to repeat.
LEFT_OUT = ("Shutdown", "Interpreters", "long_chain", "no_caller", "joins_a_worker", "ring_whole")


def each(suite):
    for test in suite:
        yield from each(test) if isinstance(test, unittest.TestSuite) else [test]


def totals(test, times):
    for _ in range(times):
        result = unittest.TestResult()
        type(test)(test._testMethodName).run(result)
        assert result.wasSuccessful(), test
    del result
    gc.collect()
    sys._clear_type_cache()
    return sys.gettotalrefcount(), sys.getallocatedblocks()


leaking = []
for test in each(unittest.defaultTestLoader.discover(".")):
    if not any(word in test.id() for word in LEFT_OUT):
        before, after = totals(test, 3), totals(test, 12)
        if max(after[0] - before[0], after[1] - before[1]) >= 12:
            leaking.append(f"{test.id()}: {before} became {after}")
sys.exit("\n".join(leaking) or None)
