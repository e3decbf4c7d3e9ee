package config

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"extbuild/internal/cache"
	"extbuild/internal/diag"
)

// load reads a config in a project that has some sources.
func load(t *testing.T, name, text string) (*Project, error) {
	t.Helper()
	dir := t.TempDir()
	for file, content := range map[string]string{name: text, "a.c": "", "src/b.c": "", "src/deep/c.cpp": "", "src/b_test.c": "", "a.h": ""} {
		if err := cache.WriteFile(filepath.Join(dir, file), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	return Load(filepath.Join(dir, "src"))
}

const module = "[[module]]\nname = \"m\"\nsources = [\"a.c\"]\n"

func expectErrors(t *testing.T, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		_, err := load(t, FileName, text)
		if diag.ExitStatus(err) != 2 || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "\nhint: ") {
			t.Errorf("config:\n%s\ngot:  %v\nwant: %s", text, err, want)
		}
	}
}

func TestErrorsNameFileLineAndKey(t *testing.T) {
	expectErrors(t, map[string]string{
		"":                                     "extbuild.toml:1: the config has no module",
		"\npython = 3.10\n" + module:           "extbuild.toml:2: python must be a string, not a number",
		module + "include_dirs = []":           "extbuild.toml:4: unknown key \"include_dirs\"\nhint: did you mean \"include-dirs\"?",
		module + "libraries = \"z\"":           "extbuild.toml:4: libraries must be a list, not a string\nhint: write libraries = [\"z\"]",
		module + "defines = [\"A\", 1]":        "extbuild.toml:4: each item of defines must be a string",
		module + "free-threaded = \"yes\"":     "extbuild.toml:4: free-threaded must be true or false",
		module + "language = \"rust\"":         "extbuild.toml:4: language cannot be \"rust\"",
		module + "only = [\"f\"]":              "extbuild.toml:4: only has no effect",
		module + "bind = [\"a.hh\"]":           "extbuild.toml:4: bind: no file matches \"a.hh\"\nhint: did you mean \"a.h\"?",
		module + "cflags = -O2":                "extbuild.toml:4: ",
		module + module:                        "extbuild.toml:5: name: module \"m\" is already defined at extbuild.toml:2",
		"[module]\nname = \"m\"":               "hint: write the table's header with double brackets",
		"[[module]]\nsources = [\"a.c\"]":      "extbuild.toml:1: this module has no name",
		"[[module]]\nname = \"a-b\"":           "extbuild.toml:2: Python cannot import a module named \"a-b\"",
		"[[module]]\nname = \"zlib\"":          "standard library",
		"[[module]]\nname = \"m\"":             "has nothing to build",
		strings.Replace(module, ".c", ".h", 1): "extbuild.toml:3: sources: a.h is not a source file",
		// What looks like a key in a string or a comment does not shift the lines.
		module + "defines = [ # x = [\n'''A=\n[b]''',\n]\n[[module]]\nname = \"n\"\nsauces = 1": "extbuild.toml:10: unknown key \"sauces\"",
	})
}

func TestWhatEditorsAndShellHabitsLeaveIsNamed(t *testing.T) {
	expectErrors(t, map[string]string{
		"\xff\xfe[\x00[\x00":                                                "hint: save the file as UTF-8",
		module + "# caf\xe9":                                                "extbuild.toml:4: module: invalid UTF-8",
		strings.ReplaceAll(module, "\n", "\r"):                              "ends of lines",
		module + "language = “c”":                                           "straight quotes",
		module + "language\u00a0= 'c'":                                      "no-break space",
		module + `bind = ["src\main.h"]`:                                    "hint: separate folders with /",
		module + `bind = ["src\test.h"]`:                                    "hint: separate folders with /",
		module + `include-dirs = ['src\deep']`:                              "extbuild.toml:4: include-dirs cannot hold",
		module + `library-dirs = ["~/lib"]`:                                 "no shell expands it",
		module + `objects = ["src"]`:                                        "this is a folder",
		module + `defines = ["A=\u0000"]`:                                   "extbuild.toml:4: \"A=\\x00\" has a NUL",
		module + `defines = ["-DA"]`:                                        "without the -D",
		module + `defines = [""]`:                                           "remove it",
		module + `libraries = ["libz.so"]`:                                  "as -l takes it",
		module + `cflags = ["-DA=1 -DB=2"]`:                                 `of its own: "-DA=1", "-DB=2"`,
		module + "[[module.files]]\nsources = ['a.c']\ncflags = ['-I src']": "extbuild.toml:6: cflags cannot hold",
		module + "[package]\nexclude = ['src\\private']":                    "extbuild.toml:5: exclude: ",
		module + "[package]\nexclude = ['/private']":                        "can match no file",
		"[project]\n" + module:                                              "belongs in pyproject.toml",
	})
	if _, err := load(t, FileName, module+`cflags = ['-DA="a -b"', "-Imy folder", "-DB=1 - 2"]`+"\nlibraries = [':libz.a']"); err != nil {
		t.Error(err)
	}
}

