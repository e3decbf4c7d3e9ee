"""Gather mypyc's runtime in two files, which are compiled side by side and then cached."""

import os
import re
from collections.abc import Callable

from generating import Request, find_generator, parse_request, read_text, write_depfile, write_text

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"]+)[>"].*$', re.MULTILINE)


def find_mypy(request: Request) -> list[str]:
    return find_generator(request, "mypy", "version.py", (1, 20))


def runtime_file(name: str) -> str | None:
    """Return the text of a file in mypyc's lib-rt, or in a folder of it."""
    import mypyc

    top = os.path.join(mypyc.__path__[0], "lib-rt")
    if os.path.isfile(path := os.path.join(top, name)):
        return read_text(path)
    for folder in sorted(os.listdir(top)):
        if os.path.isfile(path := os.path.join(top, folder, name)):
            return read_text(path)
    return None


def pasted(text: str, find: Callable[[str], str | None], within: tuple[str, ...] = ()) -> str:
    """Replace each #include by the file's text. The result does not depend on where mypy is installed."""

    def paste(match: re.Match[str]) -> str:
        if match[1] in within:
            return ""
        found = find(match[1])
        return match[0] if found is None else pasted(found, find, (*within, match[1]))

    return _INCLUDE.sub(paste, text)


def after_header(text: str, find: Callable[[str], str | None], patches: str = "") -> str:
    """Return a whole file: CPy.h, then the patches to it, then the text."""
    return pasted("#include <CPy.h>\n", find) + patches + pasted(text, find, ("CPy.h",))


def main() -> None:
    request = parse_request()
    read = find_mypy(request)
    from mypyc.common import RUNTIME_C_FILES

    for half in (2, 1):
        output = os.path.join(request.work, f"runtime{half}.c")
        includes = "".join(f"#include <{name}>\n" for name in RUNTIME_C_FILES[half - 1 :: 2])
        write_text(output, after_header(includes, runtime_file))
    write_depfile(request, output, read)


if __name__ == "__main__":
    main()
