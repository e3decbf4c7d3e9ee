import unittest

import libyaml as y


class Documents(unittest.TestCase):
    def test_events(self):
        parser, event, seen = y.yaml_parser_t(), y.yaml_event_t(), []
        y.yaml_parser_initialize(parser)
        y.yaml_parser_set_input_string(parser, bytearray(b"- a\n- b\n"))
        while event.type != y.YAML_STREAM_END_EVENT:
            y.yaml_event_delete(event)
            self.assertTrue(y.yaml_parser_parse(parser, event))
            seen.append((event.type, event.start_mark.line))
        y.yaml_parser_delete(parser)
        self.assertEqual([line for kind, line in seen if kind == y.YAML_SCALAR_EVENT], [0, 1])

    def test_unsigned_strings(self):
        document = y.yaml_document_t()
        y.yaml_document_initialize(document, None, None, None, 1, 1)
        index = y.yaml_document_add_scalar(document, "!café", b"a\0b", y.YAML_ANY_SCALAR_STYLE)
        self.assertEqual(y.yaml_document_get_node(document, index).tag, "!café")
        y.yaml_document_delete(document)
