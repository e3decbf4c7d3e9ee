"""Write to the cache, or to memory in its place."""

import contextlib
import os
import time
from collections.abc import Iterable

from .store import UNTOUCHED, Folder, StoreError

# As in the extbuild program, which a machine that only runs bundles does not have.
_MAX_IDLE = 30 * 24 * 3600


def keep(folder: Folder, name: str, chunks: Iterable[bytes], durable: bool = False) -> bool:
    """Give a file its name only once it is whole, and report whether the disk took it."""
    if not folder.path:
        return False
    path = f"{folder.path}/{name}"
    temporary = f"{os.path.dirname(path)}/.extbuild-{os.urandom(8).hex()}.tmp"
    try:
        _make_folders(os.path.dirname(path))
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.writelines(chunks)
            file.flush()
            os.utime(file.fileno(), (UNTOUCHED, UNTOUCHED))
            if durable:
                os.fsync(file.fileno())
        os.rename(temporary, path)
    except OSError:
        return False
    finally:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
    return True


def _make_folders(path: str) -> None:
    """os.makedirs leaves the mode of parents to the umask, and the cache may have been cleared since it was checked."""
    if not os.path.isdir(path):
        _make_folders(os.path.dirname(path))
        os.makedirs(path, 0o700, exist_ok=True)


def in_memory(shown: str, chunks: Iterable[bytes]) -> str:
    """Return the path of a file in memory.

    It is never closed: dlopen would take the next file with its number for the one that it has loaded.
    """
    descriptor = -1
    try:
        # The os module of a Python that was built for an old C library, as conda's is, lacks this call.
        import ctypes

        close_on_exec = 1
        descriptor = ctypes.CDLL(None, use_errno=True).memfd_create(b"extbuild", close_on_exec)
        if descriptor < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        with open(descriptor, "wb", closefd=False) as file:
            file.writelines(chunks)
    except BaseException as error:
        if descriptor >= 0:
            os.close(descriptor)
        if isinstance(error, OSError):
            raise StoreError(
                f"{shown}: neither the cache nor memory can hold this file: {error.strerror}\n"
                "hint: name a folder that you can write to in $EXTBUILD_CACHE"
            ) from None
        raise
    return f"/proc/self/fd/{descriptor}"


def remove_idle(in_use: Folder) -> None:
    """Remove the folders of the cache that nothing has used for long."""
    if not in_use.path:
        return
    import shutil

    shards = os.path.dirname(os.path.dirname(in_use.path))
    for shard in "0123456789abcdef":
        with contextlib.suppress(OSError), os.scandir(f"{shards}/{shard}") as entries:
            for entry in entries:
                if len(entry.name) == 64 and time.time() - entry.stat().st_mtime > _MAX_IDLE:
                    shutil.rmtree(entry.path, ignore_errors=True)
