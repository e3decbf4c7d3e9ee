"""A small database class over SQLite's C functions."""

from collections.abc import Callable

from . import _sqlite as c

Value = int | float | str | None


class Error(Exception):
    """SQLite refused a statement."""


class Database:
    """One connection, which closes when it is dropped."""

    def __init__(self, path: str = ":memory:") -> None:
        self._db = c.sqlite3_open(path)

    def close(self) -> None:
        c.sqlite3_close(self._db)

    def on_change(self, watch: Callable[[str, int], object]) -> None:
        """Have each changed row's table and id reported."""
        c.sqlite3_update_hook(self._db, lambda _operation, _database, table, row: watch(table, row))

    def query(self, sql: str, *values: Value) -> list[tuple[Value, ...]]:
        try:
            statement = c.sqlite3_prepare_v2(self._db, sql)
        except RuntimeError:
            raise Error(c.sqlite3_errmsg(self._db)) from None
        with statement:
            for index, value in enumerate(values, 1):
                _bind(statement, index, value)
            rows = []
            while (status := c.sqlite3_step(statement)) == c.SQLITE_ROW:
                rows.append(tuple(_column(statement, i) for i in range(c.sqlite3_column_count(statement))))
            if status != c.SQLITE_DONE:
                raise Error(c.sqlite3_errmsg(self._db))
            return rows


def _bind(statement: c.sqlite3_stmt, index: int, value: Value) -> None:
    if isinstance(value, int):
        c.sqlite3_bind_int64(statement, index, value)
    elif isinstance(value, float):
        c.sqlite3_bind_double(statement, index, value)
    elif value is not None:
        c.sqlite3_bind_text(statement, index, value)


def _column(statement: c.sqlite3_stmt, index: int) -> Value:
    kind = c.sqlite3_column_type(statement, index)
    if kind == c.SQLITE_INTEGER:
        return c.sqlite3_column_int64(statement, index)
    if kind == c.SQLITE_FLOAT:
        return c.sqlite3_column_double(statement, index)
    return c.sqlite3_column_text(statement, index)
