"""Run the setup.py of the current folder as far as its call of setup(), and describe the project.

No extension is built. The last line of standard output is JSON, whose tables have the keys of
extbuild.toml and of pyproject.toml, and whose notes say what has no counterpart there.
"""

import copy
import glob
import json
import os
import re
import runpy
import sys
import sysconfig
import tempfile
from email.utils import getaddresses
from importlib import import_module
from importlib.util import find_spec
from itertools import filterfalse, takewhile
from pathlib import Path
from typing import Any

Table = dict[str, Any]

C_SUFFIXES = (".c", ".S")
CXX_SUFFIXES = (".cc", ".cpp", ".cxx", ".c++", ".C")
CYTHON_SUFFIXES = (".pyx", ".py")
OLDEST_STABLE_MINOR = 10

setuptools: Any = import_module("setuptools")
notes: list[str] = []


class Called(BaseException):
    """Carries the arguments of setup() past whatever handlers the script has."""


def as_list(value: Any) -> list[Any]:
    return [value] if isinstance(value, (str, os.PathLike, setuptools.Extension)) else list(value or [])


def qualified_name(path: Path) -> str:
    packages = takewhile(lambda folder: any(folder.glob("__init__.p*")), path.resolve().parents)
    return ".".join(reversed([path.stem, *(folder.name for folder in packages)]))


def list_cython_modules(module_list: Any, exclude: Any = None, **options: Any) -> list[Any]:
    """Stand in for cythonize, which would write C into the project and name that as the sources."""
    excluded = {local(file) for pattern in as_list(exclude) for file in glob.glob(pattern, recursive=True)}
    extensions = []
    for item in as_list(module_list):
        model = item if hasattr(item, "sources") else setuptools.Extension("*", [os.fspath(item)])
        model.language = model.language or options.get("language")
        level = {"language_level": options["language_level"]} if "language_level" in options else {}
        model.cython_directives = {**level, **(options.get("compiler_directives") or {})}
        if "*" not in model.name:
            extensions.append(model)
            continue
        for file in sorted(set(map(local, glob.glob(model.sources[0], recursive=True))) - excluded):
            extensions.append(copy.copy(model))
            extensions[-1].name, extensions[-1].sources = qualified_name(Path(file)), [file, *model.sources[1:]]
    return extensions


def setup_arguments() -> Table:
    def capture(**arguments: Any) -> None:
        raise Called(arguments)

    if not os.path.exists("setup.py"):
        return {}
    core: Any = import_module("distutils.core")
    setuptools.setup = core.setup = capture
    if find_spec("Cython"):
        cython: Any = import_module("Cython.Build")
        cython.cythonize = list_cython_modules
    sys.argv = ["setup.py", "build_ext"]
    sys.path[0] = os.getcwd()
    try:
        runpy.run_path(os.path.abspath("setup.py"), run_name="__main__")
    except Called as call:
        return dict(call.args[0])
    raise SystemExit("setup.py never called setup()")


def let_command_adjust(dist: Any) -> None:
    """A project's own build_ext often adds flags and folders. Run it only as far as each compile."""
    if "build_ext" not in dist.cmdclass or not dist.ext_modules:
        return
    with tempfile.TemporaryDirectory() as scratch:
        command = dist.get_command_obj("build_ext")
        command.build_lib = command.build_temp = scratch
        command.build_extension = lambda extension: None
        try:
            command.ensure_finalized()
            import_module("distutils.command.build_ext").build_ext.run(command)
        except Exception as error:
            notes.append(f"the project's build_ext failed, so flags that it adds are missing: {error}")
            return
    pythons_own = re.compile(r"/include/python3[^/]*$|^" + re.escape(os.path.join(sys.exec_prefix, "include")) + "$")
    for extension in dist.ext_modules:
        extension.include_dirs = [
            *extension.include_dirs,
            *filterfalse(pythons_own.search, command.compiler.include_dirs),
        ]
        extension.define_macros = [*extension.define_macros, *(m for m in command.compiler.macros if len(m) == 2)]


def local(path: Any) -> str:
    relative = os.path.relpath(path or ".")
    return str(path) if os.path.isabs(path) and relative.startswith("..") else relative


def include_keys(folders: list[Any]) -> Table:
    """A folder that an installed package gave must be asked for again in each environment."""
    keys: Table = {"include-dirs": [], "python-includes": []}
    for folder in map(os.fspath, folders):
        if package := re.search(r"/(?:site|dist)-packages/(\w+)/", os.path.abspath(folder)):
            keys["python-includes"].append(package[1])
        elif folder != sysconfig.get_path("include"):
            keys["include-dirs"].append(local(folder))
    return {key: list(dict.fromkeys(values)) for key, values in keys.items()}


