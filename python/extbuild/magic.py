"""The cell magic `%%extbuild`."""

import argparse
import hashlib
import json
import os
import re
import shlex
import sys
from typing import Any, NoReturn

from . import find_program, loader, rebuild
from .stores.disk import keep
from .stores.store import Folder

_SUFFIXES = {"c++": ".cpp", "c": ".c", "cython": ".pyx"}
# The options that stand for keys of a [[module]] table.
_LISTS = {"-I": "include-dirs", "-D": "defines", "-l": "libraries", "-L": "library-dirs"}
_LONG_LISTS = ("cflags", "cxxflags", "ldflags", "pkg-config", "python-includes")
# Comments match too, so that a mention in one is passed over.
_OWN_INIT = r"(?s)/\*.*?\*/|//[^\n]*|\b(?:PyInit_|PYBIND11_MODULE\s*\(\s*)(\w+)"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise sys.modules["IPython.core.error"].UsageError(f"{message}\n{self.format_usage()}")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="%%extbuild", description="Compile a cell, and put its public names in scope.", add_help=False
    )
    parser.add_argument("--lang", choices=_SUFFIXES, default="c++", help="the default is c++")
    for flag, key in _LISTS.items():
        parser.add_argument(flag, dest=key, action="append", default=[], metavar="X", help=f"add to {key}")
    for key in _LONG_LISTS:
        parser.add_argument(f"--{key}", dest=key, action="append", default=[], metavar="X", help=f"add to {key}")
    return parser


def register(shell: Any) -> None:
    def extbuild(line: str, cell: str) -> None:
        module = _compile(vars(_parser().parse_args(shlex.split(line))), cell)
        public = [name for name in vars(module) if not name.startswith("_")]
        shell.push({name: getattr(module, name) for name in getattr(module, "__all__", public)})

    extbuild.__doc__ = _parser().format_help()
    shell.register_magic_function(extbuild, "cell")


def _compile(options: dict[str, Any], cell: str) -> Any:
    source = "cell" + _SUFFIXES[options.pop("lang")]
    options["include-dirs"].append(".")
    for key in ("include-dirs", "library-dirs"):
        options[key] = [os.path.abspath(folder) for folder in options[key]]
    digest = hashlib.sha256(repr((source, options, cell)).encode()).hexdigest()
    own_name = next(filter(None, re.findall(_OWN_INIT, cell)), "")
    name = own_name or f"_cell_{digest[:12]}"
    table = {"name": name, "sources": [source], **options}
    if not own_name and source != "cell.pyx":
        table["bind"] = [source]
    # JSON's strings and lists are TOML's too.
    keys = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in table.items() if value]
    folder = Folder(digest)
    # The blank line stands for the magic's own, so that messages count lines as the notebook does.
    for file, text in {source: f"\n{cell}\n", "extbuild.toml": "[[module]]\n" + "".join(keys)}.items():
        if not os.path.exists(f"{folder.path}/{file}") and not keep(folder, file, [text.encode()]):
            raise ImportError("extbuild has nowhere to build\nhint: name a writable folder in $EXTBUILD_CACHE")
    try:
        binaries, said = rebuild.build(find_program, folder.path, name, [], dict(os.environb))
    except ImportError as error:
        # IPython shows this in place of a traceback through the magic's own frames.
        error._render_traceback_ = str(error).splitlines  # type: ignore[attr-defined]
        raise
    sys.stderr.writelines(line for line in said.splitlines(keepends=True) if not line.startswith("built "))
    return loader.load(name, binaries[name])
