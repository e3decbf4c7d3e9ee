// Package detect finds Python interpreters and asks each for its facts. An answer is
// remembered until the interpreter changes. An interpreter's recorded compiler and
// flags are never read: they describe the machine on which it was built.
package detect

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"extbuild/internal/cache"
	"extbuild/internal/proc"
)

// Python is one interpreter. If Problem is set it cannot be built for, and the other
// facts may be missing.
type Python struct {
	Path         string   `json:"path"`
	Origin       string   `json:"origin"` // how it was found: PATH, venv, conda, pyenv, uv or named
	Problem      string   `json:"problem,omitempty"`
	Hint         string   `json:"hint,omitempty"`
	Version      string   `json:"version,omitempty"`
	ABI          string   `json:"abi,omitempty"` // as in a wheel's name: cp313, cp314t, cp311d
	Suffix       string   `json:"suffix,omitempty"`
	FreeThreaded bool     `json:"free_threaded"`
	Debug        bool     `json:"debug"`
	IncludeDirs  []string `json:"include_dirs,omitempty"`
	Prefix       string   `json:"prefix,omitempty"` // of the installation, not of a venv
	Stdlib       string   `json:"stdlib,omitempty"`
	ConfigDir    string   `json:"config_dir,omitempty"`
	Major        int      `json:"-"`
	Minor        int      `json:"-"`
	// ID changes whenever the interpreter does.
	ID string `json:"-"`
}

// The minor versions of Python 3 that the glue is written for.
const (
	oldestMinor = 10
	newestMinor = 15

	firstFreeThreadedMinor = 13
)

// Label is the version as --python takes it: 3.12, 3.14t or 3.11d.
func (p *Python) Label() string {
	return fmt.Sprintf("%d.%d%s", p.Major, p.Minor, p.abiFlags())
}

// Is reports whether the two are one interpreter, under whichever names.
func (p *Python) Is(other *Python) bool { return identity(p.Path) == identity(other.Path) }

// Arch is the processor that its modules are for, as its suffix names it.
func (p *Python) Arch() string {
	if parts := strings.Split(p.Suffix, "-"); len(parts) > 2 {
		return parts[2]
	}
	return ""
}

// Supported returns a stand-in for each release and ABI that can be built for.
func Supported() (all []*Python) {
	for minor := oldestMinor; minor <= newestMinor; minor++ {
		for _, debug := range []bool{false, true} {
			all = append(all, &Python{Major: 3, Minor: minor, Debug: debug})
			if minor >= firstFreeThreadedMinor {
				all = append(all, &Python{Major: 3, Minor: minor, Debug: debug, FreeThreaded: true})
			}
		}
	}
	return all
}

func (p *Python) abiFlags() (flags string) {
	if p.FreeThreaded {
		flags += "t"
	}
	if p.Debug {
		flags += "d"
	}
	return flags
}

// Finder looks for interpreters on behalf of the project in Dir.
type Finder struct {
	Dir     string
	Store   cache.Store
	Timeout time.Duration // for one interpreter's answer; 0 means ten seconds
}

//go:embed probe.py
var probeScript string

// Inspect returns the facts of the interpreter at path, or why it has none.
func (f Finder) Inspect(ctx context.Context, path, origin string) *Python {
	if target, _ := f.behindShim(path); target != "" {
		path = target
	}
	p := &Python{Path: path, Origin: origin}
	facts, err := cache.Remember(f.Store, cache.Key("python", path, probeScript), func() (map[string]string, []string, error) {
		return f.ask(ctx, path)
	})
	if err != nil {
		p.Problem, p.Hint = err.Error(), "repair or remove it, or choose another with --python"
		return p
	}
	p.learn(facts)
	return p
}

