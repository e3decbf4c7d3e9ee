"""Put a native member, and the libraries that the store has for it, where dlopen can load them."""

import _thread
import contextlib
import mmap
import os
import struct
import sys
from collections.abc import Callable

from .disk import in_memory, keep
from .store import Store, StoreError

_PT_LOAD, _PT_DYNAMIC = 1, 2
_DT_NULL, _DT_NEEDED, _DT_STRTAB = 0, 1, 5

# Files in memory, by their archive's digest and their name in it.
_in_memory: dict[tuple[str, str], str] = {}
_memory_lock = _thread.RLock()


class _NoRoomError(Exception):
    """The cache cannot take a file."""


def prepare(store: Store, member: str) -> str:
    # Trimming the cache may remove files at any moment.
    with contextlib.suppress(_NoRoomError, FileNotFoundError):
        if store.folder.path and not os.statvfs(store.folder.path).f_flag & os.ST_NOEXEC:
            return _unpack(store, member)
    return _load_from_memory(store, member)


def _unpack(store: Store, member: str) -> str:
    """The files keep their places among each other, so their $ORIGIN paths hold."""

    def place(name: str) -> str:
        if not store.is_unpacked(name) and not keep(store.folder, f"native/{name}", store.chunks(name), durable=True):
            raise _NoRoomError
        return store.unpacked(name)

    store.folder.save(f"needs/{member}", list(_with_libraries(store, member, place)))
    return store.unpacked(member)


def _load_from_memory(store: Store, member: str) -> str:
    """$ORIGIN means nothing in memory, but the linker is content with a loaded library of the right soname."""
    import ctypes

    def place(name: str) -> str:
        with _memory_lock:
            if (store.digest, name) not in _in_memory:
                _in_memory[store.digest, name] = in_memory(f"{store.root}/{name}", store.chunks(name))
            return _in_memory[store.digest, name]

    *libraries, (_, module) = _with_libraries(store, member, place).items()
    for name, path in libraries:
        try:
            ctypes.CDLL(path, sys.getdlopenflags())
        except OSError as error:
            raise StoreError(f"{store.root}/{name}: cannot load this library from memory: {error}") from None
    return module


def _with_libraries(store: Store, member: str, place: Callable[[str], str]) -> dict[str, str]:
    """Place a member and all that it needs. Return their paths, each after those that it needs."""
    by_file_name: dict[str, list[str]] = {}
    for name in store.members:
        if ".so" in name:
            by_file_name.setdefault(name.rpartition("/")[2], []).append(name)
    seen, placed = set(), {}

    def visit(name: str) -> None:
        seen.add(name)
        path = place(name)
        try:
            needed = _needed_libraries(path)
        except (ValueError, IndexError, KeyError, OverflowError, struct.error):
            raise StoreError(f"{store.root}/{name}: this is not a whole ELF library") from None
        for file_name in needed:
            for library in by_file_name.get(file_name.rpartition("/")[2], []):
                if library not in seen:
                    visit(library)
        placed[name] = path

    visit(member)
    return placed


def _needed_libraries(path: str) -> list[str]:
    """Return the DT_NEEDED names. Refuse a file that is cut short, which would kill the process in dlopen."""
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as image:
        order = {1: "<", 2: ">"}[image[5]]
        # The layouts leave, of the file: phoff, phentsize, phnum; of a segment: type, offset, vaddr, filesz.
        header, segment, pair = {
            b"\x7fELF\1": ("28xI10xHH", "III4xI", "iI"),
            b"\x7fELF\2": ("32xQ14xHH", "I4xQQ8xQ", "qQ"),
        }[image[:5]]
        table, step, count = struct.unpack_from(order + header, image)
        segments = [struct.unpack_from(order + segment, image, table + i * step) for i in range(count)]
        if any(offset + size > len(image) for kind, offset, _, size in segments if kind == _PT_LOAD):
            raise ValueError
        offset, size = [(offset, size) for kind, offset, _, size in segments if kind == _PT_DYNAMIC][-1]
        entries = []
        for tag, value in struct.iter_unpack(order + pair, image[offset : offset + size]):
            if tag == _DT_NULL:
                break
            entries.append((tag, value))
        address = dict(entries)[_DT_STRTAB]
        strings = [
            offset + address - start
            for kind, offset, start, size in segments
            if kind == _PT_LOAD and start <= address < start + size
        ][-1]
        starts = [strings + value for tag, value in entries if tag == _DT_NEEDED]
        return [os.fsdecode(image[start : image.find(b"\0", start)]) for start in starts]
