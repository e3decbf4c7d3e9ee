package detect

import (
	"context"
	_ "embed"
	"strings"

	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/proc"
)

//go:embed include.py
var includeScript string

// IncludeDir returns what a package's get_include() does under python. The answer is
// remembered until something is installed or removed there.
func (f Finder) IncludeDir(ctx context.Context, python *Python, name string, pos diag.Pos) (string, error) {
	key := cache.Key(append([]string{"include", python.ID, name, f.Dir}, proc.Settings("PYTHONPATH", "PYTHONHOME", "PYTHONNOUSERSITE", "PYTHONUSERBASE")...)...)
	return cache.Remember(f.Store, key, func() (string, []string, error) {
		out, err := proc.Run(ctx, proc.Command{Args: []string{python.Path, "-B", "-c", includeScript, name}, Dir: f.Dir, Env: []string{proc.NoRebuild}})
		// What the package printed as it was imported comes before the first NUL.
		if paths := strings.Split(string(out.Stdout), "\x00"); err == nil && len(paths) > 2 {
			return paths[1], paths[2:], nil
		} else if err != nil && !proc.Failed(err) {
			return "", nil, err
		}
		said := strings.TrimSpace(string(out.Stderr))
		return "", nil, diag.Failf(pos, "python-includes: %s.get_include() fails under %s", name, python.Path).
			WithOutput(said[strings.LastIndex(said, "\n")+1:]).
			Hintf("install %s for that Python; `extbuild matrix` installs what [matrix] requires lists", name)
	})
}
