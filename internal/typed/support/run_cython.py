"""Write one module as C or C++ with Cython."""

import os
import sys

from generating import Request, find_generator, parse_request, read_text, write_depfile, write_entry, write_text


def watch_lookups() -> set[str]:
    """Return a set that gains each file that Cython reads or looks for. Its own depfile has only some."""
    seen: set[str] = set()
    exists = os.path.exists

    def note(path: object) -> None:
        if isinstance(path, str) and path.endswith((".pxd", ".pxi", ".pyx")):
            seen.add(path)

    def noting_exists(path: str) -> bool:
        note(path)
        return exists(path)

    os.path.exists = noting_exists  # type: ignore[assignment]
    sys.addaudithook(lambda event, args: note(args[0]) if event == "open" else None)
    return seen


def main(request: Request) -> None:
    installation = find_generator(request, "Cython", "Shadow.py", (3, 1))
    [(name, source)] = request.modules
    stem = os.path.join(request.work, "generated")
    output = stem + (".cpp" if "--cplus" in request.options else ".c")
    lookups = watch_lookups()
    from Cython.Compiler import Main

    sys.argv[1:] = [
        "-3",
        f"--module-name={name}",
        f"--output-file={output}",
        *request.options,
        os.path.join(".", source),
    ]
    Main.main(command_line=1)  # type: ignore[no-untyped-call]

    for suffix in (".h", "_api.h"):
        text = ""
        if os.path.exists(stem + suffix):
            text = read_text(stem + suffix)
            os.remove(stem + suffix)
        write_text(os.path.join(request.work, "include", name.rpartition(".")[2] + suffix), text)
    own = os.path.dirname(installation[0]) + os.sep
    read = [path for path in lookups if not path.startswith(own)]
    if source.endswith(".py"):
        write_entry(request, [source, *(path for path in read if os.path.exists(path) and "site-packages" not in path)])
    write_depfile(request, output, [*installation, *read, os.path.splitext(source)[0] + ".pxd"])


if __name__ == "__main__":
    main(parse_request())
