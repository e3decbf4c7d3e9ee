"""Bring a module up to date just before Python imports it.

An editable install carries a copy of this file, and loads it whenever Python starts. So it
imports nothing of extbuild, and nothing that Python has not loaded by then.

`extbuild hook` builds, and leaves a receipt of all that its answer rests on. While that
holds, no process is started. internal/build/receipt.go gives the layout.
"""

import _imp
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

# Shells change these all the time. Any other variable might steer a build.
_RESTLESS = {b"_", b"PWD", b"OLDPWD", b"SHLVL"}


def is_paused() -> bool:
    """extbuild sets this for the Pythons that it runs, while it holds a project's lock."""
    return os.environ.get("EXTBUILD_REBUILD") == "0"


def current(
    program: "Callable[[], str]", root: str, name: str, source: str = "", defaults: dict[str, str] | None = None
) -> dict[str, str]:
    """Build a module of root's config, or else one source file, if it is stale.

    Return the path of each binary by its module's name: none if the config lacks the name.
    A failed build raises ImportError with the diagnostics, so that old code never runs instead.
    """
    environment = {os.fsencode(key): os.fsencode(value) for key, value in (defaults or {}).items()} | os.environb
    settings = [key + b"=" + value for key, value in environment.items() if key not in _RESTLESS]
    key = _hash(b"\0".join([*map(os.fsencode, (__file__, root, source, sys.version)), *sorted(settings)]))
    receipt = f"{root}/.extbuild/receipts/{name}-{_hash(os.fsencode(sys.executable + source))}"
    binaries = _vouched_for(receipt, key)
    if binaries is None:
        arguments = [f"--receipt={receipt}", f"--key={key}", f"--source={source}"]
        binaries, said = build(program, root, name, arguments, environment)
        lines = [line for line in said.splitlines() if line.startswith(("built ", "left out "))]
        if lines and sys.stderr is not None:
            print("extbuild:", ", ".join(lines), file=sys.stderr)
    return binaries


def build(
    program: "Callable[[], str]", root: str, name: str, arguments: list[str], environment: dict[bytes, bytes]
) -> tuple[dict[str, str], str]:
    """Return the binaries, and what extbuild said on the way."""
    # In a program that embeds Python, such as uWSGI, sys.executable may be that program.
    python = sys.executable if "python" in os.path.basename(sys.executable) else sys.prefix
    try:
        argv = [program(), "hook", f"--directory={root}", f"--python={python}", *arguments, "--", name]
        output = without_import_lock(lambda: _run(argv, environment))
    except OSError as error:
        output = str(error).encode()
    said, succeeded, answer = output.rpartition(b"\0extbuild answers\0")
    if not succeeded:
        raise ImportError(f"extbuild cannot build {name}:\n{output.decode(errors='replace').rstrip()}", name=name)
    binaries = _binaries(answer)
    for path in binaries.values():
        if "." + os.path.basename(path).partition(".")[2] not in _imp.extension_suffixes():
            hint = "hint: set sys.executable to the interpreter of this version"
            raise ImportError(f"extbuild cannot build {name}: {python} is another Python\n{hint}", name=name)
    return binaries, said.decode(errors="replace")


def _hash(text: bytes) -> str:
    """Importing hashlib would take longer than checking a receipt."""
    return _imp.source_hash(0, text).hex()


def _binaries(answer: bytes) -> dict[str, str]:
    fields = os.fsdecode(answer).split("\0")
    return dict(zip(fields[::2], fields[1::2], strict=False))


def _vouched_for(receipt: str, key: str) -> dict[str, str] | None:
    try:
        with open(receipt, "rb", buffering=0) as file:
            saved_key, answer, files, folders, _end = file.read().split(b"\0\0")
        if saved_key != key.encode():
            return None
        fields = files.split(b"\0")
        for path, state in zip(fields[::2], fields[1::2], strict=True):
            if _state(path) != state:
                return None
        fields = folders.split(b"\0")
        for path, state, names in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
            if _state(path) != state and b"/".join([b".", *sorted(os.listdir(path))]) != names:
                return None
    except (OSError, ValueError):
        return None
    return _binaries(answer)


