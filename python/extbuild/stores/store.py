"""An open store: its index, its content, and its folder in the cache."""

import _thread
import marshal
import os
import stat
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .archives import Index

ADDRESS_SCHEMES = ("http://", "https://")
DATABASE_SCHEME = "sqlite:///"

# The number changes with the layout of archives.Index.
_INDEX_NAME = f"index-1-{sys.implementation.cache_tag}"
# An unpacked file gets this time of modification, which any later write changes.
UNTOUCHED = 1_000_000_000
_HOUR = 3600


class StoreError(ImportError):
    """A store cannot be used. Nothing of the member in question has run."""


class Folder:
    """An entry of extbuild's cache that only this user can write. It has no path if there is no such place."""

    def __init__(self, key: str) -> None:
        self.path = ""
        base = os.environ.get("XDG_CACHE_HOME", "")
        if not os.path.isabs(base):
            base = os.path.expanduser("~/.cache")
        root = os.environ.get("EXTBUILD_CACHE") or (os.path.isabs(base) and base + "/extbuild")
        if not root:
            return
        root = os.path.realpath(root)
        path = f"{root}/folders/{key[0]}/{key}"
        if self._is_private(root, path):
            self.path = path

    @staticmethod
    def _is_private(root: str, path: str) -> bool:
        """Make the folders down to path. Whoever can write to one of them can replace what lies below."""
        folder = ""
        for name in path.split("/")[1:]:
            folder += "/" + name
            try:
                status = _made(folder + "/")  # the slash lets nothing but a folder pass
            except OSError:
                return False
            in_cache = len(folder) >= len(root)
            if _others_can_write(status, sticky_is_enough=not in_cache):
                if in_cache:
                    raise StoreError(
                        f"{folder}: others can write to this cache folder, so no code is loaded from it\n"
                        "hint: name a folder that only you can write to in $EXTBUILD_CACHE"
                    )
                return False
        if time.time() - status.st_mtime > _HOUR and os.access(path, os.W_OK):
            os.utime(path)  # the cache is trimmed by time of use
        return True

    def load(self, name: str) -> "Any":
        """Return what was saved under name, or None."""
        if not self.path:
            return None
        try:
            with open(f"{self.path}/{name}", "rb", buffering=0) as file:
                return marshal.loads(file.read())
        except (OSError, EOFError, ValueError, TypeError):
            return None

    def save(self, name: str, value: "Any") -> None:
        from .disk import keep

        keep(self, name, [marshal.dumps(value)])


def _made(folder: str) -> os.stat_result:
    try:
        return os.stat(folder)
    except FileNotFoundError:
        os.makedirs(folder, 0o700, exist_ok=True)
        return os.stat(folder)


def _others_can_write(status: os.stat_result, sticky_is_enough: bool) -> bool:
    if status.st_uid not in (0, os.geteuid()):
        return True
    if sticky_is_enough and status.st_mode & stat.S_ISVTX:
        return False
    return bool(status.st_mode & stat.S_IWOTH or (status.st_mode & stat.S_IWGRP and not _is_own_group(status.st_gid)))


def _is_own_group(group_id: int) -> bool:
    """Many systems give each user a group, and a umask that lets it write."""
    import grp
    import pwd

    try:
        group, user = grp.getgrgid(group_id), pwd.getpwuid(os.geteuid())
    except KeyError:
        return False
    return group_id == user.pw_gid and group.gr_name == user.pw_name and set(group.gr_mem) <= {user.pw_name}


