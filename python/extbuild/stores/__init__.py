"""Import modules, native ones included, from a zip, an SQLite Archive or an address.

A bundle carries a copy of this package and of rebuild.py under another name, so it imports
nothing else of extbuild. A store that has been used before needs only what Python loads
when it starts: other imports are made where they are needed.
"""

import _frozen_importlib_external as external
import _imp
import marshal
import os
import stat
import sys
from _frozen_importlib import ModuleSpec

from .store import ADDRESS_SCHEMES, DATABASE_SCHEME, Store, StoreError, open_store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from importlib.metadata import Distribution
    from types import CodeType, ModuleType, TracebackType

    from .resources import Reader

_ARCHIVE_SUFFIXES = (".zip", ".whl", ".pyz", ".egg", ".sqlar")
# Free-threaded Pythons list the stable ABI's suffix, though they cannot load such a module.
_NATIVE_SUFFIXES = [
    end for end in _imp.extension_suffixes() if "t" not in sys.abiflags or ".abi3t" in end or ".abi3" not in end
]
_SUFFIXES = [*_NATIVE_SUFFIXES, ".py", ".pyc"]
_BYTECODE_FOLDER = f"bytecode-{sys.implementation.cache_tag}-{external.MAGIC_NUMBER.hex()}-{sys.flags.optimize}"

# The stores in use, by the text with which their members' paths start.
_stores: dict[str, Store] = {}
# The same, by where they came from: importlib.invalidate_caches drops the finder of an address.
_by_location: dict[str, Store] = {}


def path_hook(entry: str) -> "StoreFinder":
    """Claim an entry of sys.path. To raise ImportError is to decline, so faults wait for find_spec."""
    for root, store in list(_stores.items()):
        if entry.startswith(root + "/"):
            return StoreFinder(root, entry[len(root) :], store)
    if entry.startswith(ADDRESS_SCHEMES):
        address, mark, fragment = entry.partition("#")
        pin, _, folder = fragment.partition("/")
        return StoreFinder(address + mark + pin, folder)
    path = entry.removeprefix(DATABASE_SCHEME)
    is_database = path != entry
    if is_database and not _split(path) and _split("/" + path):
        path = "/" + path
    file, folder = _split(path) or (path, "")
    if not is_database and not (os.path.isfile(file) and _is_archive(file)):
        raise ImportError("not a store", path=entry)
    return StoreFinder(os.path.abspath(file), folder)


def _split(path: str) -> tuple[str, str] | None:
    """Return the file that a path leads through, and the rest of the path."""
    file = path
    while file:
        try:
            return (file, path[len(file) :]) if stat.S_ISREG(os.stat(file).st_mode) else None
        except NotADirectoryError:
            file = file.rpartition("/")[0]
        except (OSError, ValueError):
            break
    return None


def _is_archive(file: str) -> bool:
    try:
        with open(file, "rb", buffering=0) as content:
            return file.endswith(_ARCHIVE_SUFFIXES) or content.read(16).startswith((b"PK\3\4", b"SQLite format 3\0"))
    except OSError:
        return False


class StoreFinder:
    """Finds the modules in one folder of a store."""

    def __init__(self, location: str, folder: str = "", store: Store | None = None) -> None:
        self._location = location
        self._prefix = "".join(part + "/" for part in folder.split("/") if part not in ("", "."))
        self._store = store
        self._fault = ""  # kept, or each import would wait for a stalled server again

    def store(self) -> Store | None:
        """Return None to the imports that opening a store makes itself."""
        if self._fault:
            raise StoreError(self._fault)
        if self._store is None:
            known = _by_location.get(self._location)
            try:
                self._store = known if known and not known.is_replaced() else open_store(self._location)
            except StoreError as error:
                self._fault = str(error)
                raise
            if self._store is not None:
                _stores[self._store.root] = _by_location[self._location] = self._store
                _show_source_in_tracebacks()
        return self._store

    def invalidate_caches(self) -> None:
        self._fault = ""
        if self._store is not None and self._store.is_replaced():
            self._store = None

    def find_spec(self, name: str, target: "ModuleType | None" = None) -> ModuleSpec | None:
        if name in sys.stdlib_module_names or (store := self.store()) is None:
            return None
        stem = self._prefix + name.rpartition(".")[2]
        is_folder = stem in store.folders
        member = (is_folder and _module_file(store, stem + "/__init__")) or _module_file(store, stem)
        if member is not None:
            loader = StoreLoader(store, member)
            spec = ModuleSpec(name, loader, origin=loader.path)  # type: ignore[arg-type]
            spec.has_location = True
            if member.startswith(stem + "/"):
                spec.submodule_search_locations = [f"{store.root}/{stem}"]
            return spec
        if others := store.natives.get(stem) or store.natives.get(stem + "/__init__"):
            message = f"{store.root} has {name} only for {', '.join(others)}, and this Python is {_SUFFIXES[0][1:-3]}"
            raise ModuleNotFoundError(message, name=name, path=store.root)
        if not is_folder:
            return None
        portion = ModuleSpec(name, None)
        portion.submodule_search_locations = [f"{store.root}/{stem}"]
        return portion

    def iter_modules(self, prefix: str = "") -> "Iterator[tuple[str, bool]]":
        """Serve pkgutil.iter_modules."""
        if (store := self.store()) is None:
            return
        for name in sorted({child.partition(".")[0] for child in store.children(self._prefix[:-1])} - {"", "__init__"}):
            if _module_file(store, f"{self._prefix}{name}/__init__"):
                yield prefix + name, True
            elif _module_file(store, self._prefix + name):
                yield prefix + name, False


