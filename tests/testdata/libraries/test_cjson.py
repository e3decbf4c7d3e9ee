import json
import unittest

import cjson


class Documents(unittest.TestCase):
    def test_read(self):
        root = cjson.cJSON_Parse('{"name": "café", "sizes": [1, 2.5]}')
        sizes = cjson.cJSON_GetObjectItem(root, "sizes")
        self.assertEqual(root.child.valuestring, "café")
        del root
        self.assertEqual([sizes.child.valuedouble, sizes.child.next.valuedouble], [1, 2.5])
        self.assertRaises(ValueError, cjson.cJSON_Parse, "{")

    def test_write(self):
        root, item = cjson.cJSON_CreateObject(), cjson.cJSON_CreateString("tea")
        cjson.cJSON_AddItemToArray(cjson.cJSON_AddArrayToObject(root, "items"), item)
        self.assertRaisesRegex(ValueError, "closed", cjson.cJSON_Print, item)
        self.assertEqual(json.loads(cjson.cJSON_Print(root)), {"items": ["tea"]})

    def test_nothing_is_used_once_it_is_freed(self):
        root = cjson.cJSON_Parse("[1, 2]")
        first = root.child
        self.assertRaisesRegex(ValueError, "borrowed", cjson.cJSON_Delete, first)
        cjson.cJSON_DeleteItemFromArray(root, 0)
        self.assertRaisesRegex(ValueError, "no longer valid", cjson.cJSON_Print, first)
        cjson.cJSON_Delete(root)
        self.assertRaisesRegex(ValueError, "closed", cjson.cJSON_Delete, root)

    def test_no_length_reaches_past_a_string(self):
        self.assertFalse(hasattr(cjson, "cJSON_ParseWithLength"))
