// Package dist makes a project's wheels and its sdist. An archive is assembled from a list
// of files, never from whatever a build left in a folder, and it reaches its place only
// once it is whole and checked.
package dist

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"extbuild/internal/archive"
	"extbuild/internal/build"
	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/metadata"
	"extbuild/internal/paths"
	"extbuild/internal/plan"
	"extbuild/internal/typed"
)

// Options are what the user asked for. Out is the folder for the archives.
type Options struct {
	build.Options
	Interpreters []string // each as --python takes it
	Target       string
	CheckWith    []string // commands that start Pythons of the target
	Editable     bool
}

// Archive describes one file that was made.
type Archive struct {
	Path      string   `json:"path"`
	Tag       string   `json:"tag,omitempty"`
	TagReason string   `json:"tag_reason,omitempty"`
	Vendored  []string `json:"vendored,omitempty"`
	CheckedOn []string `json:"checked_on,omitempty"` // the Pythons that imported every module
	Unchecked string   `json:"unchecked,omitempty"`  // why a module was not imported
}

// A project is what all archives of one run have in common.
type project struct {
	*config.Project
	meta    *metadata.Metadata
	options Options
	out     string // absolute
	when    time.Time

	libraries []string // those that walk has passed over
}

func open(ctx context.Context, o Options) (*project, error) {
	if o.Progress == nil {
		o.Progress = io.Discard
	}
	loaded, err := config.Load(cmp.Or(o.Dir, "."))
	if err != nil {
		return nil, err
	}
	p := &project{Project: loaded, options: o, out: filepath.Join(loaded.Root, "dist")}
	if o.Out != "" {
		p.out = paths.Abs(o.Dir, o.Out)
	}
	if p.when, err = archive.Timestamp(); err != nil {
		return nil, err
	}
	p.meta, err = metadata.Load(ctx, p.Root, p.Package)
	return p, err
}

// BuildRequirements returns what a frontend must install beside those of [build-system].
func BuildRequirements(ctx context.Context, o Options) ([]string, error) {
	p, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	generators := typed.Requirements(p.Modules)
	if len(generators) == 0 {
		return nil, nil
	}
	// Generators read the types and the .pxd files of what the code imports.
	return append(generators, p.meta.Dependencies...), nil
}

func (p *project) path(relative string) string { return filepath.Join(p.Root, relative) }

func (p *project) say(format string, args ...any) {
	fmt.Fprintf(p.options.Progress, format+"\n", args...)
}

// workDir holds what is built for archives, apart from the modules that are built in place.
const workDir = plan.WorkDir + "/package"

// buildOptions leave the trial import to the finished wheel, where the package is whole.
func (p *project) buildOptions(v variant, out string) build.Options {
	o := p.options.Options
	o.Dir, o.Out, o.NoImport = p.Root, out, true
	o.Interpreter, o.Compilers = v.python, v.compilers
	return o
}

// withScratch runs use with an empty folder in dir, which it then removes.
func withScratch(dir string, use func(scratch string) error) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(dir, "extbuild")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	return use(scratch)
}

func create(path string, fill func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<18)
	if err = fill(buffered); err == nil {
		err = buffered.Flush()
	}
	err = cmp.Or(err, file.Close())
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return diag.Failf(diag.Pos{}, "cannot make %s: %v", filepath.Base(path), err).Hintf("check the free space, and that the project's files can be read")
	}
	return err
}

// deliver moves a finished archive into the output folder, and returns its path there.
func (p *project) deliver(finished string) (string, error) {
	path := filepath.Join(p.out, filepath.Base(finished))
	err := os.MkdirAll(p.out, 0o777)
	if err == nil {
		err = os.Rename(finished, path)
	}
	if errors.Is(err, syscall.EXDEV) {
		var digest cache.Digest
		if digest, err = cache.SumFile(finished); err == nil {
			err = cache.CopyFile(finished, path, digest)
		}
	}
	if err != nil {
		return "", diag.Failf(diag.Pos{File: p.out}, "cannot write here: %v", err).Hintf("free some space, or choose another folder with --out")
	}
	return paths.Shown(path), nil
}
