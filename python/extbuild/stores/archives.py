"""List and vet an archive. This is done once for each content, and kept in the cache."""

import contextlib
import hashlib
import os
import posixpath
import re
import stat
from collections.abc import Callable, Iterator

from .members import DamageError, Place, chunks, connect, pieces, refuse_if_changed
from .store import ArchiveFile, StoreError

# The archive's SHA-256, whether it is a database, its members, its folders, the ABIs for which
# it has each native module, and the first Python 3.N that its abi3 modules serve.
Index = tuple[str, bool, dict[str, Place], set[str], dict[str, list[str]], int]

# internal/archive has the same limit, and internal/dist writes this version.
LARGEST_MEMBER = 10**9
BUNDLE_VERSION = "1"
BUNDLE_FILE = ".extbuild/BUNDLE"

_LONGEST_NAME = 1024
_LONGEST_LINK_CHAIN = 16
_LARGEST_DESCRIPTION = 1 << 20

_Row = tuple[str, int, Place, str | None]  # name, file type, place, and a link's target


def digest_of(file: ArchiveFile) -> str:
    digest = hashlib.sha256()
    for piece in pieces(file.descriptor, 0, file.status.st_size):
        digest.update(piece)
    with contextlib.suppress(FileNotFoundError), open(file.path + "-wal", "rb") as log:
        for piece in pieces(log.fileno(), 0, os.fstat(log.fileno()).st_size):
            digest.update(piece)
    return digest.hexdigest()


def read_index(file: ArchiveFile, known_digest: str) -> Index:
    try:
        is_database = os.pread(file.descriptor, 16, 0) == b"SQLite format 3\0"
        members, folders = _arrange(_database_rows(file) if is_database else _zip_rows(file))
        digest = known_digest or digest_of(file)
    except (DamageError, OSError) as error:
        raise StoreError(f"{file.shown}: {error}") from None
    refuse_if_changed(file, is_database)

    def read(name: str) -> str:
        if members[name][0] > _LARGEST_DESCRIPTION:
            raise StoreError(f"{file.shown}: the member {name} is too large to describe an archive")
        return b"".join(chunks(file, is_database, name, members[name])).decode(errors="replace")

    if BUNDLE_FILE in members:
        _check_version(file, read(BUNDLE_FILE))
    abi3_minor = _abi3_minor(members, read)
    return digest, is_database, members, folders, _natives(members, abi3_minor), abi3_minor


def _zip_rows(file: ArchiveFile) -> Iterator[_Row]:
    import zipfile

    try:
        with open(file.descriptor, "rb", closefd=False) as content, zipfile.ZipFile(content) as archive:
            listed = archive.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError) as error:
        raise DamageError(f"this is not a whole zip file or SQLite Archive ({error})") from None
    for info in listed:
        name, kind = info.orig_filename, stat.S_IFMT(info.external_attr >> 16)
        if info.flag_bits & 1:
            raise DamageError(f"the member {name!r} is encrypted")
        if not info.flag_bits & 0x800:
            # Info-ZIP writes UTF-8 without saying so.
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        place = (info.file_size, info.header_offset, info.compress_size, info.compress_type, info.CRC)
        is_link = kind == stat.S_IFLNK and info.file_size <= _LONGEST_NAME
        target = os.fsdecode(b"".join(chunks(file, False, name, place))) if is_link else None
        yield name, stat.S_IFDIR if name.endswith("/") else kind, place, target


