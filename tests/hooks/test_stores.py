"""Importing from a zip, an SQLite Archive and an address."""

import hashlib
import os
import shutil
import sqlite3
import struct
import subprocess
import sys
import sysconfig
import time
import zipfile
import zlib

import pytest
from server import Server
from support import PYTHONS, REPO, hooked_code, module_source, need

RAN = {"pkg/__init__.py": "print('ran')"}
PACKAGE = {
    "pkg/__init__.py": "from . import sub\nfrom ._core import value\n",
    "pkg/sub/__init__.py": "from ..größe import fail\n",
    "pkg/größe.py": "\ufeffdef fail():\r\n    raise KeyError('a line of source')\r\n",
    "pkg/data/text.txt": "héllo " * 100,
    "pkg/empty.py": "",
    "space/portion.py": "name = __name__\n",
    "pkg-1.5.dist-info/METADATA": "Metadata-Version: 2.1\nName: pkg\nVersion: 1.5\n",
}
EXERCISE = """
import importlib.metadata, importlib.resources, inspect, pkgutil
import pkg, pkg.empty, space.portion
assert pkg.value() == 42 and space.portion.name == "space.portion"
walked = [(m.name, m.ispkg) for m in pkgutil.walk_packages(pkg.__path__, "pkg.")]
assert walked == [("pkg._core", False), ("pkg.empty", False), ("pkg.größe", False), ("pkg.sub", True)], walked
assert [m.name for m in pkgutil.iter_modules(sys.path[-1:])] == ["pkg"]
data = importlib.resources.files("pkg") / "data"
assert data.is_dir() and [file.name for file in data.iterdir()] == ["text.txt"] and not (data / "no").is_file()
text = (data / "text.txt").read_text("utf-8")
assert text == "héllo " * 100 == pkgutil.get_data("pkg", "data/text.txt").decode()
with importlib.resources.as_file(data / "text.txt") as path:
    assert path.read_text("utf-8") == text
assert "KeyError" in inspect.getsource(pkg.sub.fail)
assert importlib.metadata.version("pkg") == "1.5"
print(pkg._core.__file__)
"""


@pytest.fixture(scope="module")
def natives(tmp_path_factory):
    """An abi3 module that needs a vendored library, which needs another."""
    folder = tmp_path_factory.mktemp("natives")

    def link(name, source, *flags):
        command = ["cc", "-shared", "-fPIC", "-xc", "-", "-xnone", "-o", name, *flags]
        subprocess.run(command, input=source.encode(), cwd=folder, check=True)
        return (folder / name).read_bytes()

    include = ["-DPy_LIMITED_API=0x030A0000", "-I" + sysconfig.get_path("include")]
    return {
        "pkg.libs/libinner.so.1": link("inner", "int inner(void) { return 40; }", "-Wl,-soname,libinner.so.1"),
        "pkg.libs/libouter.so.1": link(
            "outer",
            "int inner(void); int outer(void) { return inner() + 2; }",
            *("inner", "-Wl,-soname,libouter.so.1,-rpath,$ORIGIN"),
        ),
        "pkg.libs/libunused.so": b"",
        "pkg/_core.abi3.so": link(
            "core",
            module_source("_core", "outer()", "int outer(void);"),
            *(*include, "outer", "-Wl,-rpath,$ORIGIN/../pkg.libs"),
        ),
    }


@pytest.fixture(autouse=True)
def cache(place):
    return place.own_cache()


@pytest.fixture
def server(place):
    with Server(place.path) as running:
        yield running


def pinned(server, file):
    return f"{server.url}/{file.name}#sha256={hashlib.sha256(file.read_bytes()).hexdigest()}"


def archived_by_sqlite3(place, files):
    place.write({f"tree/{name}": text.encode() if isinstance(text, str) else text for name, text in files.items()})
    place.run(need("sqlite3"), "app.sqlar", "-A", "--create", "--directory", "tree", ".")
    return place / "app.sqlar"


def entry_for(kind, place, server, files):
    if kind == "sqlite":
        archived_by_sqlite3(place, files)
        return "sqlite:///app.sqlar"
    archive = place.zip("app.pyz", files)
    return pinned(server, archive) if kind == "http" else "app.pyz"