def compile_keys(sources: list[Any], macros: list[Any], flags: list[str], language: str | None = None) -> Table:
    paths = [local(source) for source in sources]
    keys: Table = {
        "sources": paths,
        # To setuptools, a value of None is a macro with no value; some scripts leave it out.
        "defines": [m[0] if m[1] is None else f"{m[0]}={m[1]}" for m in macros if len(m) == 2],
    }
    # setuptools passes on Python's own flags, under which signed overflow wraps.
    flags = ["-fwrapv", *flags, *(f"-U{m[0]}" for m in macros if len(m) == 1)]
    if any(path.endswith(CYTHON_SUFFIXES) for path in paths):
        paths = [*paths, "generated.cpp" if language == "c++" else "generated.c"]
    if any(path.endswith(C_SUFFIXES) for path in paths):
        keys["cflags"] = [flag for flag in flags if not re.match(r"-std=\w+\+\+", flag)]
    if any(path.endswith(CXX_SUFFIXES) for path in paths):
        keys["cxxflags"] = [flag for flag in flags if not re.match(r"-std=\w+$", flag)]
    return keys


def stable_floor(name: str, defines: list[str], wheel_tag: str) -> str:
    minor = int(wheel_tag.removeprefix("cp3") or 0)
    for define in list(defines):
        macro, _, value = define.partition("=")
        if macro == "Py_LIMITED_API":
            defines.remove(define)
            minor = int(value, 16) >> 16 & 0xFF if value.startswith("0x") else minor
    if minor < OLDEST_STABLE_MINOR:
        notes.append(f"{name}: abi3 is set to 3.{OLDEST_STABLE_MINOR}, the oldest Python that extbuild builds for")
    return f"3.{max(minor, OLDEST_STABLE_MINOR)}"


def visibility(sources: list[Any]) -> list[str]:
    """extbuild hides symbols, and so an init function that is not declared as PyMODINIT_FUNC."""
    texts = [Path(source).read_text(errors="replace") for source in sources if os.path.isfile(source)]
    plain = r'(?m)^(?:extern "C"\s+)?PyObject\s*\*\s*PyInit_'
    return ["-fvisibility=default"] if any(re.search(plain, text) for text in texts) else []


def cython_keys(extension: Any) -> Table:
    if not any(str(source).endswith(CYTHON_SUFFIXES) for source in extension.sources):
        return {}
    directives = [f"-X{name}={value}" for name, value in getattr(extension, "cython_directives", {}).items()]
    return {"compiler": "cython", "compiler-args": directives + (["--cplus"] if extension.language == "c++" else [])}


def module_table(dist: Any, extension: Any) -> Table | None:
    name = ".".join(filter(None, [dist.ext_package, extension.name])).replace("/", ".")
    if others := [
        str(s) for s in extension.sources if not str(s).endswith(C_SUFFIXES + CXX_SUFFIXES + CYTHON_SUFFIXES)
    ]:
        notes.append(f"module {name} is left out: {others[0]} is not C, C++ or Cython")
        return None
    macros = [*extension.define_macros, *((macro,) for macro in extension.undef_macros)]
    flags = [*visibility(extension.sources), *extension.extra_compile_args]
    table = {
        "name": name,
        **compile_keys(extension.sources, macros, flags, extension.language),
        **cython_keys(extension),
        **include_keys(extension.include_dirs + (dist.include_dirs or [])),
        "uses": [library for library, _ in dist.libraries or []],
        "library-dirs": list(dict.fromkeys(map(local, extension.library_dirs + extension.runtime_library_dirs))),
        "objects": [local(path) for path in extension.extra_objects],
        "ldflags": extension.extra_link_args,
        "optional": bool(extension.optional),
    }
    table["libraries"] = [library for library in extension.libraries if library not in table["uses"]]
    if getattr(extension, "py_limited_api", False):
        _, wheel_tag = dist.get_option_dict("bdist_wheel").get("py_limited_api", ("", ""))
        table["abi3"] = stable_floor(name, table["defines"], wheel_tag or "")
    return table


def library_table(name: str, info: Table) -> Table:
    keys = compile_keys(info["sources"], info.get("macros") or [], info.get("cflags") or [])
    return {"name": name, **keys, **include_keys(info.get("include_dirs") or [])}


