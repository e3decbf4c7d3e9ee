package scaffold

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
)

// sideFolders hold code that is not the library's own.
var sideFolders = strings.Fields("test tests example examples bench benchmarks doc docs build dist node_modules CMakeFiles " + config.MakeDir)

// A survey sorts a folder's C and C++ files by the part that they play.
type survey struct {
	root                      string
	sources, headers, ignored []string
	modules                   [][2]string // the name and the file of each init function
}

// bareDescription has the metadata of a project that states none.
func bareDescription(root, project string) *description {
	found := &description{Project: table{"name": project, "version": "0.1.0"}}
	if readmes, _ := fs.Glob(os.DirFS(root), "README*"); len(readmes) > 0 {
		found.Project["readme"] = readmes[0]
	}
	return found
}

// surveyFolder describes a project that has no setup.py, from its sources alone.
func surveyFolder(root, project string) (*description, error) {
	s := &survey{root: root}
	if err := s.read(); err != nil {
		return nil, err
	}
	found := bareDescription(root, project)
	for _, program := range s.ignored {
		found.Notes = append(found.Notes, program+" is left out, because it defines main")
	}
	var includeDirs []string
	if cache.StatOf(filepath.Join(root, "include")).IsDir {
		includeDirs = []string{"include"}
	}
	for _, m := range s.modules {
		found.Modules = append(found.Modules, table{"name": m[0], "sources": append([]string{m[1]}, s.sources...), "include-dirs": includeDirs})
	}
	if len(s.modules) > 0 {
		return found, nil
	}
	if len(s.sources)+len(s.headers) == 0 {
		return nil, diag.Usagef(diag.Pos{File: root}, "there is no setup.py here, and no C or C++ file").Hintf("`extbuild new NAME` starts a project from nothing")
	}
	name, err := s.moduleName(project)
	if err != nil {
		return nil, err
	}
	// Where there is an include folder, the other headers are private.
	public := slices.DeleteFunc(slices.Clone(s.headers), func(header string) bool { return includeDirs != nil && !strings.HasPrefix(header, "include/") })
	described, err := config.FromFiles(root, append(public, s.sources...), name)
	if err != nil {
		return nil, err
	}
	if s.isPackage(name) || s.isPackage("src/"+name) {
		name += "._core"
	}
	found.Modules = []table{{"name": name, "sources": s.sources, "bind": described.Modules[0].Bind, "include-dirs": includeDirs}}
	return found, nil
}

// moduleName keeps the name that `extbuild build FILE` and the import hook give a lone source.
func (s *survey) moduleName(project string) (string, error) {
	name, err := moduleName(project)
	if len(s.sources) == 1 && filepath.Dir(s.sources[0]) == "." && !s.isPackage(name) && !s.isPackage("src/"+name) {
		if lone, err := config.FromFiles(s.root, s.sources, ""); err == nil {
			return lone.Modules[0].Name, nil
		}
	}
	if failure, ok := errors.AsType[*diag.Error](err); ok {
		return "", failure.Hintf(`the module is named after the folder: rename that, or write [project] with name = "…" in %s`, config.PyprojectName)
	}
	return name, err
}

func (s *survey) read() error {
	entry := regexp.MustCompile(`(?m)^[\w\s*"()]*?\bPyInit_(\w+)\s*\([^;)]*\)\s*\{|^\s*(?:PYBIND11|NB)_MODULE\(\s*(\w+)`)
	program := regexp.MustCompile(`(?m)^\x{feff}?int\s+main\s*\(`)
	return fs.WalkDir(os.DirFS(s.root), ".", func(path string, file fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case file.IsDir() && (file.Name()[0] == '.' || slices.Contains(sideFolders, file.Name()) || s.has(path, "pyvenv.cfg") || s.has(path, "conda-meta")):
			return fs.SkipDir
		case file.IsDir() || file.Name()[0] == '.':
		case config.IsHeader(path):
			s.headers = append(s.headers, path)
		case config.LanguageOf(path) != "":
			text, err := os.ReadFile(filepath.Join(s.root, path))
			if m := entry.FindSubmatch(text); m != nil {
				s.modules = append(s.modules, [2]string{s.qualified(string(m[1])+string(m[2]), filepath.Dir(path)), path})
			} else if program.Match(text) {
				s.ignored = append(s.ignored, path)
			} else {
				s.sources = append(s.sources, path)
			}
			return err
		}
		return nil
	})
}

func (s *survey) has(dir, name string) bool {
	return cache.StatOf(filepath.Join(s.root, dir, name)).Exists()
}

func (s *survey) isPackage(dir string) bool { return dir != "." && s.has(dir, "__init__.py") }

// qualified puts a module in the package where its source lies.
func (s *survey) qualified(name, dir string) string {
	for ; s.isPackage(dir); dir = filepath.Dir(dir) {
		name = filepath.Base(dir) + "." + name
	}
	return name
}
