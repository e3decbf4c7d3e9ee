import json
import unittest

import jsoncpp
from jsoncpp import Value


class Documents(unittest.TestCase):
    def test_read(self):
        root = Value()
        self.assertTrue(jsoncpp.Reader().parse('{"name": "café", "sizes": [1, 2.5], "a\\u0000b": true}', root))
        self.assertEqual((root["name"].asString(), [size.asDouble() for size in root["sizes"]]), ("café", [1, 2.5]))
        self.assertTrue(root.find("a\0b").asBool())
        self.assertIsNone(root.find("a"))
        self.assertRaises(jsoncpp.LogicError, root["name"].asInt)

    def test_write(self):
        root, sizes = Value(), Value()
        sizes.append(Value(2**40))
        root["name"], root["sizes"], root["open"] = Value("tea"), sizes, Value(True)
        text = jsoncpp.writeString(jsoncpp.StreamWriterBuilder(), root)
        self.assertEqual(json.loads(text), {"name": "tea", "sizes": [2**40], "open": True})
