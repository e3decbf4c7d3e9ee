import unittest

import minidb
from minidb import _sqlite as c


class Database(unittest.TestCase):
    def test_round_trip(self):
        db, changes = minidb.Database(), []
        db.on_change(lambda *change: changes.append(change))
        db.query("create table t (a, b, c, d)")
        db.query("insert into t values (?, ?, ?, ?)", 2**62, 0.5, "é\0x", None)
        self.assertEqual((db.query("select * from t"), changes), ([(2**62, 0.5, "é\0x", None)], [("t", 1)]))
        with self.assertRaisesRegex(minidb.Error, "no such table"):
            db.query("select * from missing")
        db.close()
        with self.assertRaisesRegex(ValueError, "closed"):
            db.query("select 1")

    def test_callback(self):
        rows = []
        with c.sqlite3_open(":memory:") as db:
            c.sqlite3_exec(db, "select 1 as a, null as b", lambda values, names: rows.append((names, values)) or 0)
            with self.assertRaises(ZeroDivisionError):
                c.sqlite3_exec(db, "select 1", lambda *_: 1 // 0)
        self.assertEqual(rows, [(["a", "b"], ["1", None])])

    def test_statement_keeps_its_database(self):
        db = c.sqlite3_open(":memory:")
        statement = c.sqlite3_prepare_v2(db, "select 7")
        with self.assertRaisesRegex(ValueError, "in use"):
            c.sqlite3_close(db)
        del db
        c.sqlite3_step(statement)
        self.assertEqual(c.sqlite3_column_int(statement, 0), 7)