func TestAMisplacedConfigIsPointedOut(t *testing.T) {
	for name, want := range map[string]string{
		"Extbuild.toml": "rename Extbuild.toml", FileName + ".txt": "rename extbuild.toml.txt", PyprojectName: "[[tool.extbuild.module]]", "notes.toml": "extbuild init",
	} {
		if _, err := load(t, "src/"+name, module); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestWildcardsTakeOnlyTheProjectsOwnFilesOnce(t *testing.T) {
	root := t.TempDir()
	for _, file := range []string{"a/a.c", "b/b.c", "env/pyvenv.cfg", "env/lib/c.c", MakeDir + "/runtime/d.c"} {
		if err := cache.WriteFile(filepath.Join(root, file), nil); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Symlink("..", root+"/a/up"), os.Symlink(".", root+"/a/here"), os.Symlink("../b", root+"/a/b"), os.Symlink("../a", root+"/b/a"), syscall.Mkfifo(root+"/pipe.c", 0o666)); err != nil {
		t.Fatal(err)
	}
	for pattern, want := range map[string]string{"**/*.c": "a/a.c a/b/b.c b/a/a.c b/b.c", "env/**/*.c": "env/lib/c.c"} {
		if got, err := (&tree{root: root}).match(pattern); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, %v", pattern, got, err)
		}
	}
	for file, want := range map[string]string{"pipe.c": "not an ordinary file", "a": "this is a folder"} {
		if _, err := FromFiles(root, []string{file}, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", file, err)
		}
	}
}

func TestNamesAreSpelledAsPythonImportsThem(t *testing.T) {
	configured, err := load(t, FileName, strings.Replace(module, `"m"`, "'gro\u0308sse'", 1))
	if err != nil {
		t.Fatal(err)
	}
	named, err := FromFiles(configured.Root, []string{"<sys/gro\u0308sse.h>"}, "")
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range []*Module{configured.Modules[0], named.Modules[0]} {
		if m.Name != "gr\u00f6sse" {
			t.Errorf("got %+q", m.Name)
		}
	}
}

func TestGlobsAndExclusions(t *testing.T) {
	project, err := load(t, FileName, "\uFEFF[[module]]\r\nname = \"m\"\r\nsources = [\"src/**/*.c*\", \"!**/*_test.c\", \"./a.c\", \"a.c\"]\r\n")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := project.Modules[0].Sources, []string{"src/b.c", "src/deep/c.cpp", "a.c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPyproject(t *testing.T) {
	text := "[project]\nrequires-python = \">=3.11\"\n" + strings.Replace(module, "module", "tool.extbuild.module", 1)
	if project, err := load(t, PyprojectName, text); err != nil || project.Python != ">=3.11" {
		t.Errorf("got %+v, %v", project, err)
	}
	if _, err := load(t, PyprojectName, text+"bnid = []"); err == nil || !strings.HasPrefix(err.Error(), "pyproject.toml:6: ") {
		t.Errorf("got %v", err)
	}
	if _, err := load(t, PyprojectName, strings.Replace(text, ">=3.11", "3.11+", 1)); err == nil || !strings.HasPrefix(err.Error(), "pyproject.toml:2: requires-python") {
		t.Errorf("got %v", err)
	}
}

func TestInitIsRecognisedOnlyInCode(t *testing.T) {
	for source, want := range map[string]bool{
		"PyMODINIT_FUNC PyInit_m(void)": true, "PYBIND11_MODULE(m, m) {}": true,
		"// no PyInit_m here": false, `puts("PyInit_m"); /* PyInit_m */`: false,
	} {
		if definesInit([]byte(source)) != want {
			t.Errorf("%q: want %v", source, want)
		}
	}
}

func TestErrorsInFurtherTables(t *testing.T) {
	const when, library = module + "[[module.when]]\n", "[[library]]\nname = \"core\"\nsources = [\"a.c\"]\n"
	expectErrors(t, map[string]string{
		when + "defines = []":                                 "extbuild.toml:4: this `when` table has no condition",
		when + "platform = \"linus\"":                         "extbuild.toml:5: platform cannot be \"linus\"",
		when + "python = \">=3.12.1\"":                        "one binary serves all patch releases",
		when + "env = \"A B\"":                                "extbuild.toml:5: env cannot be",
		when + "env = \"A\"\nname = \"n\"":                    "extbuild.toml:6: name has no meaning",
		module + "[[module.files]]\nsources = [\"src/b.c\"]":  "extbuild.toml:5: sources: this `files` table names none",
		library + module + "uses = [\"cor\"]":                 "extbuild.toml:7: uses: there is no library named \"cor\"\nhint: did you mean \"core\"?",
		library + "uses = [\"core\"]\n" + module:              "extbuild.toml:4: uses: there is no library",
		library + "bind = [\"a.h\"]\n" + module:               "extbuild.toml:4: bind has no meaning in a library",
		module + "[[generate]]\ncommand = \"true\"":           "extbuild.toml:4: a [[generate]] table needs a command and its outputs",
		module + "[matrix]\npythons = [\"3.12\", \"latest\"]": "extbuild.toml:5: pythons: ",

		module + "[[generate]]\ncommand = \"true\"\noutputs = [\"../a.c\"]": "extbuild.toml:6: outputs: \"../a.c\" cannot be an output",
	})
}