func (f Finder) ask(ctx context.Context, path string) (facts map[string]string, watch []string, err error) {
	limit := f.Timeout
	if limit == 0 {
		limit = 10 * time.Second
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	out, err := proc.Run(ctx, proc.Command{Args: []string{path, "-E", "-S", "-B", "-c", probeScript}, Dir: f.Dir})
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, nil, fmt.Errorf("it gave no answer in %v", limit)
	} else if err != nil {
		said, _, _ := strings.Cut(strings.TrimSpace(string(out.Stderr)), "\n")
		return nil, nil, fmt.Errorf("it does not run (%s)", strings.TrimSuffix(err.Error()+": "+said, ": "))
	}
	facts = map[string]string{}
	for field := range strings.SplitSeq(string(out.Stdout), "\x00") {
		name, value, _ := strings.Cut(field, "=")
		facts[name] = value
	}
	if facts["version"] == "" {
		return nil, nil, errors.New("it does not answer as a Python does")
	}
	// A wrapper script may start another interpreter next time, so it is asked each time.
	if cache.StatOf(facts["executable"]) == cache.StatOf(path) {
		watch = []string{path, filepath.Join(filepath.Dir(path), "..", "pyvenv.cfg"), facts["makefile"]}
	}
	return facts, watch, nil
}

func (p *Python) learn(facts map[string]string) {
	version, err := semver.StrictNewVersion(facts["version"])
	if err != nil {
		p.Problem = fmt.Sprintf("it gives its version as %q", facts["version"])
		return
	}
	if filepath.IsAbs(facts["executable"]) {
		p.Path = facts["executable"]
	}
	p.Version, p.Major, p.Minor = version.String(), int(version.Major()), int(version.Minor())
	p.FreeThreaded, p.Debug = facts["Py_GIL_DISABLED"] == "1", facts["debug"] == "1"
	p.Suffix, p.Prefix, p.Stdlib = facts["EXT_SUFFIX"], facts["prefix"], facts["stdlib"]
	p.ConfigDir = filepath.Dir(facts["makefile"])
	tag := fmt.Sprintf("%d%d%s", p.Major, p.Minor, p.abiFlags())
	p.ABI = "cp" + tag
	switch {
	case facts["implementation"] != "cpython":
		p.ABI, p.Problem, p.Hint = facts["SOABI"], facts["implementation"]+" is not supported", "use CPython"
	case p.Major != 3 || p.Minor < oldestMinor || p.Minor > newestMinor:
		p.Problem = fmt.Sprintf("Python %d.%d is not supported", p.Major, p.Minor)
		p.Hint = fmt.Sprintf("use Python 3.%d to 3.%d", oldestMinor, newestMinor)
	case !strings.HasPrefix(p.Suffix, ".cpython-"+tag+"-") && p.Suffix != ".cpython-"+tag+".so":
		p.Problem = fmt.Sprintf("it is Python %s but gives the suffix %q", p.Label(), p.Suffix)
		p.Hint = "its sysconfig data belongs to another Python: reinstall it, or unset _PYTHON_SYSCONFIGDATA_NAME"
	default:
		p.findHeaders(facts)
	}
	p.ID = cache.Key(p.Path, p.Version, p.Suffix, strings.Join(p.IncludeDirs, "\x00"), fmt.Sprint(cache.StatOf(p.Path))).String()
}

// findHeaders tries each place that some distribution is known to get right.
func (p *Python) findHeaders(facts map[string]string) {
	var tried []string
	for _, dir := range unique([]string{
		facts["include"], facts["INCLUDEPY"], filepath.Join(p.Prefix, "include", "python"+facts["LDVERSION"]),
	}) {
		if !exists(filepath.Join(dir, "Python.h")) {
			tried = append(tried, dir)
		} else if found := headerVersion(dir); found != fmt.Sprintf("%d.%d", p.Major, p.Minor) {
			tried = append(tried, fmt.Sprintf("%s (which is for Python %s)", dir, found))
		} else {
			p.IncludeDirs = []string{dir}
			if !exists(filepath.Join(dir, "pyconfig.h")) {
				p.IncludeDirs = unique(append(p.IncludeDirs, facts["platinclude"]))
			}
			return
		}
	}
	p.Problem = "its Python.h is not in " + strings.Join(tried, " or ")
	p.Hint = fmt.Sprintf("install its headers: python%[1]d.%[2]d-dev on Debian and Ubuntu, python%[1]d.%[2]d-devel on Fedora", p.Major, p.Minor)
}

func headerVersion(dir string) string {
	text, _ := os.ReadFile(filepath.Join(dir, "patchlevel.h"))
	defined := map[string]string{}
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) == 3 && words[0] == "#define" {
			defined[words[1]] = words[2]
		}
	}
	return defined["PY_MAJOR_VERSION"] + "." + defined["PY_MINOR_VERSION"]
}

func exists(path string) bool { return cache.StatOf(path).Exists() }
