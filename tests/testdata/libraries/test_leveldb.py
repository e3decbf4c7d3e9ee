import tempfile
import unittest

import leveldb


class Store(unittest.TestCase):
    def test_write_and_read(self):
        options = leveldb.Options()
        options.create_if_missing, options.write_buffer_size = True, 1 << 16
        with tempfile.TemporaryDirectory() as folder:
            status, db = leveldb.DB.Open(options, folder)
            self.assertTrue(status.ok())
            batch = leveldb.WriteBatch()
            for key in [b"b\0", b"a", b"c"]:
                batch.Put(key, key + b"\xff")
            db.Write(leveldb.WriteOptions(), batch)
            db.Delete(leveldb.WriteOptions(), "c")
            self.assertEqual(db.Get(leveldb.ReadOptions(), b"b\0")[1], b"b\0\xff")
            self.assertTrue(db.Get(leveldb.ReadOptions(), "c")[0].IsNotFound())

            cursor, found = db.NewIterator(leveldb.ReadOptions()), {}
            del db  # the cursor keeps it
            cursor.SeekToFirst()
            while cursor.Valid():
                found[cursor.key().data()] = cursor.value().data()
                cursor.Next()
            self.assertEqual(found, {b"a": b"a\xff", b"b\0": b"b\0\xff"})
            self.assertFalse(leveldb.DB.Open(options, folder)[0].ok())
            del cursor
            self.assertTrue(leveldb.DB.Open(options, folder)[0].ok())
