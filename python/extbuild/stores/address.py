"""A store at an address, which its digest names in the cache."""

import os

from ..rebuild import without_import_lock
from .store import ArchiveFile, Folder, Store, StoreError, indexed

ARCHIVE = "archive"


def open_address(location: str) -> Store:
    address, _, pin = location.partition("#")
    scheme, _, rest = address.partition("?")[0].partition("://")
    host, slash, path = rest.partition("/")
    # A password or a signed query must not reach messages and __file__.
    shown = f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"
    digest = pin.removeprefix("sha256=").lower()
    if not pin.startswith("sha256=") or len(digest) != 64 or digest.strip("0123456789abcdef"):
        raise StoreError(
            f"{shown}: an address needs the SHA-256 digest of its archive\n"
            "hint: end it with #sha256= and the 64 digits that sha256sum prints"
        )
    root, folder = f"{shown}#sha256={digest}", Folder(digest)

    def download() -> Store:
        from .download import alone_in, fetch

        with alone_in(folder):
            if store := _fetched_before(root, folder, digest):
                return store
            file = ArchiveFile(fetch(address, shown, digest, folder, ARCHIVE), root)
            return Store(root, file, indexed(file, digest))

    return _fetched_before(root, folder, digest) or without_import_lock(download)


def _fetched_before(root: str, folder: Folder, digest: str) -> Store | None:
    """Return None for a damaged copy too."""
    if not folder.path or not os.path.exists(path := f"{folder.path}/{ARCHIVE}"):
        return None
    try:
        file = ArchiveFile(path, root)
        index = indexed(file)
    except StoreError:
        return None
    return Store(root, file, index) if index[0] == digest else None
