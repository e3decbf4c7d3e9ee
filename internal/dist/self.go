package dist

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"extbuild/internal/archive"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/metadata"
	"extbuild/internal/paths"
	"extbuild/internal/platform"
	"extbuild/internal/proc"
)

// Self makes extbuild's own wheel from the checkout in root: the Python package, and the
// program as a script. It returns the wheel's path in the folder out.
func Self(ctx context.Context, root, out string) (made string, err error) {
	settings := config.Package{Version: map[string]any{"file": "internal/version/version.go", "pattern": `Number = "(.*)"`}}
	p := &project{Project: &config.Project{Root: root}, out: paths.Abs("", out)}
	if p.when, err = archive.Timestamp(); err != nil {
		return "", err
	}
	if p.meta, err = metadata.Load(ctx, root, settings); err != nil {
		return "", err
	}
	sources, err := p.walk(nil, "python/extbuild", nil)
	if err != nil {
		return "", err
	}
	files := contents{}
	for _, source := range sources {
		name, _ := paths.Within("python", source)
		files.copy(name, p.path(source))
	}
	err = withScratch(os.TempDir(), func(scratch string) error {
		program := filepath.Join(scratch, "extbuild")
		said, err := proc.Run(ctx, proc.Command{Args: []string{"go", "build", "-buildvcs=false", "-ldflags=-s", "-o", program, "./cmd/extbuild"}, Dir: root})
		if err != nil {
			return diag.Failf(diag.Pos{}, "go build: %v", err).WithOutput(string(said.Stderr)).Hintf("building extbuild needs Go and a C compiler")
		}
		binary, err := platform.Read(p.meta.Stem()+".data/scripts/extbuild", program)
		if err != nil {
			return err
		}
		files.copy(binary.Name, program)
		vendor := platform.Vendor{Family: cmp.Or(binary.Family(), platform.Manylinux)}
		finished, err := p.pack(ctx, files, "py3-none-"+vendor.Judge([]*platform.Binary{binary}).String(), scratch)
		if err == nil {
			made, err = p.deliver(finished)
		}
		return err
	})
	return made, err
}
