"""Import the modules of an unpacked wheel, as Python will once it is installed.

Arguments: the wheel's folder, the project's folder, the ABI part of the wheel's tag, the
names of the project's dependencies, those of its optional ones, then NAME=file for each
module. The last line of standard output starts with MARK, and gives the Python's version
and what came of it.
"""

import os
import sys

MARK = "\0extbuild "


def serves(abi: str) -> bool:
    python, flavour = abi.split("-")
    if flavour == "abi3":
        return sys.version_info.minor >= int(python.removeprefix("cp3")) and "t" not in sys.abiflags
    return flavour == f"cp3{sys.version_info.minor}{sys.abiflags}"


def is_in_tree(entry: str, project: str) -> bool:
    """An entry that leads to the project's sources would make up for what the wheel lacks."""
    path = os.path.realpath(entry) + os.sep
    return path.startswith(os.path.realpath(project) + os.sep) and f"{os.sep}lib{os.sep}python" not in path


def not_installed(dependencies: list[str]) -> list[str]:
    from importlib.metadata import distributions

    return [name for name in dependencies if not any(distributions(name=name))]


def import_or_load(name: str, file: str, wheel: str, dependencies: list[str], optional: list[str]) -> list[str]:
    """Return the missing dependencies that kept a module from being imported."""
    try:
        __import__(name)
    except ImportError as error:
        wanted = (error.name or "").partition(".")[0]
        # Extras are seldom installed, so one excuses only the import of its own name.
        namesakes = [project for project in optional if project.lower().replace("-", "_") == wanted.lower()]
        missing = not_installed(dependencies + namesakes)
        if not missing or (wanted and os.path.exists(os.path.join(wheel, wanted))):
            raise
        import ctypes

        ctypes.CDLL(file, os.RTLD_NOW)
        return missing
    origin = getattr(sys.modules[name].__spec__, "origin", None)
    if origin is None or not os.path.samefile(origin, file):
        raise ImportError(f"importing {name} loaded {origin}, not the wheel's binary")
    return []


def main() -> str:
    wheel, project, abi, dependencies, optional, *modules = sys.argv[1:]
    if not serves(abi):
        return "other"
    sys.path[:] = [wheel, *(entry for entry in sys.path if entry and not is_in_tree(entry, project))]
    missing = []
    for module in modules:
        name, _, file = module.partition("=")
        missing += import_or_load(name, os.path.join(wheel, file), wheel, dependencies.split(), optional.split())
    return " ".join(["needs", *sorted(set(missing))]) if missing else "imported"


print(f"\n{MARK}3.{sys.version_info.minor}{sys.abiflags} {main()}")
