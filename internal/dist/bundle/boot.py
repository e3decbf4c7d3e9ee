"""Start a bundle. Its __main__.py runs this as bytecode, since zipimport compiles source at each start."""

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType


class CarriedModules:
    """Serves the bundle's copy of extbuild's importer from memory, as the package _extbuild."""

    def __init__(self, bytecode: dict[str, bytes]) -> None:
        self.bytecode = bytecode

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not name.startswith("_extbuild") or name not in self.bytecode:
            return None
        return ModuleSpec(name, self, is_package=name in ("_extbuild", "_extbuild.stores"))  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        exec(marshal.loads(self.bytecode[module.__name__]), vars(module))


def start(bundle: str, bytecode: dict[str, bytes], main_spec: ModuleSpec, main: str) -> None:
    """Import from the bundle, and call main if there is one."""
    sys.meta_path.insert(0, CarriedModules(bytecode))
    stores = __import__("_extbuild.stores").stores
    sys.path_hooks.insert(0, stores.path_hook)
    if os.path.isfile(bundle):
        sys.path_importer_cache[bundle] = stores.StoreFinder(os.path.abspath(bundle))
    if not main:
        return
    # A child that multiprocessing spawns runs the main module again, unless that is named __main__.
    main_spec.name = "_extbuild_main"
    module, _, attributes = main.partition(":")
    __import__(module)
    found = sys.modules[module]
    for attribute in attributes.split("."):
        found = getattr(found, attribute)
    sys.exit(found())  # type: ignore[operator]