@pytest.mark.parametrize("kind", ["zip", "sqlite", "http"])
def test_a_package_works_as_if_installed(place, server, natives, cache, kind):
    entry = entry_for(kind, place, server, PACKAGE | natives)
    oldest_and_newest = [path for label, path in PYTHONS.items() if label in ("3.10", "3.15")]
    for interpreter in [sys.executable, *oldest_and_newest]:
        assert place.hooked(EXERCISE, entry, interpreter=interpreter).stdout.startswith(str(cache))
        crash = place.hooked("import pkg; pkg.sub.fail()", entry, interpreter=interpreter, status=1)
        assert "raise KeyError('a line of source')" in crash.stderr
    (unpacked,) = cache.glob("folders/*/*/native")
    files = sorted(path.name for path in unpacked.rglob("*") if path.is_file())
    assert files == ["_core.abi3.so", "libinner.so.1", "libouter.so.1"]
    assert unpacked.parent.stat().st_mode & 0o777 == 0o700
    assert unpacked.parent.name == hashlib.sha256(next(place.path.glob("app.*")).read_bytes()).hexdigest()
    assert len(server.requests) == (kind == "http")


@pytest.mark.parametrize("kind", ["zip", "sqlite", "http"])
def test_from_memory_where_no_disk_is_writable(place, server, natives, kind):
    entry = entry_for(kind, place, server, PACKAGE | natives)
    place.write({"file": ""})
    for interpreter in [sys.executable, PYTHONS.get("3.15", sys.executable)]:
        done = place.hooked(EXERCISE, entry, interpreter=interpreter, env={"EXTBUILD_CACHE": "file/cache"})
        assert done.stdout.startswith("/proc/self/fd/")


def test_from_memory_where_the_disk_is_full(place, natives, cache):
    archive = place.zip("app.zip", PACKAGE | natives)
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    place.write({f"{cache}/folders/{digest[0]}/{digest}/native": "in the way of every write"})
    assert place.hooked(EXERCISE, archive).stdout.startswith("/proc/self/fd/")


@pytest.mark.parametrize("kind", ["zip", "sqlite", "http"])
def test_a_second_start_loads_no_standard_module(place, server, natives, kind):
    entry = entry_for(kind, place, server, PACKAGE | natives)
    time.sleep(0.05)
    code = f"""
import os, sys
before = set(sys.modules)
import extbuild; extbuild.install(); sys.path.append({entry!r}); import pkg
print(*(name for name in set(sys.modules) - before if not name.startswith(("extbuild", "pkg", "grp", "pwd"))))
"""
    assert "hashlib" in place.run(sys.executable, "-S", "-c", code).stdout
    assert place.run(sys.executable, "-S", "-c", code).stdout == ""


def test_numpy_and_markupsafe_from_their_published_wheels(place):
    folder = REPO / ".dev" / "wheels" / sys.implementation.cache_tag
    if len(list(folder.glob("*.whl"))) < 2:
        wanted = ["numpy==" + ("2.4.6" if sys.version_info >= (3, 11) else "2.2.6"), "markupsafe==3.0.3"]
        download = ["pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest", folder]
        subprocess.run([sys.executable, "-m", *download, *wanted], check=True)
    code = """
    import markupsafe, markupsafe._speedups, numpy
    assert ".whl/" in numpy.__file__ and ".whl/" in markupsafe.__file__
    print(*numpy.linalg.solve([[2, 0], [1, 1]], [4, 5]), numpy.fft.fft([1, 1])[0].real, markupsafe.escape("<a>"))
    """
    for env in ({}, {"EXTBUILD_CACHE": "/dev/null/cache"}):
        done = place.run(sys.executable, "-S", "-c", hooked_code(code, *folder.glob("*.whl")), env=env)
        assert done.stdout == "2.0 3.0 2.0 &lt;a&gt;"


def test_entries_of_every_form(place):
    place.zip("a.whl", {"a-1.data/platlib/a.py": "print('a')", "json.py": "print('hidden')"})
    place.zip("b", {"lib/b.py": "print('b')"}, zipfile.ZIP_STORED)
    database = archived_by_sqlite3(place, {"lib/c.py": "print('c')"}).rename(place / "what? #1%.db")
    code = f"""
import sys
sys.path[:0] = ["a.whl", "absent.zip", "b/lib/", {f"sqlite:///{database}/lib"!r}]
import colorsys, extbuild
extbuild.install()
import a, b, c, json
"""
    assert place.run(sys.executable, "-c", code).stdout.split() == ["a", "b", "c"]