def _state(path: bytes) -> bytes:
    try:
        status = os.stat(path)
    except OSError:
        return b"0 0 0"
    return b"%d %d %d" % (status.st_ino, status.st_size, status.st_ctime_ns)


def names_in(config: str) -> set[str]:
    """Return each value of a `name` key, and for a dotted one its first part with the dot.

    A TOML parser takes longer to import than all else here, and Python 3.10 has none.
    """
    with open(config, "rb", buffering=0) as file:
        text = file.read().translate(bytes.maketrans(b"'", b'"'), b" \t").replace(b'"name"', b"name")
    if config.endswith("pyproject.toml") and b"tool.extbuild" not in text.replace(b'"', b""):
        return set()
    names = {rest.lstrip(b'"').partition(b'"')[0].decode(errors="replace") for rest in text.split(b'name="')[1:]}
    return names | {name.partition(".")[0] + "." for name in names if "." in name}


def replaced_files() -> set[str]:
    """Return the paths of the libraries that this process has loaded, and that a newer file has since replaced."""
    try:
        with open("/proc/self/maps", "rb") as maps:
            lines = os.fsdecode(maps.read()).split("\n")
    except OSError:
        return set()
    return {line[line.index("/") :].removesuffix(" (deleted)") for line in lines if line.endswith(" (deleted)")}


def without_import_lock(work: "Callable[[], T]") -> "T":
    """Finders run under the lock of all imports, which other threads need during a long wait."""
    try:
        _imp.release_lock()
    except RuntimeError:
        return work()
    try:
        return work()
    finally:
        _imp.acquire_lock()


def _run(argv: list[str], environment: dict[bytes, bytes]) -> bytes:
    """Importing subprocess would take longer than a build that has nothing to do."""
    reader, writer = os.pipe()
    with open(reader, "rb") as pipe:
        try:
            redirections = [(os.POSIX_SPAWN_DUP2, writer, 1), (os.POSIX_SPAWN_DUP2, writer, 2)]
            child = os.posix_spawn(argv[0], argv, environment, file_actions=redirections)
        finally:
            os.close(writer)
        try:
            return pipe.read()
        except BaseException:
            import signal

            os.kill(child, signal.SIGTERM)
            raise
        finally:
            try:  # noqa: SIM105 (contextlib is not loaded)
                os.waitpid(child, 0)
            except ChildProcessError:  # the application ignores SIGCHLD
                pass


class RebuildFinder:
    """Builds a module of an editable install when it is looked for, and then finds nothing.

    The import goes on to the usual finders, so other tools' hooks still see it.
    """

    def __init__(self, program: str, config: str, modules: list[str], defaults: dict[str, str]) -> None:
        self.program = program
        self.config = config
        self.root = os.path.dirname(config)
        self.installed = frozenset(modules)
        self.defaults = defaults
        self.names: frozenset[str] | None = None
        self.found: set[str] = set()

    def install(self) -> None:
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def invalidate_caches(self) -> None:
        self.names = None

    def _may_build(self, name: str) -> bool:
        """The config may have gained a module since the install."""
        if self.names is None:
            try:
                self.names = self.installed | (names_in(self.config) - sys.stdlib_module_names)
            except OSError:
                self.names = self.installed
        return name in self.names and not is_paused()

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if not self._may_build(name):
            return
        binaries = current(lambda: self.program, self.root, name, defaults=self.defaults)
        # Python's own loader would hand out the old code again. extbuild.reload has another.
        is_again = name in self.found and (target is not None or name not in sys.modules)
        if is_again and replaced_files() & set(map(os.path.realpath, binaries.values())):
            hint = "hint: start Python again, or call extbuild.reload"
            raise ImportError(f"{name} has changed, and its old code is still loaded\n{hint}", name=name)
        self.found.add(name)
        # A folder's finder does not see a change within the tick in which it listed the folder.
        for entry, finder in list(sys.path_importer_cache.items()):
            if entry.startswith(self.root) and finder is not None and hasattr(finder, "invalidate_caches"):
                finder.invalidate_caches()