def _module_file(store: Store, stem: str) -> str | None:
    for suffix in _SUFFIXES:
        if stem + suffix in store.members and (".abi3" not in suffix or sys.version_info.minor >= store.abi3_minor):
            return stem + suffix
    return None


class StoreLoader:
    """Loads one member of a store: source, bytecode or a native module."""

    # Sharing importlib's own method keeps this loader's frames out of tracebacks.
    exec_module: "Callable[..., object]" = external.SourceFileLoader.exec_module

    def __init__(self, store: Store, member: str) -> None:
        self.store = store
        self.member = member
        self.path = f"{store.root}/{member}"
        if member.endswith(".so"):
            self.exec_module = _imp.exec_dynamic

    def create_module(self, spec: ModuleSpec) -> "ModuleType | None":
        if not self.member.endswith(".so"):
            return None
        spec.origin = self.store.loadable(self.member)
        module = _imp.create_dynamic(spec)
        if spec.submodule_search_locations is not None:
            # pkgutil.get_data looks for a package's files beside this path.
            spec.origin = module.__file__ = self.path
        return module

    def get_code(self, name: str) -> "CodeType | None":
        if self.member.endswith(".so"):
            return None
        code = self._read_bytecode() if self.member.endswith(".pyc") else self._compile()
        _imp._fix_co_filename(code, self.path)  # type: ignore[attr-defined]
        return code

    def _read_bytecode(self) -> "CodeType":
        data = self.store.read(self.member)
        if not data.startswith(external.MAGIC_NUMBER):
            raise StoreError(f"{self.path}: this bytecode is for another Python")
        code: CodeType = marshal.loads(data[16:])
        return code

    def _compile(self) -> "CodeType":
        name = f"{_BYTECODE_FOLDER}/{self.member}"
        code: CodeType | None = self.store.folder.load(name)
        if code is None:
            code = compile(self.store.read(self.member), self.path, "exec", dont_inherit=True)
            self.store.folder.save(name, code)
        return code

    def get_source(self, name: str) -> str | None:
        return external.decode_source(self.store.read(self.member)) if self.member.endswith(".py") else None

    def get_filename(self, name: str | None = None) -> str:
        return self.path

    def is_package(self, name: str) -> bool:
        return self.member.rpartition("/")[2].startswith("__init__.")

    def get_data(self, path: str) -> bytes:
        from .resources import Member

        return Member(self.store).joinpath(os.fspath(path).removeprefix(self.store.root + "/")).read_bytes()

    def get_resource_reader(self, name: str) -> "Reader":
        from .resources import Member, Reader

        return Reader(Member(self.store, self.member.rpartition("/")[0]))


def distributions(name: str | None, path: list[str]) -> "Iterator[Distribution]":
    """Find the metadata in databases and at addresses. importlib.metadata reads local zips itself."""
    for entry in path:
        if isinstance(entry, str) and entry.startswith((*ADDRESS_SCHEMES, DATABASE_SCHEME)):
            from .resources import distributions_in

            finder = sys.path_importer_cache.get(entry)
            try:
                store = (finder if isinstance(finder, StoreFinder) else path_hook(entry)).store()
            except StoreError:  # an import reports it, and other projects' metadata is still good
                continue
            if store is not None:
                yield from distributions_in(store, name)


def remove_hooks() -> None:
    """Undo all that path_hook led to. Modules that are loaded keep their stores."""
    for entry, finder in list(sys.path_importer_cache.items()):
        if isinstance(finder, StoreFinder):
            del sys.path_importer_cache[entry]
    _stores.clear()
    _by_location.clear()
    if sys.excepthook is _print_exception:
        sys.excepthook = sys.__excepthook__


def _show_source_in_tracebacks() -> None:
    """Before 3.13, Python prints an uncaught exception with code that reads only real files."""
    if sys.version_info < (3, 13) and sys.excepthook is sys.__excepthook__:
        sys.excepthook = _print_exception


def _print_exception(kind: type[BaseException], error: BaseException, trace: "TracebackType | None") -> None:
    import traceback

    loaders = (frame.f_globals.get("__loader__") for frame, _ in traceback.walk_tb(trace))
    if any(isinstance(loader, StoreLoader) for loader in loaders):
        traceback.print_exception(kind, error, trace)
    else:
        sys.__excepthook__(kind, error, trace)
