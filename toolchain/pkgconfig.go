package toolchain

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/paths"
	"extbuild/internal/proc"
)

// PackageFlags are what pkg-config says that some packages need.
type PackageFlags struct {
	Compile, Link []string
}

// PkgConfig asks about packages such as "zlib" or "libzstd >= 1.4", from dir. The answer
// is remembered until one of the .pc files behind it changes, or a new one shadows it.
func PkgConfig(ctx context.Context, store cache.Store, dir string, packages []string, pos diag.Pos) (PackageFlags, error) {
	program, err := exec.LookPath(cmp.Or(os.Getenv("PKG_CONFIG"), "pkg-config"))
	if err != nil {
		return PackageFlags{}, diag.Failf(pos, "pkg-config: the program is not installed").Hintf("install pkg-config or pkgconf, or name it in $PKG_CONFIG")
	}
	settings := slices.DeleteFunc(os.Environ(), func(setting string) bool { return !strings.HasPrefix(setting, "PKG_CONFIG") })
	slices.Sort(settings)
	ask := func(option string, names []string) (string, error) {
		out, err := proc.Run(ctx, proc.Command{Args: append([]string{program, option, "--print-errors", "--"}, names...), Dir: dir})
		if proc.Failed(err) {
			err = diag.Failf(pos, "pkg-config cannot supply %s", strings.Join(packages, ", ")).WithOutput(string(out.Stderr)).
				Hintf("install the development package, or add the folder of its .pc file to $PKG_CONFIG_PATH")
		}
		return strings.TrimSpace(string(out.Stdout)), err
	}
	key := cache.Key(slices.Concat([]string{"pkg-config", program, dir}, packages, settings, Environment())...)
	return cache.Remember(store, key, func() (flags PackageFlags, watch []string, err error) {
		for option, into := range map[string]*[]string{"--cflags": &flags.Compile, "--libs": &flags.Link} {
			text, err := ask(option, packages)
			if err != nil {
				return flags, nil, err
			}
			if *into, err = shellquote.Split(text); err != nil {
				return flags, nil, diag.Failf(pos, "pkg-config gave flags that a shell could not read: %s", text).Hintf("check the quotes in the .pc file")
			}
		}
		builtIn, _ := ask("--variable=pc_path", []string{"pkg-config"})
		searched := filepath.SplitList(strings.Join([]string{os.Getenv("PKG_CONFIG_PATH"), os.Getenv("PKG_CONFIG_LIBDIR"), builtIn}, ":"))
		for _, name := range requiredPackages(packages, ask) {
			watch = append(watch, paths.Under(dir, name)) // a package may be named by its file
			for _, folder := range searched {
				watch = append(watch, paths.Under(dir, filepath.Join(folder, name+".pc")), paths.Under(dir, filepath.Join(folder, name+"-uninstalled.pc")))
			}
		}
		return flags, append(watch, program), nil
	})
}

// requiredPackages returns the names of the packages, and of all that they require.
func requiredPackages(packages []string, ask func(string, []string) (string, error)) (names []string) {
	for len(packages) > 0 {
		known := len(names)
		for _, requirement := range packages {
			if words := strings.Fields(requirement); len(words) > 0 && !slices.Contains(names, words[0]) {
				names = append(names, words[0])
			}
		}
		if len(names) == known {
			break
		}
		public, _ := ask("--print-requires", names[known:])
		private, _ := ask("--print-requires-private", names[known:])
		packages = strings.Split(public+"\n"+private, "\n")
	}
	return names
}
