import os
import tempfile
import unittest
from xml.etree import ElementTree

import pugi


def parsed(text="<shop><item id='1'>tea</item><item id='2'>café</item></shop>"):
    document = pugi.xml_document()
    assert document.load_string(text)
    return document


class Documents(unittest.TestCase):
    def test_walk(self):
        shop = parsed().child("shop")  # a node keeps its document
        items = [(item.attribute("id").as_int(), item.child_value()) for item in shop.children("item")]
        self.assertEqual(items, [(1, "tea"), (2, "café")])
        self.assertEqual([found.node().name() for found in shop.select_nodes("item[@id > 1]")], ["item"])
        self.assertEqual((len(list(shop)), bool(shop.child("missing"))), (2, False))

    def test_errors(self):
        result = pugi.xml_document().load_string("<a><b></a>")
        self.assertEqual((bool(result), result.status), (False, pugi.status_end_element_mismatch))
        with self.assertRaises(pugi.xpath_exception):
            parsed().select_nodes("//[")

    def test_edit_and_save(self):
        document = parsed()
        shop = document.first_child()
        first = shop.first_child()
        shop.remove_child(first)
        with self.assertRaisesRegex(ValueError, "no longer valid"):
            first.name()
        added = shop.append_child("item")
        added.append_attribute("id").set_value(2**40)
        added.text().set(True)
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "shop.xml")
            self.assertTrue(document.save_file(path))
            items = [(item.get("id"), item.text) for item in ElementTree.parse(path).getroot()]
        self.assertEqual(items, [("2", "café"), (str(2**40), "true")])

    def test_walker(self):
        class Names(pugi.xml_tree_walker):
            def for_each(self, node):
                names.append(node.name() or node.value())
                return True

        names = []
        parsed().traverse(Names())
        self.assertEqual(names, ["shop", "item", "tea", "item", "café"])
