"""Bring a project's modules up to date just before Python imports one of them.

An editable install carries a copy of this file, and loads it whenever Python starts. So it
imports nothing of extbuild, and nothing that Python has not loaded by then.
"""

import os
import sys


def build(program: str, arguments: list[str], module: str, defaults: dict[str, str]) -> None:
    """Run `extbuild build` for this interpreter, with defaults for its environment.

    It prints one line if something was built. If the build fails it raises ImportError
    with the diagnostics, so that old code never runs instead.
    """
    status, output = _run([program, "build", f"--python={sys.executable}", *arguments], {**defaults, **os.environ})
    if status != 0:
        raise ImportError(f"extbuild cannot build {module}:\n{output.rstrip()}", name=module)
    built = [line.removeprefix("built ") for line in output.splitlines() if line.startswith("built ")]
    if built and sys.stderr is not None:
        print("extbuild: built", ", ".join(built), file=sys.stderr)


def _run(argv: list[str], environment: dict[str, str]) -> tuple[int, str]:
    """Importing subprocess would take longer than a build that has nothing to do."""
    reader, writer = os.pipe()
    with open(reader, "rb") as pipe:
        try:
            redirections = [(os.POSIX_SPAWN_DUP2, writer, 1), (os.POSIX_SPAWN_DUP2, writer, 2)]
            child = os.posix_spawn(argv[0], argv, environment, file_actions=redirections)
        except OSError as error:
            return 1, str(error)
        finally:
            os.close(writer)
        output = pipe.read().decode(errors="replace")
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), output


class RebuildFinder:
    """Builds a project when one of its modules is looked for, and then finds nothing.

    The import goes on to the usual finders, so other tools' hooks still see it.
    """

    def __init__(self, program: str, root: str, modules: list[str], defaults: dict[str, str]) -> None:
        self.program = program
        self.root = root
        self.modules = frozenset(modules)
        self.defaults = defaults

    def install(self) -> None:
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        # extbuild sets the variable for its own trial imports, during which it holds the project's lock.
        if name in self.modules and os.environ.get("EXTBUILD_REBUILD") != "0":
            build(self.program, [f"--directory={self.root}"], name, self.defaults)
            import importlib

            importlib.invalidate_caches()
