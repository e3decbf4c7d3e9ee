"""Read the content of one member, a piece at a time."""

import os
import zlib

from .store import ArchiveFile, StoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterator
    from typing import Any

# A member's place. In a zip: its size, offset, packed size, method and CRC. In a database: its size and row.
Place = tuple[int, ...]

PIECE = 1 << 18
STORED, DEFLATED = 0, 8


class DamageError(Exception):
    """An archive is not what it says."""


def chunks(file: ArchiveFile, is_database: bool, name: str, place: Place) -> "Iterator[bytes]":
    """What it yields may be used only if it ends without a StoreError."""
    left, fault = place[0], ""
    try:
        for chunk in _from_database(file, *place) if is_database else _from_zip(file, *place[1:]):
            if (left := left - len(chunk)) < 0:
                raise DamageError(f"it is larger than the {place[0]} bytes that it declares")
            yield chunk
        if left:
            raise DamageError("it is cut short")
    except (DamageError, OSError, zlib.error) as error:
        fault = f"{file.shown}: cannot read the member {name}: {error}"
    refuse_if_changed(file, is_database)
    if fault:
        raise StoreError(fault)


def refuse_if_changed(file: ArchiveFile, is_database: bool) -> None:
    # SQLite opens a file by its name only.
    if file.is_replaced() if is_database else file.is_rewritten():
        raise StoreError(f"{file.shown}: this archive has changed while in use\nhint: start Python again")


def pieces(descriptor: int, start: int, size: int) -> "Iterator[bytes]":
    """pread has no position for threads and forked processes to share."""
    for offset in range(0, size, PIECE):
        yield os.pread(descriptor, min(PIECE, size - offset), start + offset)


def _inflated(packed: "Iterator[bytes]", window_bits: int) -> "Iterator[bytes]":
    inflater = zlib.decompressobj(window_bits)
    for piece in packed:
        while piece and not inflater.eof:
            yield inflater.decompress(piece, PIECE)
            piece = inflater.unconsumed_tail
        if inflater.eof:
            return
    yield inflater.flush()
    if not inflater.eof:
        raise DamageError("it is cut short")


def _from_zip(file: ArchiveFile, offset: int, packed_size: int, method: int, crc: int) -> "Iterator[bytes]":
    """zipfile would read the whole directory again in each process."""
    if method not in (STORED, DEFLATED):
        raise DamageError(f"it is packed by method {method}, and only deflate is supported")
    if not 0 <= offset <= file.status.st_size - packed_size:
        raise DamageError("it lies outside the archive")
    header = os.pread(file.descriptor, 30, offset)
    if not header.startswith(b"PK\3\4"):
        raise DamageError("its header is damaged")
    name_size, extra_size = int.from_bytes(header[26:28], "little"), int.from_bytes(header[28:30], "little")
    packed = pieces(file.descriptor, offset + len(header) + name_size + extra_size, packed_size)
    found = 0
    for chunk in _inflated(packed, -zlib.MAX_WBITS) if method == DEFLATED else packed:
        found = zlib.crc32(chunk, found)
        yield chunk
    if found != crc:
        raise DamageError("its checksum is wrong")


def connect(file: ArchiveFile) -> "sqlite3.Connection":
    """A connection serves one task, since none may be carried over a fork."""
    import sqlite3

    escaped = "".join(f"%{byte:02x}" for byte in os.fsencode(file.path))
    connection = sqlite3.connect(f"file:{escaped}?mode=ro", uri=True)
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection


def _from_database(file: ArchiveFile, size: int, row: int) -> "Iterator[bytes]":
    """A row's data is a zlib stream, unless that would be no smaller than the content."""
    import contextlib
    import io
    import sqlite3

    if size == 0:
        return
    try:
        with contextlib.closing(connect(file)) as connection:
            blob: Any
            if hasattr(connection, "blobopen"):
                blob = connection.blobopen("sqlar", "data", row, readonly=True)
            else:  # Python 3.10 reads only whole values
                rows = connection.execute("SELECT CAST(data AS BLOB) FROM sqlar WHERE rowid = ?", (row,))
                blob = io.BytesIO(next(rows, [b""])[0])
            blob.seek(0, os.SEEK_END)
            is_packed = blob.tell() != size
            blob.seek(0)
            packed = iter(lambda: blob.read(PIECE), b"")
            yield from _inflated(packed, zlib.MAX_WBITS) if is_packed else packed
    except (sqlite3.Error, UnicodeError) as error:
        raise DamageError(error) from None
