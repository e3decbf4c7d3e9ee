"""What the scripts that drive a generator share.

Each runs in the project's root under the target interpreter, for extbuild and for make alike.
"""

import argparse
import importlib.util
import os
import re
import sys
import sysconfig
from collections.abc import Iterable
from typing import NoReturn

# The exit status for a generator that is not installed, or too old.
MISSING = 3

# As in guard.c.
_MODULUS = 2**55 - 55


class Request(argparse.Namespace):
    """The command line."""

    name: str  # of the binary that is being made
    init: str  # its entry point
    root: str  # the folder from which the modules are imported
    work: str
    depfile: str
    site: str | None  # where to find the generator if the interpreter has none
    modules: list[list[str]]  # each a name and a source
    soname: str
    link: list[str]  # for a generator that links: the guard's object, and the version script
    options: list[str]  # for the generator


def parse_request() -> Request:
    parser = argparse.ArgumentParser()
    for name in ("name", "init", "root", "work", "depfile", "site", "soname"):
        parser.add_argument(f"--{name}")
    parser.add_argument("--module", dest="modules", action="append", type=lambda text: text.split("=", 1))
    parser.add_argument("--link", action="append")
    parser.add_argument("--option", dest="options", action="append", default=[])
    return parser.parse_args(namespace=Request())


def find_generator(request: Request, package: str, version_file: str, oldest: tuple[int, int]) -> list[str]:
    """Make the package importable, and return the files that change when it is installed anew."""
    if request.site and importlib.util.find_spec(package) is None:
        sys.path.insert(1, request.site)
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        _missing(f"{package} is not installed")
    path = os.path.join(os.path.dirname(spec.origin), version_file)
    found = re.search(r"^(?:__version__ = .|Nuitka V)(\d+)\.(\d+)", read_text(path), re.MULTILINE)
    if found and (int(found[1]), int(found[2])) < oldest:
        _missing(f"{package} {found[1]}.{found[2]} is too old")
    return [path, os.path.join(sysconfig.get_path("platlib"), package, version_file)]


def _missing(cause: str) -> NoReturn:
    print(cause, file=sys.stderr)
    sys.exit(MISSING)


def read_text(path: str) -> str:
    with open(path, encoding="utf-8", errors="surrogateescape") as file:
        return file.read()


def write_text(path: str, text: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", encoding="utf-8", errors="surrogateescape") as file:
        file.write(text)


def from_project(path: str) -> str:
    """Spell a file of the project relatively, so that another checkout reads its own."""
    relative = os.path.relpath(path)
    return path if relative.startswith("..") else relative


def write_depfile(request: Request, output: str, read: Iterable[str]) -> None:
    """List what was read for make. Files that would matter if they appeared are in comments too, for extbuild."""

    def escaped(path: str) -> str:
        return re.sub(r"([ #:])", r"\\\1", path).replace("$", "$$")

    paths = sorted({from_project(path) for path in read})
    present = [escaped(path) for path in paths if os.path.exists(path)]
    lines = [f"{escaped(output)}: {' '.join(present)}", *(f"{path}:" for path in present)]
    absent = [path for path in paths if not os.path.exists(path)]
    lines += [f"{escaped(output)}: $(wildcard {escaped(path)})" for path in absent]
    lines += [f"# absent: {path}" for path in absent]
    write_text(request.depfile, "\n".join(lines) + "\n")


def c_string(text: str) -> str:
    plain = re.compile(rb"[\w ./-]")
    return '"' + "".join(chr(b) if plain.match(bytes([b])) else f"\\{b:03o}" for b in os.fsencode(text)) + '"'


def _fingerprint(path: str) -> int:
    with open(path, "rb") as file:
        return int.from_bytes(b"\1" + file.read(), "big") % _MODULUS


def write_entry(request: Request, compiled_in: Iterable[str], init: str = "eb_compiled_init") -> str:
    """Write the binary's entry point, which calls `init` only while these files are unchanged."""
    own = dict(request.modules).get(request.name)
    depth = request.name.count(".") + (own is not None and os.path.basename(own) == "__init__.py")
    rows = []
    for path in sorted({os.path.relpath(path, request.root) for path in compiled_in}):
        if not path.startswith("../"):
            rows.append(f"    {{{c_string(path)}, {_fingerprint(os.path.join(request.root, path))}u}},\n")
    entry = os.path.join(request.work, "entry.c")
    write_text(
        entry,
        read_text(os.path.join(os.path.dirname(__file__), "guard.h"))
        + f"\nvoid *{init}(void);\n\nstatic const eb_source sources[] = {{\n{''.join(rows)}    {{0, 0}},\n}};\n\n"
        + f"EB_EXPORT void *{request.init}(void) {{ return eb_guard(sources, {depth}, {init}); }}\n",
    )
    return entry
