"""Check a group of modules with mypy, and write them as one C file with mypyc.

This calls mypyc's own stages. Its mypycify() would import setuptools, and would check
the standard library's stubs anew each time.
"""

import hashlib
import os
import re
import sys
from typing import NoReturn

from generating import Request, parse_request, read_text, write_depfile, write_entry, write_text
from mypyc_runtime import after_header, find_mypy, runtime_file

REQUEST = parse_request()
INSTALLATION = find_mypy(REQUEST)

from mypy import build, defaults  # noqa: E402
from mypy.errors import CompileError  # noqa: E402
from mypy.main import process_options  # noqa: E402
from mypy.modulefinder import BuildSource  # noqa: E402
from mypy.nodes import MypyFile  # noqa: E402
from mypy.options import Options  # noqa: E402
from mypy.plugin import Plugin, ReportConfigContext  # noqa: E402
from mypyc.codegen import emitmodule  # noqa: E402
from mypyc.common import RUNTIME_C_FILES  # noqa: E402
from mypyc.errors import Errors  # noqa: E402
from mypyc.irbuild.mapper import Mapper  # noqa: E402
from mypyc.options import CompilerOptions  # noqa: E402

TYPESHED = os.path.join(os.path.dirname(INSTALLATION[0]), "typeshed", "")

# The words of compiler-args that are for mypyc. The rest are for mypy.
STRIP_ASSERTS, STRICT_DUNDERS = "--strip-asserts", "--strict-dunder-typing"


class GroupPlugin(Plugin):
    """Lets mypy take everything from its cache but the modules to compile, whose trees mypyc needs."""

    def __init__(self, options: Options, group: list[str]) -> None:
        super().__init__(options)
        self.group = group

    def report_config_data(self, ctx: ReportConfigContext) -> str | None:
        if ctx.id in self.group:
            return "stale" if ctx.is_check else "compiled"
        if ctx.path.startswith(TYPESHED) or not os.path.isfile(ctx.path):
            return None
        # mypy itself misses an edit that keeps a file's size and second.
        with open(ctx.path, "rb") as file:
            return hashlib.sha256(file.read()).hexdigest()

    def get_additional_deps(self, file: MypyFile) -> list[tuple[int, str, int]]:
        """mypyc compiles a group together only if mypy takes it for one import cycle."""
        return [(10, name, -1) for name in self.group] if file.fullname in self.group else []


def fail(messages: list[str]) -> NoReturn:
    sys.exit("\n".join(messages))


def mypy_options(request: Request) -> Options:
    words = [word for word in request.options if word not in (STRIP_ASSERTS, STRICT_DUNDERS)]
    # Any target keeps mypy from looking for those of its config, which an sdist may lack.
    _, options = process_options([*words, "--module=builtins"], mypyc=True)
    if not options.strict_optional:
        fail(["error: mypyc cannot compile without strict_optional"])
    options.python_version = sys.version_info[:2]
    options.export_types = options.preserve_asts = options.incremental = options.show_traceback = True
    options.cache_dir = os.path.join(request.work, "mypy-cache")
    for name, _ in request.modules:
        options.per_module_options.setdefault(name, {})["mypyc"] = True
    return options


def with_recursion_inline(code: str) -> str:
    """Let the C compiler unroll functions that call themselves, as it does with the runtime in the same file."""

    def mark(function: re.Match[str]) -> str:
        return "inline " + function[0] if function["name"] in function["body"] else function[0]

    return re.sub(r"(?m)^\w[\w ]* \*?(?P<name>CPyDef_\w+\().*\) \{\n(?P<body>(?:(?!\}).*\n)*)", mark, code)


def translate(request: Request, sources: list[BuildSource], result: build.BuildResult) -> str:
    group = request.name.removesuffix("__mypyc")
    settings = CompilerOptions(
        strip_asserts=STRIP_ASSERTS in request.options, strict_dunder_typing=STRICT_DUNDERS in request.options
    )
    errors, mapper = Errors(result.manager.options), Mapper({source.module: group for source in sources})
    result.manager.errors.set_file("<mypyc>", module=None, scope=None, options=result.manager.options)
    modules = emitmodule.compile_modules_to_ir(result, mapper, settings, errors)
    if errors.num_errors:
        fail(errors.new_messages())
    print(*errors.new_messages(), sep="\n", file=sys.stderr)
    written = emitmodule.compile_ir_to_c([(sources, group)], modules, result, mapper, settings)[group]
    files = {os.path.basename(name): text for name, text in written} | dict.fromkeys(RUNTIME_C_FILES, "")
    main_file = next(text for name, text in written if name.endswith(".c"))
    fast_paths = read_text(os.path.join(os.path.dirname(__file__), "mypyc_fast.h"))
    rename = f"#define PyInit_{group.rpartition('.')[2]}__mypyc eb_compiled_init\n"
    return after_header(
        with_recursion_inline(main_file),
        lambda name: files[name] if name in files else runtime_file(name),
        fast_paths + rename,
    )


def main(request: Request) -> None:
    options = mypy_options(request)
    sources = [BuildSource(path, name, base_dir=request.root) for name, path in sorted(request.modules)]
    try:
        result = build.build(sources, options, extra_plugins=[GroupPlugin(options, [each.module for each in sources])])
    except CompileError as error:
        fail(error.messages)
    if any(": error:" in message for message in result.errors):
        fail(result.errors)
    output = os.path.join(request.work, "generated.c")
    write_text(output, translate(request, sources, result))

    imported = [state.path for state in result.graph.values() if state.path and not state.path.startswith(TYPESHED)]
    imported = [path for path in imported if os.path.isfile(path)]
    # The value of another module's Final is copied into the compiled code.
    constants = [path for path in imported if "site-packages" not in path and "Final" in read_text(path)]
    own = [path for _, path in request.modules]
    write_entry(
        request, own + constants, "eb_member_init" if request.name in dict(request.modules) else "eb_compiled_init"
    )
    stubs = [path + "i" for path in imported if path.endswith(".py")]
    configs = [*defaults.CONFIG_NAMES, *defaults.SHARED_CONFIG_NAMES, *filter(None, [options.config_file])]
    write_depfile(request, output, INSTALLATION + imported + stubs + configs)


if __name__ == "__main__":
    main(REQUEST)
    sys.stderr.flush()
    os._exit(0)  # freeing mypy's trees would take a tenth of the run
