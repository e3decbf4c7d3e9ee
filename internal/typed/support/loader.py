"""The steps of importing compiled Python that are not worth writing in C. Each binary holds this text."""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType


def run_source(module: "ModuleType") -> None:
    """Fill an empty module from the .py beside its binary."""
    from importlib.util import spec_from_file_location

    name = module.__name__
    if name.endswith("__mypyc"):
        return  # a shared library: its members find it empty, and each runs its own source
    stem = "__init__" if hasattr(module, "__path__") else name.rpartition(".")[2]
    path = os.path.join(os.path.dirname(str(module.__file__)), stem + ".py")
    spec = spec_from_file_location(name, path)
    if spec is None or spec.loader is None or not os.path.exists(path):
        raise ImportError(f"{module.__file__} is out of date, and has no source: run `extbuild build`", name=name)
    module.__spec__, module.__loader__, module.__file__ = spec, spec.loader, path
    # A .pyc would miss an edit that keeps the file's size and second.
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec", dont_inherit=True), vars(module))


def _load_library(name: str, member: "ModuleSpec") -> "ModuleType":
    if name.rpartition(".")[0] != member.name:
        __import__(name)
    elif name not in sys.modules:
        # The member is the library's own package, which does not exist yet.
        for finder in sys.meta_path:
            if (spec := finder.find_spec(name, member.submodule_search_locations)) and spec.loader:
                library = spec.loader.create_module(spec) or type(sys)(name)
                library.__spec__ = spec
                spec.loader.exec_module(library)
                return sys.modules.setdefault(name, library)
        raise ImportError(f"{member.name} needs the compiled module {name}, which is missing", name=name)
    return sys.modules[name]


def find_entry(member: "ModuleSpec", library: "ModuleType | str") -> object:
    """Return the capsule by which mypyc's library starts a module, or None if it has none."""
    if isinstance(library, str):
        library = _load_library(library, member)
    sys.modules[library.__name__] = library
    # mypyc derives each module's __file__ from the library's, which it takes to lie above the top package.
    root = (member.submodule_search_locations or [str(member.origin)])[-1]
    for _ in member.name.split("."):
        root = os.path.dirname(root)
    library.__file__ = os.path.join(root, "__mypyc")
    key = member.name.replace("___", "___3_").replace(".", "___")
    return vars(library).get("init_" + key) or vars(library).get("exec_" + key)
