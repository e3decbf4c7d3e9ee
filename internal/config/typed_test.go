package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// loadTyped loads a project of one table, with these files. One may be written NAME=content.
func loadTyped(t *testing.T, table string, files ...string) (*Project, error) {
	root := t.TempDir()
	for _, file := range append(files, FileName+"=[[module]]\n"+strings.ReplaceAll(table, "; ", "\n")) {
		name, content, _ := strings.Cut(file, "=")
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return Load(root)
}

func TestTypedTablesBecomeBinaries(t *testing.T) {
	for _, c := range []struct{ table, files, want string }{
		{"name = 'lib'", "src/lib.py", "mypyc src/lib"},
		{"name = 'p.a'", "p/a.py", "mypyc p/a"},
		{"name = 'p'", "p/p.py", "mypyc p/p"},
		{"name = 'p'", "p/p/__init__.py", "mypyc p/p/__init__"},
		{"name = 'p'", "p/__init__.py p/__main__.py p/p.py", "mypyc p/_compiled__mypyc p/__init__ p/p"},
		{"name = 'p'", "p/a.py p/b.pyx", "cython p/a p/b"},
		{"name = 'p._core'", "native/core.pyx", "cython p/_core"},
		{"name = 'p'; compiler = 'nuitka'", "p/__init__.py p/a.py", "nuitka p/a"},
	} {
		project, err := loadTyped(t, c.table+"; sources = ['**/*.py*']", strings.Fields(c.files)...)
		if err != nil {
			t.Errorf("%s: %v", c.files, err)
			continue
		}
		got := project.Modules[0].Compiler
		for _, m := range project.Modules {
			got += " " + filepath.Join(m.PackageRoot, m.ImportPath())
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.files, got, c.want)
		}
	}
}

func TestTypedMistakesHavePlaces(t *testing.T) {
	for table, want := range map[string]string{
		"name = 'b'; sources = ['a.py']":                                                "extbuild.toml:3: a.py is neither the module b nor",
		"name = 'a'; sources = ['a.py']; compiler = 'pypy'":                             `extbuild.toml:4: compiler cannot be "pypy"`,
		"name = 'a'; sources = ['a.py']; abi3 = '3.11'":                                 "extbuild.toml:4: abi3: mypyc cannot",
		"name = 'a'; sources = ['a.py', 'a.c']":                                         "extbuild.toml:3: sources: mypyc cannot call the code in a.c",
		"name = 'a'; sources = ['a.py']; bind = ['a.c']":                                "extbuild.toml:4: a module of Python or Cython cannot bind",
		"name = 'a'; sources = ['a.c']; compiler = 'cython'":                            "extbuild.toml:4: compiler has no effect",
		"name = 'p'; sources = ['p/a.pyx']; compiler = 'mypyc'":                         "extbuild.toml:4: compiler: mypyc cannot compile .pyx",
		"name = 'p'; sources = ['p/a.pyx', 'p/b.py', 'a.c']":                            "extbuild.toml:3: sources: a.c could belong to any of 2",
		"name = 'p'; sources = ['p/a.*']":                                               "extbuild.toml:3: sources: module p.a is already made",
		"name = 'p'; sources = ['p/no-name.py']":                                        `p/no-name.py: Python cannot import a module named "p.no-name"`,
		"name = 'p'; sources = ['p/b.py', 'src/p/c.py']":                                "extbuild.toml:3: sources: the package p is in several folders",
		"name = 'odd'; sources = ['odd.pyx']":                                           "odd.pyx:2: extbuild cannot apply `# distutils: swig_opts = x`",
		"name = 'a'; sources = ['a.c']; [[module.when]]; env = 'X'; sources = ['a.py']": "extbuild.toml:6: Python and Cython sources",
	} {
		_, err := loadTyped(t, table, "a.py", "a.c", "p/a.pyx", "p/a.py", "p/b.py", "p/no-name.py", "src/p/c.py", "odd.pyx=\n# distutils: swig_opts = x")
		if err == nil || !strings.HasPrefix(err.Error(), want) || !strings.Contains(err.Error(), "\nhint: ") {
			t.Errorf("%s:\n got %v\nwant %s", table, err, want)
		}
	}
}

func TestCythonSettingsAtTheTopOfTheSource(t *testing.T) {
	project, err := loadTyped(t, "name = 'a'; sources = ['a.pyx']; libraries = ['z']", "a.pyx=\ufeff# cython: boundscheck=False\r\n\r\n"+
		"#distutils: libraries = m 'two words'\r\n# distutils: define_macros = [A=1, B=x y]\r\nx = 1\r\n# distutils: language = c++\r\n")
	if err != nil {
		t.Fatal(err)
	}
	if m := project.Modules[0]; !slices.Equal(m.Libraries, []string{"z", "m", "two words"}) || !slices.Equal(m.Defines, []string{"A=1", "B=x y"}) || m.Language != "" {
		t.Errorf("got %q, %q and %q", m.Libraries, m.Defines, m.Language)
	}
}
