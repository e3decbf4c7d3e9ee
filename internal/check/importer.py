"""Import one extension module from a given file, and report on it.

Arguments: the module's name, "alone" or "package", then PATH=folder for sys.path,
COMPILED=name for each module of Python whose code it holds, and NAME=file for each module
that was built. Standard input lists the names that the module must have.
Each finding is a line of standard output that starts with MARK.
"""

import sys
from importlib.machinery import ExtensionFileLoader, ModuleSpec, SourceFileLoader

MARK = "\0extbuild "


class BuiltFinder:
    """Finds the new binaries, which do not have their final names yet."""

    def __init__(self, files: dict[str, str], roots: list[str]) -> None:
        self.files = files
        self.roots = roots

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self.files:
            return None
        spec = ModuleSpec(name, ExtensionFileLoader(name, self.files[name]), origin=self.files[name])
        spec.has_location = True
        folders = folders_of(name, self.roots)
        if parts_of(self.files[name])[:-1] == parts_of(folders[0]):
            spec.submodule_search_locations = folders  # a compiled __init__
        return spec


def folders_of(package: str, roots: list[str]) -> list[str]:
    return ["/".join([root, *package.split(".")]) for root in roots]


def parts_of(path: str) -> list[str]:
    return [part for part in path.split("/") if part not in ("", ".")]


def report(kind: str, text: str = "") -> None:
    line = f"\n{MARK}{kind} {text}\n"
    sys.stdout.buffer.write(line.encode(errors="surrogateescape"))
    sys.stdout.flush()


def stand_in_for_parents(name: str, roots: list[str], built: dict[str, str]) -> None:
    """Spare running __init__.py, which may need what only the installed package has."""
    parent = name.rpartition(".")[0]
    while parent and parent not in built:
        package = sys.modules[parent] = type(sys)(parent)
        package.__path__ = folders_of(parent, roots)
        parent = parent.rpartition(".")[0]


def mapped_files() -> set[str]:
    with open("/proc/self/maps", errors="surrogateescape") as maps:
        return {line[line.index("/") : -1] for line in maps if "/" in line}


def main() -> None:
    name, mode, *settings = sys.argv[1:]
    pairs = [setting.split("=", 1) for setting in settings]
    roots = sys.path[:1] = [value for key, value in pairs if key == "PATH"]
    sys.meta_path.insert(0, BuiltFinder(dict(pairs), roots))
    expected = sys.stdin.buffer.read().decode().split()
    if mode == "alone":
        stand_in_for_parents(name, roots, dict(pairs))
    before = mapped_files()
    __import__(name)
    for compiled in (value for key, value in pairs if key == "COMPILED"):
        __import__(compiled)
        if isinstance(getattr(sys.modules[compiled], "__loader__", None), SourceFileLoader):
            report("interpreted", compiled)
    for path in sorted(mapped_files() - before):
        report("mapped", path)
    for module in list(sys.modules.values()):
        file = str(getattr(module, "__dict__", {}).get("__file__"))
        if file.endswith(".py") and file.startswith(tuple(roots)) and "/site-packages/" not in file:
            report("ran", file)
    for dotted in expected:
        found = sys.modules[name]
        try:
            for part in dotted.split("."):
                found = getattr(found, part)
        except AttributeError:
            report("lacks", dotted)
    if getattr(sys, "_is_gil_enabled", lambda: True)():
        report("gil")
    report("imported")


main()