def _database_rows(file: ArchiveFile) -> Iterator[_Row]:
    import sqlite3

    if file.path.startswith("/proc/self/fd/"):
        raise DamageError("SQLite cannot read a database from memory\nhint: name a writable folder in $EXTBUILD_CACHE")
    try:
        with contextlib.closing(connect(file)) as connection:
            if not connection.execute("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = 'sqlar'").fetchone():
                raise DamageError("this database has no sqlar table\nhint: make it with `sqlite3 FILE -Ac FOLDER`")
            # SQLite reads the missing end of a last page as zeros.
            if file.status.st_size % connection.execute("PRAGMA page_size").fetchone()[0]:
                raise sqlite3.DatabaseError("it is cut short")
            for row, name, mode, size, packed_size, target in connection.execute(
                "SELECT rowid, CAST(name AS TEXT), CAST(mode AS INT), CAST(sz AS INT), length(data),"
                " CASE WHEN sz < 0 THEN CAST(data AS TEXT) END FROM sqlar"
            ):
                if packed_size and not size:
                    raise DamageError(f"the member {name!r} is larger than the 0 bytes that it declares")
                yield name or "", stat.S_IFMT((mode or 0) & 0xFFFF), (size or 0, row), target
    except (sqlite3.Error, UnicodeError) as error:
        raise DamageError(f"this is not a whole SQLite Archive ({error})") from None


def _arrange(rows: Iterator[_Row]) -> tuple[dict[str, Place], set[str]]:
    members, links, folders = {}, {}, {""}
    for given, kind, place, target in rows:
        name = _installed_name(given)
        if place[0] > LARGEST_MEMBER:
            raise DamageError(f"the member {given!r} has {place[0]} bytes, and the limit is {LARGEST_MEMBER}")
        folder = name if kind == stat.S_IFDIR else name.rpartition("/")[0]
        while folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
        if target is not None:
            links[name] = posixpath.normpath(posixpath.join(posixpath.dirname(name), target))
            if links[name].split("/")[0] in ("", ".."):
                raise DamageError(f"the link {given!r} leaves the archive")
        elif kind != stat.S_IFDIR:
            members[name] = place
    for name, target in links.items():
        for _ in range(_LONGEST_LINK_CHAIN):
            target = links.get(target, target)
        if target in members:
            members[name] = members[target]
    return members, folders


def _installed_name(given: str) -> str:
    if len(given) > _LONGEST_NAME:
        raise DamageError(f"the name of the member {given[:40]!r}... is longer than {_LONGEST_NAME} characters")
    if given.startswith("/") or "\0" in given or ".." in given.replace("\\", "/").split("/"):
        raise DamageError(f"the member {given!r} leaves the archive")
    parts = [part for part in given.split("/") if part not in ("", ".")]
    if len(parts) > 1 and parts[0].endswith(".data") and parts[1] in ("purelib", "platlib"):
        del parts[:2]  # as an installer of wheels does
    return "/".join(parts)


def _check_version(file: ArchiveFile, description: str) -> None:
    found = re.search(r"^Bundle-Version: *(\S+)", description, re.MULTILINE)
    if found is None or found[1] != BUNDLE_VERSION:
        raise StoreError(
            f"{file.shown}: this bundle has format {found[1] if found else 'unknown'}, "
            f"and this extbuild reads format {BUNDLE_VERSION}\nhint: bundle it again, or use the extbuild that made it"
        )


def _abi3_minor(members: dict[str, Place], read: Callable[[str], str]) -> int:
    """A file's name does not say how new a Python it needs, but the tags of a wheel or a bundle do."""
    described = [name for name in members if name == BUNDLE_FILE or re.fullmatch(r"[^/]*\.dist-info/WHEEL", name)]
    tags = (re.findall(r"^(?:Tag|Stable-ABI): *cp3(\d{1,3})-abi3", read(name), re.MULTILINE) for name in described)
    return min((int(minor) for minors in tags for minor in minors), default=0)


def _natives(members: dict[str, Place], abi3_minor: int) -> dict[str, list[str]]:
    natives: dict[str, list[str]] = {}
    for name in sorted(members):
        if found := re.fullmatch(r"(.*)\.((?:cpython-|abi3|pypy|cp3)[^./]*)\.(?:so|pyd)", name):
            is_floored = found[2] == "abi3" and abi3_minor
            natives.setdefault(found[1], []).append(f"abi3 from 3.{abi3_minor}" if is_floored else found[2])
    return natives
