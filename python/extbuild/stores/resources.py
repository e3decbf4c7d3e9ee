"""A store's files, as importlib.resources and importlib.metadata see them."""

import errno
import io
import os
import posixpath

from .store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from importlib.metadata import Distribution
    from typing import IO, Any


class Member:
    """A file or folder in a store, which need not exist. It is a Traversable."""

    def __init__(self, store: Store, path: str = "") -> None:
        self._store = store
        self._path = path

    def __str__(self) -> str:
        return f"{self._store.root}/{self._path}"

    def __repr__(self) -> str:
        return f"Member({str(self)!r})"

    @property
    def name(self) -> str:
        return posixpath.basename(self._path)

    @property
    def parent(self) -> "Member":
        return Member(self._store, posixpath.dirname(self._path))

    def joinpath(self, *descendants: "str | os.PathLike[str]") -> "Member":
        path = posixpath.normpath(posixpath.join(self._path, *descendants))
        return Member(self._store, "" if path == "." else path)

    __truediv__ = joinpath

    def is_dir(self) -> bool:
        return self._path in self._store.folders

    def is_file(self) -> bool:
        return self._path in self._store.members

    def exists(self) -> bool:
        return self.is_dir() or self.is_file()

    def iterdir(self) -> "Iterator[Member]":
        if not self.is_dir():
            raise self._error(errno.ENOTDIR if self.is_file() else errno.ENOENT)
        return map(self.joinpath, self._store.children(self._path))

    def read_bytes(self) -> bytes:
        if not self.is_file():
            raise self._error(errno.EISDIR if self.is_dir() else errno.ENOENT)
        return self._store.read(self._path)

    def read_text(self, encoding: str | None = None, errors: str | None = None) -> str:
        return io.TextIOWrapper(io.BytesIO(self.read_bytes()), encoding, errors).read()

    def open(self, mode: str = "r", *arguments: "Any", **keywords: "Any") -> "IO[Any]":
        if mode not in ("r", "rt", "rb"):
            raise self._error(errno.EROFS)
        content = io.BytesIO(self.read_bytes())
        return content if mode == "rb" else io.TextIOWrapper(content, *arguments, **keywords)

    def _error(self, code: int) -> OSError:
        return OSError(code, os.strerror(code), str(self))


class Reader:
    """A package's resources. Python 3.10 still calls the four older methods."""

    def __init__(self, package: Member) -> None:
        self._package = package

    def files(self) -> Member:
        return self._package

    def open_resource(self, name: str) -> "IO[bytes]":
        return self._package.joinpath(name).open("rb")

    def resource_path(self, name: str) -> str:
        raise FileNotFoundError(name)

    def is_resource(self, name: str) -> bool:
        return self._package.joinpath(name).is_file()

    def contents(self) -> "Iterator[str]":
        return (member.name for member in self._package.iterdir())


def distributions_in(store: Store, project: str | None) -> "Iterator[Distribution]":
    import re
    from importlib.metadata import PathDistribution

    def normal(name: str) -> str:
        return re.sub(r"[-_.]+", "_", name).lower()

    for name in store.children(""):
        if name.endswith(".dist-info") and (not project or normal(project) == normal(name.partition("-")[0])):
            yield PathDistribution(Member(store, name))
