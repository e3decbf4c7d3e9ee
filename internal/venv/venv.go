// Package venv keeps virtual environments that hold a list of requirements. It never
// installs into an environment of the user's.
package venv

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"extbuild/detect"
	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/proc"
)

// Spec describes one environment.
type Spec struct {
	Dir     string
	Python  *detect.Python
	Install []string // arguments of pip install
	Key     string   // stands for the content of any file that Install names
	From    string   // the folder in which pip runs
	Notify  func()   // called if there is work to do
}

// Cached describes an environment in the store. A requirement may also be an option of pip,
// such as "-r requirements.txt", whose paths start at root.
func Cached(store cache.Store, python *detect.Python, requires []string, root string) (Spec, error) {
	spec := Spec{Python: python, From: root}
	for _, requirement := range requires {
		words := []string{requirement}
		if strings.HasPrefix(requirement, "-") {
			var err error
			if words, err = shellquote.Split(requirement); err != nil {
				return spec, diag.Usagef(diag.Pos{}, "requires: %s: %v", requirement, err).Hintf("quote it as for the shell")
			}
		}
		spec.Install = append(spec.Install, words...)
	}
	files := cache.NewFiles(root)
	for _, word := range spec.Install {
		if files.Exists(word) && strings.ContainsAny(word, "./") {
			spec.Key += files.Abs(word) + files.Digest(word).String()
		}
	}
	spec.Dir = store.Folder(cache.Key("venv", spec.identity()))
	return spec, nil
}

// readyFile is written last, so that an interrupted installation is done again.
const readyFile = "extbuild-ready"

// Interpreter returns the path of the environment's Python.
func (s Spec) Interpreter() string { return filepath.Join(s.Dir, "bin", "python") }

func (s Spec) identity() string {
	return cache.Key(append([]string{s.Python.ID, s.Dir, s.Key}, s.Install...)...).String()
}

// Ready reports whether the environment is there, and whole.
func (s Spec) Ready() bool {
	made, _ := os.ReadFile(filepath.Join(s.Dir, readyFile))
	return string(made) == s.identity() && cache.StatOf(s.Interpreter()).Exists()
}

// Ensure makes the environment, unless it is there already.
func (s Spec) Ensure(ctx context.Context) error {
	if s.Ready() {
		return nil
	}
	lock, err := cache.Lock(ctx, s.Dir+".lock", nil)
	if err != nil {
		return err
	}
	defer lock.Release()
	if s.Ready() {
		return nil
	}
	if s.Notify != nil {
		s.Notify()
	}
	if err := s.run(ctx, s.Python.Path, "-I", "-m", "venv", "--clear", "--without-pip", s.Dir); err != nil {
		return err
	}
	if len(s.Install) > 0 {
		if err := s.install(ctx); err != nil {
			return err
		}
	}
	return cache.WriteFile(filepath.Join(s.Dir, readyFile), []byte(s.identity()))
}

func (s Spec) install(ctx context.Context) error {
	pip := []string{s.Interpreter(), "-I", "-m", "pip"}
	if err := s.run(ctx, s.Interpreter(), "-I", "-m", "ensurepip"); err != nil {
		// Debian packages ensurepip apart, but any recent pip can install for another Python.
		other, missing := exec.LookPath("pip3")
		if missing != nil {
			return err
		}
		pip = []string{other, "--python", s.Interpreter()}
	}
	return s.run(ctx, slices.Concat(pip, []string{"install", "--quiet", "--no-input", "--disable-pip-version-check"}, s.Install)...)
}

func (s Spec) run(ctx context.Context, args ...string) error {
	out, err := proc.Run(ctx, proc.Command{Args: args, Dir: s.From})
	if !proc.Failed(err) {
		return err
	}
	return diag.Failf(diag.Pos{}, "cannot set up an environment for Python %s", s.Python.Label()).
		WithOutput(string(out.Stdout)+string(out.Stderr)).
		Hintf("check the requirements; on Debian and Ubuntu, pip needs the package python%d.%d-venv", s.Python.Major, s.Python.Minor)
}
