"""The steps of bundling that take a Python. The first argument names one, and the rest are its own."""

import _imp
import importlib
import importlib.util
import json
import marshal
import os
import runpy
import sys


def compile_importer(folder: str) -> None:
    """Compile the sources that standard input gives by name, into a file that is named for this Python."""
    sources: dict[str, str] = json.load(sys.stdin.buffer)
    bytecode = {name: marshal.dumps(compile(text, f"<{name}>", "exec", optimize=2)) for name, text in sources.items()}
    name = importlib.util.MAGIC_NUMBER.hex() + _imp.extension_suffixes()[0].removesuffix(".so")
    with open(os.path.join(folder, name), "wb") as file:
        marshal.dump(bytecode, file)


def compile_main(path: str) -> None:
    """Write the source on standard input as bytecode that is never checked against it."""
    source, unchecked_hash = sys.stdin.buffer.read(), (1).to_bytes(4, "little")
    header = importlib.util.MAGIC_NUMBER + unchecked_hash + importlib.util.source_hash(source)
    with open(path, "wb") as file:
        file.write(header + marshal.dumps(compile(source, "__main__.py", "exec")))


def write_database(bundle: str, database: str, when: str) -> None:
    """Copy a zip into a new SQLite Archive."""
    import sqlite3
    import zipfile
    import zlib

    connection = sqlite3.connect(database)
    connection.executescript(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
        "CREATE TABLE sqlar(name TEXT PRIMARY KEY, mode INT, mtime INT, sz INT, data BLOB)"
    )
    with connection, zipfile.ZipFile(bundle) as archive:
        for info in archive.infolist():
            content = archive.read(info)
            data = min(content, zlib.compress(content), key=len)
            row = (info.filename, info.external_attr >> 16, int(when), len(content), data)
            connection.execute("INSERT INTO sqlar VALUES (?, ?, ?, ?, ?)", row)
    connection.close()


def find_main(bundle: str, main: str, dependencies: str) -> None:
    """Import the function that a bundle is to call, as the bundle will."""
    sys.path.insert(0, bundle)
    runpy.run_module("_extbuild_main")
    module, _, attributes = main.partition(":")
    spec = importlib.util.find_spec(module.partition(".")[0])
    if spec is None or not (spec.origin or "".join(spec.submodule_search_locations or [])).startswith(bundle):
        sys.exit(f"the bundle has no module {module}")
    try:
        found = importlib.import_module(module)
    except ModuleNotFoundError as error:
        from importlib.metadata import distributions

        is_own = importlib.util.find_spec((error.name or module).partition(".")[0]) is not None
        if is_own or all(any(distributions(name=name)) for name in dependencies.split()):
            raise
        return  # users will have the dependency that this Python lacks
    for attribute in attributes.split("."):
        found = getattr(found, attribute)
    if not callable(found):
        sys.exit(f"{main} is not a function")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
