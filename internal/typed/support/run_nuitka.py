"""Build one module with Nuitka, and link our entry point into it."""

import os
import shutil
import subprocess
import sys
import sysconfig

from generating import Request, find_generator, parse_request, write_depfile, write_entry


def main(request: Request) -> None:
    installation = find_generator(request, "nuitka", "Version.py", (2, 6))
    [(name, source)] = request.modules
    folder = os.path.join(request.work, "nuitka")
    shutil.rmtree(folder, ignore_errors=True)
    os.makedirs(folder)
    # Nuitka splits its flags at blanks, and links in a folder of its own below this one.
    entry, guard, exports = (
        os.path.join("..", os.path.basename(shutil.copy(path, folder)))
        for path in (write_entry(request, [source]), *request.link)
    )
    added = {
        "CCFLAGS": f"-D{request.init}=eb_compiled_init",
        "LDFLAGS": f"-fPIC {entry} {guard} -Wl,-soname={request.soname} -Wl,--version-script={exports}",
    }
    environment = os.environ | {key: f"{os.environ.get(key, '')} {value}" for key, value in added.items()}
    program = os.path.dirname(installation[0])
    search = [os.path.dirname(program), os.environ.get("PYTHONPATH", "")]
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, search))
    options = [
        "--mode=module",
        "--quiet",
        "--nofollow-imports",
        "--no-pyi-file",
        "--remove-output",
        f"--output-dir={folder}",
    ]
    command = [sys.executable, "-m", "nuitka", *options, *request.options, os.path.join(".", source)]
    if subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, check=False).returncode != 0:
        sys.exit(1)
    output = os.path.join(request.work, "module.so")
    os.replace(os.path.join(folder, name.rpartition(".")[2] + sysconfig.get_config_var("EXT_SUFFIX")), output)
    write_depfile(request, output, installation)


if __name__ == "__main__":
    main(parse_request())
