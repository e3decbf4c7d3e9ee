import unittest

import tinyxml2 as xml


def parsed():
    document = xml.XMLDocument()
    assert document.Parse("<shop><item id='1'>tea</item><item id='2'>café</item></shop>") == xml.XML_SUCCESS
    return document


class Documents(unittest.TestCase):
    def test_edit_and_print(self):
        document, printer = parsed(), xml.XMLPrinter(compact=True)
        shop = document.RootElement()
        self.assertEqual(shop.LastChildElement().QueryIntAttribute("id"), (xml.XML_SUCCESS, 2))
        shop.InsertNewChildElement("item").SetAttribute("id", 2**40)
        shop.DeleteChild(shop.FirstChild())
        document.Print(printer)
        self.assertEqual(printer.CStr(), f'<shop><item id="2">café</item><item id="{2**40}"/></shop>')

    def test_nothing_is_used_once_it_is_freed(self):
        for drop in [xml.XMLDocument.Clear, lambda d: d.Parse("<a/>"), lambda d: d.RootElement().DeleteChildren()]:
            document = parsed()
            item = document.RootElement().FirstChildElement()
            drop(document)
            self.assertRaisesRegex(ValueError, "no longer valid", item.GetText)

    def test_visitor(self):
        class Texts(xml.XMLVisitor):
            def Visit(self, node):
                texts.append(node.Value())
                return True

        texts = []
        parsed().Accept(Texts())
        self.assertEqual(texts, ["tea", "café"])
