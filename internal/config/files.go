package config

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"extbuild/internal/diag"
	"extbuild/internal/paths"
)

// FromFiles describes the module that is made of these files, which are relative to
// dir. It is named after the first file unless name is given.
func FromFiles(dir string, files []string, name string) (*Project, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	m := &Module{Name: asImported(cmp.Or(name, stemOf(strings.Trim(files[0], "<>"))))}
	ownInit := false
	for _, file := range files {
		if OnIncludePath(file) {
			m.Bind = append(m.Bind, file)
			continue
		}
		file = filepath.Clean(file)
		text, err := readNamed(root, file)
		switch {
		case err != nil:
			return nil, err
		case slices.Contains(m.Bind, file) || slices.Contains(m.Sources, file):
		case IsHeader(file):
			m.Bind = append(m.Bind, file)
		case IsSource(file):
			m.Sources = append(m.Sources, file)
			ownInit = ownInit || definesInit(text)
		default:
			return nil, diag.Usagef(diag.Pos{File: file}, "this is neither a source file nor a header").
				Hintf("name C, C++, .py or .pyx files, or else the modules of a config")
		}
	}
	if err := checkModuleName(m.Name, diag.Pos{File: files[0]}, "pass another name with --name"); err != nil {
		return nil, err
	}
	if ownInit {
		m.Bind = nil
	} else if len(m.Bind) == 0 {
		m.Bind = slices.DeleteFunc(slices.Clone(m.Sources), func(file string) bool { return extension(file) == ".S" })
	}
	return &Project{Root: root, Modules: []*Module{m}}, nil
}

// readNamed reads a file of the command line. Opening a pipe would wait for ever.
func readNamed(root, file string) ([]byte, error) {
	pos, path := diag.Pos{File: file}, paths.Under(root, file)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, diag.Usagef(pos, "this is a folder").Hintf("name its files, as in %s; or pass it with -C, if it holds a config", filepath.Join(file, "*.c"))
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, diag.Usagef(pos, "this is not an ordinary file").Hintf("save its text in one")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.Usagef(pos, "cannot read this file: %v", cause(err)).Hintf("paths start at %s", root)
	}
	return text, nil
}

func cause(err error) error {
	if pathErr, ok := err.(*os.PathError); ok { //nolint:errorlint // os returns it unwrapped
		return pathErr.Err
	}
	return err
}

// initPattern matches comments and strings too, so that a mention in one is passed over.
var initPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|\b(PyInitU?_\w*|PyModExportU?_\w*|PyMODINIT_FUNC|PYBIND11_MODULE|NB_MODULE)\b`)
})

func definesInit(source []byte) bool {
	text := string(source)
	if !strings.Contains(text, "Py") && !strings.Contains(text, "_MODULE") {
		return false
	}
	return slices.ContainsFunc(initPattern().FindAllStringSubmatch(text, -1), func(match []string) bool { return match[1] != "" })
}
