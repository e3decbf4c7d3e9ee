"""Load a binary, though an earlier one from the same path is loaded already."""

import os
import sys
from _frozen_importlib import ModuleSpec, module_from_spec
from _frozen_importlib_external import ExtensionFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

_MYPYC_LIBRARY = "._compiled__mypyc"
# How often each path has been loaded.
_loads: dict[str, int] = {}


class BuiltLoader(ExtensionFileLoader):
    """A module that it has loaded keeps the identity of its file in its spec's loader_state."""

    # What importlib.reload is to refresh in place, and the file that it came from.
    target: "ModuleType | None" = None
    identity: object = None

    def create_module(self, spec: ModuleSpec) -> "ModuleType":
        self.identity = _identity(self.path)
        count = _loads[self.path] = _loads.get(self.path, -1) + 1
        spec.origin = _respelled(self.path, count)
        try:
            module = super().create_module(spec)
        finally:
            spec.origin = self.path
        module.__file__ = self.path
        return module

    def exec_module(self, module: "ModuleType") -> None:
        if module is not self.target:
            super().exec_module(module)
        elif self.identity != (identity := _identity(self.path)):
            self.target = None
            vars(module).update(vars(_load_again(self.name, self.path)))
            sys.modules[self.name], self.identity = module, identity
        if module.__spec__ is not None:
            module.__spec__.loader_state = self.identity


def _identity(path: str) -> tuple[int, int]:
    """extbuild replaces a binary by renaming, and no new file gets the number of one that is loaded."""
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _respelled(path: str, count: int) -> str:
    """dlopen knows a library by the text of its path first. Unlike a copy, another spelling keeps $ORIGIN."""
    if count == 0:
        return path
    folder, _, file = path.rpartition("/")
    return folder + f"{count:b}".replace("1", "/.").replace("0", "/") + "/" + file


def spec_for(name: str, path: str, target: "ModuleType | None" = None) -> ModuleSpec:
    if target is not None:
        _refuse_shim(name, path)
    loader = BuiltLoader(name, path)
    loader.target, loader.identity = target, _loaded_from(target)
    spec = ModuleSpec(name, loader, origin=path)
    spec.has_location = True
    if loader.is_package(name):
        spec.submodule_search_locations = [os.path.dirname(path)]
    return spec


def _loaded_from(module: "ModuleType | None") -> object:
    return getattr(getattr(module, "__spec__", None), "loader_state", None)


def load(name: str, path: str) -> "ModuleType":
    """Put the module in sys.modules. A failure leaves what was there."""
    spec, old = spec_for(name, path), sys.modules.pop(name, None)
    try:
        module = sys.modules[name] = module_from_spec(spec)
        module.__loader__.exec_module(module)  # type: ignore[union-attr]
    except BaseException:
        sys.modules.pop(name, None)
        if old is not None:
            sys.modules[name] = old
        raise
    return module


def _refuse_shim(name: str, path: str) -> None:
    """mypyc's modules of one package share a library, and call into each other's state."""
    with open(path, "rb") as binary:
        if _MYPYC_LIBRARY.encode() in binary.read():
            message = f"{name} was compiled together with its package, and cannot be reloaded\nhint: start Python again"
            raise ImportError(message, name=name)


def refuse_old_libraries(name: str, path: str) -> None:
    """A process loads a library once, so a new binary would call the old code of one that has been rebuilt."""
    from .rebuild import replaced_files

    for library in replaced_files():
        folder, file = os.path.split(library)
        if ("." + file).startswith(_MYPYC_LIBRARY):
            mention = os.path.basename(folder) + _MYPYC_LIBRARY
        elif ".so" in file and not library.startswith(("/usr/lib", "/lib")):  # an upgrade of the system is no edit
            mention = file.partition(".so")[0] + ".so"
        else:
            continue
        with open(path, "rb") as binary:
            if os.fsencode(mention) in binary.read():
                message = f"{name} needs {library}, whose old code is still loaded\nhint: start Python again"
                raise ImportError(message, name=name)


def _load_again(name: str, path: str) -> "ModuleType":
    _loads.setdefault(path, 0)  # another loader may have been the first
    return load(name, path)


def reload(module: "ModuleType") -> "ModuleType":
    spec = getattr(module, "__spec__", None)
    not_native = TypeError(f"extbuild.reload takes a native module that was imported from a folder, not {module!r}")
    if spec is None:
        raise not_native
    name = spec.name
    package, _, short_name = name.rpartition(".")
    search_path = sys.modules[package].__path__ if package else None
    found = next(filter(None, (finder.find_spec(name, search_path) for finder in sys.meta_path)), None)
    if found is None or not isinstance(found.loader, ExtensionFileLoader):
        # Compiled Python that has run from its source is not native now, but may be so again.
        if not isinstance(spec.loader, ExtensionFileLoader):
            raise not_native
        raise ModuleNotFoundError(f"there is no native module {name} any more", name=name)
    _refuse_shim(name, found.loader.path)
    refuse_old_libraries(name, found.loader.path)
    latest = sys.modules.get(name, module)
    if _loaded_from(latest) != _identity(found.loader.path):
        latest = _load_again(name, found.loader.path)
        if package:
            setattr(sys.modules[package], short_name, latest)
    return latest
