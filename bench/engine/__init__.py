"""What the benchmarks of whole projects share: published sources, and Ninja with extbuild's own commands."""

import json
import shlex
from pathlib import Path

from bench.harness import Bench, Usage, remove, run


def unpack(bench: Bench, release: str, folder: Path) -> None:
    """Replace `folder` with a source distribution from PyPI, named as in `ujson-6.1.0`."""
    name, version = release.split("-")
    downloads = bench.work / "downloads" / release
    if not any(downloads.glob("*.tar.gz")):
        pip = [bench.venv("download").python, "-m", "pip", "download", "--no-deps", "--no-binary", name]
        run([*map(str, pip), "--dest", downloads, f"{name}=={version}"])
    remove(folder)
    folder.mkdir(parents=True)
    run(["tar", "-xf", next(downloads.glob("*.tar.gz")), "--strip-components=1"], folder)


def write_ninja(bench: Bench, project: Path, python: Path, name: str) -> None:
    """Write NAME.ninja, which compiles as extbuild would, into the folder NAME.

    Only a source at the top of the project gets Python's headers, so that ccache can share the rest.
    """
    bench.report.versions["ninja"] = run(["ninja", "--version"]).stdout.strip()
    run([bench.extbuild, "compile-commands", "--python", python], project)
    database = project / "compile_commands.json"
    entries = sorted(json.loads(database.read_text()), key=lambda entry: -(project / entry["file"]).stat().st_size)
    database.unlink()
    lines = [f"builddir = {name}", "rule link", "  command = cc -shared @$out.rsp -o $out"]
    lines += ["  rspfile = $out.rsp", "  rspfile_content = $in"]
    rules: dict[str, str] = {}
    for entry in entries:
        source, words = entry["file"], entry["arguments"][: entry["arguments"].index("-MD")]
        command = shlex.join(word for word in words if "/" not in source or "include/python3" not in word)
        if command not in rules:
            rules[command] = f"cc{len(rules)}"
            lines += [f"rule {rules[command]}", f"  command = $$LAUNCHER {command} -MD -MF $out.d -c $in -o $out"]
            lines += ["  depfile = $out.d", "  deps = gcc"]
        lines.append(f"build {name}/{source}.o: {rules[command]} {source}")
    lines.append(f"build {name}/module.so: link " + " ".join(f"{name}/{entry['file']}.o" for entry in entries))
    (project / f"{name}.ninja").write_text("\n".join(lines) + "\n")


def cold(bench: Bench, project: Path, *arguments: str | Path) -> Usage:
    """Run extbuild with nothing built and an empty cache."""
    run([bench.extbuild, "clean"], project)
    remove(bench.work / "cache")
    return run([bench.extbuild, *arguments], project, {"EXTBUILD_CACHE": bench.work / "cache"})
