import unittest

from re2 import RE2


class Patterns(unittest.TestCase):
    def test_inspect(self):
        pattern = RE2(r"(?P<user>\w+)@(\w+)")
        self.assertEqual((pattern.ok(), pattern.NumberOfCapturingGroups()), (True, 2))
        self.assertEqual(pattern.NamedCapturingGroups(), {"user": 1})
        self.assertEqual(RE2("(", RE2.Options(RE2.Quiet)).error_code(), RE2.ErrorMissingParen)

    def test_rewrite(self):
        self.assertEqual(RE2.Extract("to: ann@home", r"(\w+)@(\w+)", r"\2!\1"), (True, "home!ann"))
        self.assertEqual(RE2.GlobalReplace("a1b22", RE2(r"\d+"), "#"), (2, "a#b#"))
        self.assertEqual(RE2.QuoteMeta("1.5"), r"1\.5")

    def test_set(self):
        options = RE2.Options()
        options.set_case_sensitive(False)
        patterns = RE2.Set(options, RE2.UNANCHORED)
        for text in ["tea", "coffee", "[0-9]+"]:
            patterns.Add(text)
        patterns.Compile()
        found = []
        self.assertTrue(patterns.Match("2 TEAS", found))
        self.assertEqual(sorted(found), [0, 2])