class ArchiveFile:
    """The file of a store. It stays open, so that a process outlives the archive's replacement."""

    descriptor = -1

    def __init__(self, path: str, shown: str) -> None:
        self.path = path
        self.shown = shown
        try:
            self.descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        except OSError as error:
            raise StoreError(f"{shown}: cannot read this archive: {error.strerror}") from None
        self.status = os.fstat(self.descriptor)
        self.state = self._state(self.status)

    def __del__(self, close: "Any" = os.close) -> None:
        if self.descriptor >= 0:
            close(self.descriptor)

    def _state(self, status: os.stat_result) -> tuple[int, ...]:
        """A database's latest content may lie in the log beside it."""
        state = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns)
        try:
            log = os.stat(self.path + "-wal")
        except OSError:
            return state
        return (*state, log.st_size, log.st_mtime_ns) if log.st_size else state

    def is_replaced(self) -> bool:
        try:
            return self._state(os.stat(self.path)) != self.state
        except OSError:
            return True

    def is_rewritten(self) -> bool:
        return self._state(os.fstat(self.descriptor)) != self.state

    def is_settled(self) -> bool:
        """Whether any further write would show. File times lag by a tick, or by two seconds without a fraction."""
        changed = self.status.st_ctime_ns
        return time.time_ns() - changed > (20_000_000 if changed % 10**9 else 2 * 10**9)


class Store:
    """What finders and loaders know of an archive, of whichever kind and from wherever."""

    def __init__(self, root: str, file: ArchiveFile, index: "Index") -> None:
        self.root = root
        self.file = file
        self.digest, self.is_database, self.members, self.folders, self.natives, self.abi3_minor = index
        self.folder = Folder(self.digest)
        self._children: dict[str, list[str]] = {}

    def is_replaced(self) -> bool:
        return not self.root.startswith(ADDRESS_SCHEMES) and self.file.is_replaced()

    def chunks(self, member: str) -> "Iterator[bytes]":
        from .members import chunks

        return chunks(self.file, self.is_database, member, self.members[member])

    def read(self, member: str) -> bytes:
        return b"".join(self.chunks(member))

    def children(self, folder: str) -> list[str]:
        if not self._children:
            children: dict[str, list[str]] = {}
            for path in sorted(self.members.keys() | self.folders - {""}):
                parent, _, name = path.rpartition("/")
                children.setdefault(parent, []).append(name)
            self._children = children
        return self._children.get(folder, [])

    def loadable(self, member: str) -> str:
        """Return a path from which dlopen can load a native member, with the libraries that it needs."""
        needed = self.folder.load(f"needs/{member}")
        if needed is not None and all(map(self.is_unpacked, needed)):
            return self.unpacked(member)
        from .native import prepare

        return prepare(self, member)

    def unpacked(self, member: str) -> str:
        return f"{self.folder.path}/native/{member}"

    def is_unpacked(self, member: str) -> bool:
        try:
            status = os.stat(self.unpacked(member))
        except OSError:
            return False
        return status.st_mtime == UNTOUCHED and status.st_size == self.members[member][0]


def indexed(file: ArchiveFile, known_digest: str = "") -> "Index":
    """Read and hash an archive only if it has changed since that was last done."""
    status = file.status
    folder, version = Folder(f"{status.st_dev:032x}{status.st_ino:032x}"), (file.state, status.st_ctime_ns)
    saved: tuple[object, Index] | None = folder.load(_INDEX_NAME)
    if saved is not None and saved[0] == version:
        return saved[1]
    from ..rebuild import without_import_lock

    def read() -> "Index":
        is_settled = file.is_settled()
        from .archives import read_index
        from .disk import remove_idle

        index = read_index(file, known_digest)
        if is_settled or known_digest:
            folder.save(_INDEX_NAME, (version, index))
        remove_idle(Folder(index[0]))
        return index

    # Another thread may be importing a module that is needed here, and waiting for the lock.
    return without_import_lock(read)


_opening: set[int] = set()


def open_store(location: str) -> Store | None:
    """Return None if this thread is opening a store already."""
    thread = _thread.get_ident()
    if thread in _opening:
        return None
    _opening.add(thread)
    try:
        if location.startswith(ADDRESS_SCHEMES):
            from .address import open_address

            return open_address(location)
        file = ArchiveFile(location, location)
        return Store(location, file, indexed(file))
    finally:
        _opening.remove(thread)
