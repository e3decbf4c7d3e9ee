"""The two hooks: a finder that builds modules, and a path hook for stores."""

import os
import sys
import time
from _frozen_importlib_external import ExtensionFileLoader, PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from importlib.abc import PathEntryFinder
    from importlib.machinery import ModuleSpec
    from importlib.metadata import Distribution, DistributionFinder
    from types import ModuleType

# Cython leaves its C beside the .pyx, so that comes first.
_SOURCE_SUFFIXES = (".pyx", ".c", ".cpp", ".cc", ".cxx")
_CONFIG_FILES = ("extbuild.toml", "pyproject.toml")
_STORES = __package__ + ".stores"


class BuildFinder:
    """Finds source files and configured modules under its roots, and builds them."""

    def __init__(self) -> None:
        self.roots: list[str] = []
        self._watched: dict[str, str] = {}
        self._searched: dict[tuple[object, ...], list[str]] = {}
        self._listings: dict[str, tuple[int, set[str]]] = {}
        self._configs: dict[str, tuple[int, set[str]]] = {}
        # The root and the table of each binary, for reloading one that no table is named for.
        self._tables: dict[str, tuple[str, str]] = {}
        self._found: set[str] = set()

    def invalidate_caches(self) -> None:
        for cache in (self._watched, self._searched, self._listings, self._configs):
            cache.clear()

    def forget(self) -> None:
        self.roots.clear()
        self._tables.clear()

    def find_spec(
        self, name: str, path: "Sequence[str] | None" = None, target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        if name.partition(".")[0] in sys.stdlib_module_names or not self._may_have(name, path):
            return None
        try:
            spec = None if name in sys.builtin_module_names else self._find(name, path, target)
            if spec is not None and name in self._found and isinstance(spec.loader, ExtensionFileLoader):
                from .loader import refuse_old_libraries

                refuse_old_libraries(name, spec.loader.path)
        except ImportError as error:
            error.__traceback__ = None  # these frames would only bury the compiler's message
            raise
        if spec is not None or name in self._tables:
            self._found.add(name)
        return spec

    def _may_have(self, name: str, path: "Sequence[str] | None") -> bool:
        """Rule most imports out, for one stat of each folder and config that could hold them."""
        try:
            key = (os.getcwd(), path is None, *(sys.path if path is None else path))
            folders = self._searched.get(key)
        except (OSError, TypeError):
            return True
        if folders is None:
            entries = [*sys.path, *self.roots] if path is None else path
            folders = list(dict.fromkeys(filter(None, map(self._watched_folder, entries))))
            self._searched[key] = folders
        for folder in folders:
            if path is not None or name in (listing := self._listing(folder)):
                return True
            if not listing.isdisjoint(_CONFIG_FILES) and {name, name + "."} & self._configured(folder):
                return True
        return bool(folders) and name in self._tables

    def _listing(self, folder: str) -> set[str]:
        """Return the names in a folder, those of source files without their suffixes."""
        try:
            changed, known = os.stat(folder).st_ctime_ns, self._listings.get(folder)
            if known is not None and known[0] == changed:
                return known[1]
            # File times lag by a tick, or by two seconds without a fraction.
            is_settled = time.time_ns() - changed > (20_000_000 if changed % 10**9 else 2 * 10**9)
            names = {
                name.rpartition(".")[0] if name.endswith(_SOURCE_SUFFIXES) else name for name in os.listdir(folder)
            }
        except OSError:
            return set()
        if is_settled:
            self._listings[folder] = changed, names
        return names

    def _find(self, name: str, path: "Sequence[str] | None", target: "ModuleType | None") -> "ModuleSpec | None":
        if path is not None and not any(map(self._watched_folder, path)):
            return None
        if name in self._tables and (name in sys.modules or name in self._found):
            return _spec(name, _current(*self._tables[name]), target)
        for root in self.roots:
            if binaries := self._from_config(root, name):
                return _spec(name, binaries, target) or (self._package(name) if path is None else None)
        entries = [*sys.path, *self.roots] if path is None else list(path)
        for i, entry in enumerate(entries):
            if (folder := self._watched_folder(entry)) and (source := _source_in(folder, name)):
                return None if _is_hidden(name, entries[: i + 1], folder) else self._build(name, source, target)
        return self._package(name) if path is None else None

    def _watched_folder(self, entry: object) -> str:
        """Return the real path of an entry of a search path, if modules there may be built."""
        if not isinstance(entry, str):
            return ""
        if not entry.startswith("/"):
            try:
                entry = f"{os.getcwd()}/{entry}"
            except OSError:
                return ""
        folder = self._watched.get(entry)
        if folder is None:
            folder = "" if _is_installed(entry) or "\0" in entry else os.path.realpath(entry)
            if _is_installed(folder) or not any(_is_under(folder, root) for root in self.roots):
                folder = ""
            self._watched[entry] = folder
        return folder

    def _configured(self, root: str) -> set[str]:
        """Return names among which are those of the modules in root's config. extbuild has the last word."""
        for file in _CONFIG_FILES:
            if os.access(path := f"{root}/{file}", os.R_OK):
                changed = os.stat(path).st_ctime_ns
                if self._configs.get(path, (0,))[0] != changed:
                    from .rebuild import names_in

                    self._configs[path] = changed, names_in(path)
                return self._configs[path][1]
        return set()

    def _from_config(self, root: str, name: str) -> dict[str, str]:
        """A table of Python or Cython sources is named for their package, and is built whole with it."""
        if name not in self._configured(root):
            return {}
        binaries = _current(root, name)
        self._tables.update(dict.fromkeys(binaries, (root, name)))
        return binaries

    def _build(self, name: str, source: str, target: "ModuleType | None") -> "ModuleSpec | None":
        folder = root = os.path.dirname(source)
        for _ in range(name.count(".")):
            root = self._watched_folder(os.path.dirname(root)) or root
        # A project further down has its own config, whose flags the file may need.
        while self._watched_folder(folder) and folder not in self.roots:
            if binaries := self._from_config(folder, name):
                return _spec(name, binaries, target)
            folder = os.path.dirname(folder)
        return _spec(name, _current(root, name, source), target)

    def _package(self, name: str) -> "ModuleSpec | None":
        """Find a package under a root, where sys.path does not lead to it."""
        for root in self.roots:
            is_there = root not in sys.path and os.access(f"{root}/{name}", os.F_OK)
            if (is_there or {name, name + "."} & self._configured(root)) and PathFinder.find_spec(name) is None:
                return PathFinder.find_spec(name, [root, root + "/src"])
        return None

    def find_distributions(self, context: "DistributionFinder.Context | None" = None) -> "Iterable[Distribution]":
        """Serve importlib.metadata."""
        from .stores import distributions

        return distributions(context.name, context.path) if context else distributions(None, sys.path)


def _is_under(folder: str, root: str) -> bool:
    return (folder + "/").startswith(root.rstrip("/") + "/")


def _is_installed(folder: str) -> bool:
    """A venv, or a whole Python, may lie under a root."""
    folder += "/"
    return "/site-packages/" in folder or "/dist-packages/" in folder or folder.startswith(os.__file__[: -len("os.py")])


def _source_in(folder: str, name: str) -> str:
    stem = f"{folder}/{name.rpartition('.')[2]}"
    for suffix in _SOURCE_SUFFIXES:
        if os.access(stem + suffix, os.F_OK) and os.path.isfile(stem + suffix):
            return stem + suffix
    return ""


def _is_hidden(name: str, entries: list[str], folder: str) -> bool:
    """A source file yields to all that Python would import from these entries, but for a binary beside it."""
    spec = PathFinder.find_spec(name, entries)
    if spec is None or spec.origin is None:
        return False
    return not isinstance(spec.loader, ExtensionFileLoader) or os.path.realpath(os.path.dirname(spec.origin)) != folder


def _current(root: str, name: str, source: str = "") -> dict[str, str]:
    from . import find_program, rebuild

    return {} if rebuild.is_paused() else rebuild.current(find_program, root, name, source)


def _spec(name: str, binaries: dict[str, str], target: "ModuleType | None") -> "ModuleSpec | None":
    """An optional module that failed has no binary, and its fallback is for the usual finders."""
    from .loader import spec_for

    return spec_for(name, binaries[name], target) if binaries.get(name) else None


def _path_hook(entry: str) -> "PathEntryFinder":
    """Nearly every entry is a folder, for which the stores' code need not be loaded. That may itself lie in a zip."""
    if not isinstance(entry, str) or os.path.isdir(entry or ".") or _is_under(entry, os.path.dirname(__file__)):
        raise ImportError("not a store", path=entry)
    from .stores import path_hook

    return path_hook(entry)  # type: ignore[return-value]


_finder = BuildFinder()


def install(folders: "Iterable[str | os.PathLike[str]]") -> None:
    for folder in map(os.path.realpath, folders):
        if folder not in _finder.roots and not _is_installed(folder):
            _finder.roots.append(folder)
    _finder.invalidate_caches()
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
    if _path_hook not in sys.path_hooks:
        sys.path_hooks.insert(0, _path_hook)
        _forget_archives()


def _forget_archives() -> None:
    """Python remembers who took each entry, even that nobody did. The standard library's zip stays zipimport's."""
    for entry, finder in list(sys.path_importer_cache.items()):
        is_standard = os.path.basename(entry) == f"python3{sys.version_info.minor}{sys.abiflags}.zip"
        if not is_standard and (finder is None or type(finder).__name__ == "zipimporter"):
            del sys.path_importer_cache[entry]


def uninstall() -> None:
    _finder.forget()
    if _finder in sys.meta_path:
        sys.meta_path.remove(_finder)
    if _path_hook in sys.path_hooks:
        sys.path_hooks.remove(_path_hook)
    if _STORES in sys.modules:
        sys.modules[_STORES].remove_hooks()