def test_links_inside_an_archive(place):
    place.write({"tree/real.py": "print(__name__)"})
    (place / "tree/alias.py").symlink_to("real.py")
    archived_by_sqlite3(place, {})
    assert place.hooked("import alias", "sqlite:///app.sqlar").stdout == "alias"
    (place / "tree/out.py").symlink_to("../secret.py")
    archived_by_sqlite3(place, {})
    assert "out.py' leaves the archive" in place.refusal("alias", "sqlite:///app.sqlar")


def test_a_changed_archive_never_gives_old_code(place):
    archive = place.zip("app.zip", {"a.py": "print(1)"}, zipfile.ZIP_STORED)
    time.sleep(0.05)
    assert place.hooked("import a", archive).stdout == "1"
    before = archive.stat()
    place.zip("app.zip", {"a.py": "print(2)"}, zipfile.ZIP_STORED)
    os.utime(archive, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert place.hooked("import a", archive).stdout == "2"


def test_a_database_whose_changes_are_still_in_its_log(place):
    database = archived_by_sqlite3(place, {"a.py": "print(1)"})
    connection = sqlite3.connect(database, isolation_level=None)
    connection.execute("PRAGMA journal_mode = WAL")
    for number in "23":
        connection.execute("UPDATE sqlar SET data = ? WHERE name LIKE '%a.py'", (f"print({number})",))
        time.sleep(0.05)
        assert place.hooked("import a", f"sqlite://{database}").stdout == number
    connection.close()


def test_an_archive_that_changes_under_a_process(place):
    place.zip("app.zip", {"a.py": "", "b.py": "print('old b')", "c.py": "print('old c')"})
    place.zip("new.zip", {"c.py": "print('new c')", "d.py": "print('d')"})
    code = """
    import importlib, os, a
    os.rename("new.zip", "app.zip")
    import b
    importlib.invalidate_caches()
    import c
    open("app.zip", "wb").close()
    import d
    """
    done = place.hooked(code, "app.zip", status=1)
    assert done.stdout == "old b\nnew c" and "has changed while in use" in done.stderr


def test_a_damaged_cache_is_repaired(place, server, natives, cache):
    entry = entry_for("http", place, server, PACKAGE | natives)
    place.hooked("import pkg", entry)
    for file in cache.rglob("*"):
        if file.is_file():
            file.write_bytes(bytes(file.stat().st_size))
    assert place.hooked("import pkg; print(pkg.value())", entry).stdout == "42"


def test_the_cache_is_pruned(place, natives, cache):
    place.hooked("import pkg", place.zip("old.zip", PACKAGE | natives))
    (old,) = cache.glob("folders/*/*/native")
    os.utime(old.parent, (0, 0))
    place.hooked("import pkg", place.zip("new.zip", PACKAGE | natives | {"more": ""}))
    assert not old.exists() and len(list(cache.glob("folders/*/*/native"))) == 1
    place.run("extbuild", "cache", "--clear")
    assert not list(cache.glob("folders/*/*"))


def test_many_processes_fetch_once_and_unpack_together(place, server, natives):
    code = hooked_code("import pkg; print(pkg.value())", entry_for("http", place, server, PACKAGE | natives))
    children = [place.start(sys.executable, "-S", "-c", code) for _ in range(8)]
    assert [child.communicate(timeout=120) for child in children] == [("42\n", "")] * 8
    assert len(server.requests) == 1


@pytest.mark.parametrize("kind", ["zip", "sqlite", "http"])
def test_large_files_are_streamed(place, server, natives, kind):
    if kind == "sqlite" and sys.version_info < (3, 11):
        kind = "zip"  # its sqlite3 reads only whole values
    padded = {"pkg.libs/libinner.so.1": natives["pkg.libs/libinner.so.1"] + bytes(40_000_000)}
    entry = entry_for(kind, place, server, PACKAGE | natives | padded)
    if kind == "http":
        entry = pinned(server, place.zip("app.pyz", PACKAGE | natives | padded, zipfile.ZIP_STORED))
    code = "import pkg; print(*[line.split()[1] for line in open('/proc/self/status') if 'VmHWM' in line])"
    assert int(place.run(sys.executable, "-S", "-c", hooked_code(code, entry)).stdout) < 40_000


def test_a_module_for_other_pythons(place, natives):
    place.zip("other.whl", {"a.cpython-39-x86_64-linux-gnu.so": "", "a.cpython-38-darwin.so": ""})
    assert "only for cpython-38-darwin, cpython-39-x86_64-linux-gnu, and this" in place.refusal("a", "other.whl")
    place.zip("newer.whl", PACKAGE | natives | {"pkg-1.5.dist-info/WHEEL": "Tag: cp399-abi3-linux_x86_64\n"})
    assert "pkg._core only for abi3 from 3.99" in place.refusal("pkg", "newer.whl")
    if "3.14t" in PYTHONS:
        place.zip("abi3.whl", PACKAGE | natives)
        assert "only for abi3" in place.refusal("pkg", "abi3.whl", interpreter=PYTHONS["3.14t"])


def refused(place, entry, **options):
    message = place.refusal("pkg", entry, **options)
    assert not message.startswith("ran")
    return message


@pytest.mark.parametrize("kind", ["zip", "sqlite"])
def test_a_truncated_archive(place, kind):
    entry = entry_for(kind, place, None, RAN | {"filler": os.urandom(20_000)})
    (file,) = place.path.glob("app.*")
    whole = file.read_bytes()
    for size in (0, len(whole) // 2, len(whole) - 7):
        file.write_bytes(whole[:size])
        assert refused(place, entry).startswith(f"{file}: this is not a whole")


@pytest.mark.parametrize("kind", ["zip", "sqlite"])
def test_random_damage_gives_the_right_code_or_an_import_error(place, kind):
    source = b"value = 12345\n" * 20
    if kind == "zip":
        place.zip("app.zip", {zipfile.ZipInfo("a.py"): source, zipfile.ZipInfo("folder/b.py"): ""})
    else:
        database_of(place, [("a.py", len(source), zlib.compress(source)), ("folder/b.py", 0, b"")])
    (file,) = place.path.glob("app.*")
    code = f"""
    import os, random
    whole, chance, outcomes = open({file.name!r}, "rb").read(), random.Random(0), set()
    places = [i for i, byte in enumerate(whole) if byte or i < 400]
    for i in range(300):
        damaged = bytearray(whole)
        for at in chance.sample(places, 2):
            damaged[at] = chance.choice([0, 255, chance.randrange(256)])
        sys.path[-1] = f"{{i}}{file.suffix}"
        with open(sys.path[-1], "wb") as copy:
            copy.write(damaged)
        try:
            outcomes.add(__import__("a").value)
            del sys.modules["a"]
        except ImportError:
            outcomes.add("refused")
    print(*sorted(outcomes, key=str))
    """
    assert place.hooked(code, "", env={"EXTBUILD_CACHE": "/dev/null/cache"}).stdout == "12345 refused"


def test_a_truncated_library(place, natives):
    library = natives["pkg.libs/libinner.so.1"]
    place.zip("app.zip", PACKAGE | natives | {"pkg.libs/libinner.so.1": library[: len(library) // 3]})
    assert "libinner.so.1: this is not a whole ELF library" in refused(place, "app.zip")


def database_of(place, rows):
    with sqlite3.connect(place / "app.sqlar") as connection:
        connection.execute("CREATE TABLE sqlar(name TEXT PRIMARY KEY, mode INT, mtime INT, sz INT, data BLOB)")
        connection.executemany("INSERT INTO sqlar VALUES (?, 33188, 0, ?, ?)", rows)
    connection.close()
    return "sqlite:///app.sqlar"


@pytest.mark.parametrize("name", ["../out.so", "pkg/../../out.so", "/out.so", "..\\out.so"])
def test_a_member_that_leaves_the_archive(place, name):
    place.zip("app.zip", RAN | {name: ""})
    database = database_of(place, [("pkg.py", 12, b"print('ran')"), (name, 0, b"")])
    for entry in ("app.zip", database):
        assert f"{name!r} leaves the archive" in refused(place, entry)


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        (10**9 + 1, "the limit is 1000000000"),
        (0, "larger than the 0 bytes"),
        (100, "larger than the 100 bytes"),
        (10**6, "cut short"),
    ],
)
def test_a_member_of_the_wrong_size(place, size, expected):
    source = b"print('ran')" + b" " * 1000
    data = bytearray(place.zip("app.zip", {"pkg.py": source}).read_bytes())
    struct.pack_into("<I", data, data.index(b"PK\1\2") + 24, size)
    place.write({"app.zip": bytes(data)})
    for entry in ("app.zip", database_of(place, [("pkg.py", size, zlib.compress(source))])):
        assert expected in refused(place, entry)


def test_other_faults_of_an_archive(place):
    archive = place.zip("app.zip", {"pkg.py": "print('old')"}, zipfile.ZIP_STORED)
    archive.write_bytes(archive.read_bytes().replace(b"old", b"ran"))
    assert "its checksum is wrong" in refused(place, archive)
    future = place.zip("future.pyz", RAN | {".extbuild/BUNDLE": "Bundle-Version: 2\n"})
    assert "has format 2, and this extbuild reads format 1" in refused(place, future)
    place.run(need("sqlite3"), "other.db", "CREATE TABLE t(x)")
    assert "has no sqlar table" in refused(place, "sqlite:///other.db")
    assert "No such file" in refused(place, "sqlite:///absent.db") and not (place / "absent.db").exists()


@pytest.mark.parametrize("folder", ["", "folders", "folders/*/*"])
def test_a_cache_that_others_can_write(place, cache, folder):
    archive = place.zip("app.zip", RAN)
    assert place.hooked("import pkg", archive).stdout == "ran"
    for path in cache.glob(folder) if folder else [cache]:
        path.chmod(0o777)
    assert "others can write to this cache folder" in refused(place, archive)


def test_a_cache_below_a_shared_folder_is_not_used(place, natives):
    (place / "shared").mkdir()
    (place / "shared").chmod(0o777)
    done = place.hooked(EXERCISE, place.zip("app.zip", PACKAGE | natives), env={"EXTBUILD_CACHE": "shared/cache"})
    assert done.stdout.startswith("/proc/self/fd/") and not os.listdir(place / "shared")


def test_a_wrong_or_missing_digest(place, server, cache):
    place.zip("app.pyz", RAN)
    for pin in ("", "#sha256=", "#sha256=abc", "#md5=" + "0" * 64):
        assert "needs the SHA-256 digest" in refused(place, f"{server.url}/app.pyz{pin}")
    assert not server.requests
    assert "the digest is wrong" in refused(place, f"{server.url}/app.pyz#sha256={'0' * 64}")
    assert not [path for path in cache.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("absent", "404"),
        ("silent", "has stalled"),
        ("stalls", "has stalled"),
        ("drips", "has stalled"),
        ("breaks", "sent 10 of 100000 bytes"),
        ("huge", "larger than the limit"),
    ],
)
def test_a_failing_server_is_asked_once(place, server, name, expected):
    code = """
    for _ in range(2):
        try:
            import pkg
        except ImportError as error:
            print(error)
    import json
    """
    env = {"EXTBUILD_FETCH_TIMEOUT": "300ms"} if "stalled" in expected else {}
    assert place.hooked(code, f"{server.url}/{name}#sha256={'0' * 64}", env=env).stdout.count(expected) == 2
    assert len(server.requests) <= 1


def test_a_fetched_archive_needs_no_server_and_shows_no_secret(place):
    archive = place.zip("app.pyz", {"lib/pkg/__init__.py": "print(__file__)"})
    with Server(place.path) as server:
        entry = pinned(server, archive).replace("//", "//me:hush@").replace("#", "?token=hush#") + "/lib"
        file = place.hooked("import pkg", entry).stdout
    assert server.requests == [("/app.pyz?token=hush", "Basic bWU6aHVzaA==")]
    assert file == pinned(server, archive) + "/lib/pkg/__init__.py" == place.hooked("import pkg", entry).stdout


def test_an_archive_in_memory_is_fetched_once(place, server):
    entry = pinned(server, place.zip("app.pyz", {"a.py": "", "b.py": ""}))
    place.hooked(
        "import a, importlib; importlib.invalidate_caches(); import b", entry, env={"EXTBUILD_CACHE": "/dev/null"}
    )
    assert len(server.requests) == 1


def test_https_and_a_database_at_an_address(place):
    key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out certificate.pem"
    place.run(need("openssl"), *f"req -x509 {key} -subj /CN=test -addext subjectAltName=IP:127.0.0.1".split())
    database = archived_by_sqlite3(place, RAN)
    shutil.rmtree(place / "tree")
    with Server(place.path, place / "certificate.pem", place / "key.pem") as server:
        entry = pinned(server, database)
        assert "CERTIFICATE_VERIFY_FAILED" in refused(place, entry)
        assert place.hooked("import pkg", entry, env={"SSL_CERT_FILE": "certificate.pem"}).stdout == "ran"
