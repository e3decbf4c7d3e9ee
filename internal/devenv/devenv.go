// Package devenv sets up what this repository's own tests, linters and benchmarks need,
// under .dev/ in the checkout.
package devenv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"extbuild/detect"
	"extbuild/internal/cache"
	"extbuild/internal/proc"
	"extbuild/internal/venv"
)

// Root returns the top of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Path returns a path under .dev/.
func Path(parts ...string) string {
	return filepath.Join(append([]string{Root(), ".dev"}, parts...)...)
}

// Finder looks for interpreters from the top of the checkout.
func Finder() detect.Finder {
	return detect.Finder{Dir: Root(), Store: cache.Store{Dir: Path("cache")}}
}

// Python returns the interpreter of the venv that holds requirements-dev.txt.
func Python(ctx context.Context) (string, error) {
	requirements := filepath.Join(Root(), "requirements-dev.txt")
	pins, err := cache.SumFile(requirements)
	if err != nil {
		return "", err
	}
	base, err := Finder().Choose(ctx, "", detect.Versions{})
	if err != nil {
		return "", err
	}
	spec := venv.Spec{
		Dir: Path("venv"), Python: base, Install: []string{"-r", requirements}, Key: pins.String(),
		Notify: func() { fmt.Fprintln(os.Stderr, "installing requirements-dev.txt into .dev/venv") },
	}
	if base.Path == spec.Interpreter() {
		return base.Path, nil // it is active, and cannot make itself anew
	}
	return spec.Interpreter(), spec.Ensure(ctx)
}

// Extbuild builds the command, and returns its path.
func Extbuild(ctx context.Context) (string, error) {
	binary := Path("bin", "extbuild")
	lock, err := cache.Lock(ctx, Path("bin.lock"), nil)
	if err != nil {
		return "", err
	}
	defer lock.Release()
	out, err := proc.Run(ctx, proc.Command{Args: []string{"go", "build", "-buildvcs=false", "-o", binary, "./cmd/extbuild"}, Dir: Root()})
	if err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out.Stderr)
	}
	return binary, nil
}

// Sdist returns the path of a published source distribution, which pip downloads once.
func Sdist(ctx context.Context, requirement string) (string, error) {
	dir := Path("sdists", requirement)
	lock, err := cache.Lock(ctx, dir+".lock", nil)
	if err != nil {
		return "", err
	}
	defer lock.Release()
	if !cache.StatOf(dir).Exists() {
		python, err := Python(ctx)
		if err != nil {
			return "", err
		}
		name, _, _ := strings.Cut(requirement, "==")
		args := []string{python, "-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", name, "--dest", dir + ".part", requirement}
		if out, err := proc.Run(ctx, proc.Command{Args: args}); err != nil {
			return "", fmt.Errorf("pip download %s: %w\n%s", requirement, err, out.Stderr)
		}
		if err := os.Rename(dir+".part", dir); err != nil {
			return "", err
		}
	}
	archives, err := os.ReadDir(dir)
	if len(archives) != 1 {
		return "", errors.Join(err, fmt.Errorf("%s should hold one archive", dir))
	}
	return filepath.Join(dir, archives[0].Name()), nil
}
