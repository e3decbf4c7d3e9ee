package scaffold

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"

	"extbuild/detect"
	"extbuild/internal/cache"
	"extbuild/internal/check"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/proc"
	"extbuild/internal/venv"
)

//go:embed describe.py
var describeScript string

// A table has the keys of one in extbuild.toml or pyproject.toml.
type table = map[string]any

// A description is what is known of an existing project.
type description struct {
	Modules   []table `json:"modules"`
	Libraries []table `json:"libraries"`
	Package   struct {
		Packages, Include, Exclude []string
	} `json:"package"`
	Project table    `json:"project"`
	FromGit bool     `json:"from_git"`
	Notes   []string `json:"notes"`
}

// askSetuptools runs setup.py in the user's Python, which has whatever it imports without
// saying so. If that fails, it tries a private environment with the declared requirements.
func askSetuptools(ctx context.Context, root string, declared *config.Declared, o Options) (*description, error) {
	store := cache.Open()
	python, err := detect.Finder{Dir: root, Store: store}.Choose(ctx, detect.ChoiceIn(o.Dir, o.Python), detect.Versions{})
	if err != nil {
		return nil, err
	}
	found, err := describe(ctx, root, python.Path)
	if err == nil || ctx.Err() != nil {
		return found, err
	}
	private, failure := venv.Cached(store, python, append([]string{"setuptools>=77"}, declared.BuildRequires...), root)
	private.Notify = func() { fmt.Fprintln(o.Progress, "install the project's build requirements in extbuild's cache") }
	if failure == nil {
		failure = private.Ensure(ctx)
	}
	if failure == nil {
		found, failure = describe(ctx, root, private.Interpreter())
	}
	if failure != nil && failure.Error() == err.Error() {
		return nil, err
	} else if failure != nil {
		return nil, fmt.Errorf("%w\nand with its build requirements alone: %w", err, failure)
	}
	return found, nil
}

func describe(ctx context.Context, root, python string) (*description, error) {
	out, err := proc.Run(ctx, proc.Command{Args: []string{python, "-B", "-W", "ignore", "-c", describeScript}, Dir: root})
	if err != nil && !proc.Failed(err) {
		return nil, err
	}
	found, said := &description{}, bytes.TrimSpace(out.Stdout)
	if err != nil || json.Unmarshal(said[bytes.LastIndexByte(said, '\n')+1:], found) != nil {
		return nil, diag.Failf(diag.Pos{File: "setup.py"}, "setuptools cannot read this project").WithOutput(check.OwnFramesRemoved(string(out.Stderr))).
			Hintf("pass --python with an environment in which `python setup.py --name` works")
	}
	return found, nil
}