def package_table(dist: Any) -> Table:
    """Name the folders that setuptools installs, less the Python files in them that it does not."""
    command = dist.get_command_obj("build_py")
    with tempfile.TemporaryDirectory() as scratch:
        dist.get_command_obj("egg_info").egg_base = scratch
        command.ensure_finalized()
        modules = command.find_all_modules()
        data = [local(os.path.join(folder, name)) for _, folder, _, names in command.data_files for name in names]
    installed = {local(file) for _, _, file in modules} | set(data)
    roots = {local(file) for package, _, file in modules if not package}
    for top in {package.partition(".")[0] for package in [*(dist.packages or []), *(m[0] for m in modules)] if package}:
        folder = local(command.get_package_dir(top) or ".")
        if os.path.basename(folder) == top:
            roots.add(folder)
        else:
            notes.append(f"package {top} is left out: its folder, {folder}, must have its name")
    unwanted = set()
    for root in roots:
        for file in set(glob.glob(os.path.join(glob.escape(root), "**", "*.py"), recursive=True)) - installed:
            while not any(kept.startswith(os.path.dirname(file) + os.sep) for kept in installed):
                file = os.path.dirname(file)
            unwanted.add(file)
    native = [file for file in data if file.endswith((".h", ".hpp", ".so", ".a"))]
    return {"packages": sorted(roots), "exclude": sorted(unwanted), "include": sorted(native)}


def people(names: str | None, emails: str | None) -> list[Table]:
    found = [{"name": name, "email": email} for name, email in getaddresses([emails or ""]) if "@" in email]
    if names and len(found) == 1 and not found[0]["name"]:
        found[0]["name"] = names
    elif names:
        found.insert(0, {"name": names})
    return [{key: value for key, value in person.items() if value} for person in found]


def readme(meta: Any) -> str | None:
    if not meta.long_description:
        return None
    for path in sorted(glob.glob("README*")):
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            if file.read().strip() != meta.long_description.strip():
                notes.append(f"the long description is now just {path}")
        return path
    notes.append("the long description is left out: put it in a README, and name that as readme")
    return None


def requirements(dist: Any) -> tuple[list[str], Table]:
    """setuptools files a requirement that has a marker under the extra ":marker"."""
    groups = {"": [str(text) for text in dist.install_requires or []]}
    for key, texts in (dist.extras_require or {}).items():
        extra, _, marker = key.partition(":")
        groups.setdefault(extra, []).extend(f"{text}; {marker}" if marker else str(text) for text in texts)
    return groups.pop(""), groups


def project_table(dist: Any) -> Table:
    meta = dist.metadata
    dependencies, extras = requirements(dist)
    points: dict[str, Table] = {}
    for point in import_module("setuptools._entry_points").load(dist.entry_points or {}):
        points.setdefault(point.group, {})[point.name] = point.value
    urls = {"Homepage": meta.url, "Download": meta.download_url, **(meta.project_urls or {})}
    return {
        "name": meta.name,
        "version": meta.version and str(meta.version),
        "description": " ".join((meta.description or "").split()),
        "readme": readme(meta),
        "requires-python": str(dist.python_requires or ""),
        "license": getattr(meta, "license_expression", None) or meta.license,
        "authors": people(meta.author, meta.author_email),
        "maintainers": people(meta.maintainer, meta.maintainer_email),
        "keywords": meta.get_keywords(),
        "classifiers": meta.get_classifiers(),
        "dependencies": dependencies,
        "optional-dependencies": extras,
        "urls": {label: url for label, url in urls.items() if url},
        "scripts": points.pop("console_scripts", {}),
        "gui-scripts": points.pop("gui_scripts", {}),
        "entry-points": points,
    }


def note_the_rest(arguments: Table, dist: Any) -> None:
    for extension in dist.ext_modules or []:
        for macro, value in extension.define_macros:
            if dist.metadata.version and str(value).strip('"') == str(dist.metadata.version):
                notes.append(f"{macro} in defines holds today's version: change it with each release")
    if custom := sorted(arguments.get("cmdclass") or {}):
        notes.append(
            f"setup.py has its own {', '.join(custom)}: what that does, beyond setting flags, is not carried over"
        )
    for key in ("scripts", "data_files", "headers", "cffi_modules", "rust_extensions"):
        if arguments.get(key) or getattr(dist, key, None):
            notes.append(f"{key} is not carried over")
    if arguments:
        with open("setup.py", encoding="utf-8", errors="replace") as script:
            if re.search(r"\b(platform|environ|getenv|version_info|os\.name)\b", script.read()):
                notes.append("only the branches that setup.py took here are carried over: [[module.when]] holds others")


def main() -> Table:
    arguments = setup_arguments()
    commands = dict(arguments.get("cmdclass") or {})  # setuptools adds its own to it
    dist = setuptools.Distribution({**arguments, "cmdclass": commands, "script_name": "setup.py", "setup_requires": []})
    dist.parse_config_files()
    dist.set_defaults()
    let_command_adjust(dist)
    modules = [module_table(dist, extension) for extension in dist.ext_modules or []]
    note_the_rest(arguments, dist)
    return {
        "modules": [table for table in modules if table],
        "libraries": [library_table(name, info) for name, info in dist.libraries or []],
        "package": package_table(dist),
        "project": project_table(dist),
        "from_git": bool(arguments.get("use_scm_version")),
        "notes": notes,
    }


print("\n" + json.dumps(main(), default=str))
