"""Fetch an archive, and check it against its digest."""

import base64
import contextlib
import fcntl
import hashlib
import http.client
import os
import re
import time
import urllib.parse
import urllib.request
from collections.abc import Iterator

from .disk import in_memory, keep
from .members import PIECE
from .store import Folder, StoreError

LARGEST_DOWNLOAD = 4 * 10**9
# A server that sends less than this within the timeout has stalled.
_LEAST_PROGRESS = 16_384


def _timeout() -> float:
    text = os.environ.get("EXTBUILD_FETCH_TIMEOUT") or "30s"
    found = re.fullmatch(r"(\d{1,6}(?:\.\d+)?)(ms|s|m|)", text)
    if found is None or float(found[1]) == 0:
        raise StoreError(f"$EXTBUILD_FETCH_TIMEOUT: {text!r} is not a duration\nhint: write it as 90s or 5m")
    return float(found[1]) * {"ms": 0.001, "m": 60}.get(found[2], 1)


@contextlib.contextmanager
def alone_in(folder: Folder) -> Iterator[None]:
    """Let one process fetch for all. The lock only saves work, so the wait for it is bounded."""
    deadline = time.monotonic() + _timeout()
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            descriptor = os.open(folder.path, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            while not _try_lock(descriptor) and time.monotonic() < deadline:
                time.sleep(0.02)
        yield


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def fetch(address: str, shown: str, digest: str, folder: Folder, name: str) -> str:
    """Return the path of the archive: in the folder, or else in memory."""
    if keep(folder, name, _verified(address, shown, digest), durable=True):
        return f"{folder.path}/{name}"
    return in_memory(shown, _verified(address, shown, digest))


def _verified(address: str, shown: str, digest: str) -> Iterator[bytes]:
    found, timeout = hashlib.sha256(), _timeout()
    try:
        for piece in _received(_request(address), timeout):
            found.update(piece)
            yield piece
    except (OSError, http.client.HTTPException, ValueError) as error:
        reason = getattr(error, "reason", None)
        if isinstance(error, TimeoutError) or isinstance(reason, TimeoutError):
            raise StoreError(
                f"{shown}: the server has stalled for {timeout:g}s\nhint: EXTBUILD_FETCH_TIMEOUT=5m allows longer"
            ) from None
        raise StoreError(f"{shown}: cannot fetch this: {reason if isinstance(reason, OSError) else error}") from None
    if found.hexdigest() != digest:
        raise StoreError(f"{shown}: the digest is wrong: the server sent {found.hexdigest()}, not {digest}")


def _request(address: str) -> urllib.request.Request:
    parts = urllib.parse.urlsplit(address)
    account, _, host = parts.netloc.rpartition("@")
    path, query = (urllib.parse.quote(part, safe="%/:=&?+,;@!$'()*") for part in (parts.path, parts.query))
    request = urllib.request.Request(urllib.parse.urlunsplit((parts.scheme, host, path, query, "")))
    if account:
        secret = base64.b64encode(urllib.parse.unquote_to_bytes(account if ":" in account else account + ":"))
        request.add_unredirected_header("Authorization", "Basic " + secret.decode())
    return request


def _received(request: urllib.request.Request, timeout: float) -> Iterator[bytes]:
    with urllib.request.urlopen(request, timeout=timeout) as response:
        declared = response.length or 0
        size, size_at_mark, mark = 0, 0, time.monotonic()
        while max(size, declared) <= LARGEST_DOWNLOAD:
            if not (piece := response.read1(PIECE)):
                if size < declared:
                    raise ValueError(f"the server sent {size} of {declared} bytes")
                return
            size += len(piece)
            if size - size_at_mark >= _LEAST_PROGRESS:
                size_at_mark, mark = size, time.monotonic()
            elif time.monotonic() - mark > timeout:
                raise TimeoutError
            yield piece
        raise ValueError(f"it is larger than the limit of {LARGEST_DOWNLOAD} bytes")
