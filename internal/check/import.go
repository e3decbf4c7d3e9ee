package check

import (
	"context"
	_ "embed"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"extbuild/internal/diag"
	"extbuild/internal/engine"
	"extbuild/internal/proc"
)

//go:embed importer.py
var importerScript string

const mark = "\x00extbuild "

// Import describes one trial import.
type Import struct {
	Python string
	Module string
	Pos    diag.Pos
	Files  map[string]string // the absolute path of each module that was built, by name
	Path   []string          // goes in front of sys.path
	// Alone means that the module imports nothing of the user's, so that neither its
	// package nor site-packages need be loaded.
	Alone bool
	Names []string // dotted attributes that it must have
	// Compiled are modules of Python whose code it holds. Each must import, and not from its source.
	Compiled []string
	Env      []string
	Timeout  time.Duration
}

// Imported is what a successful import showed.
type Imported struct {
	Libraries []string // shared libraries, and Python files under Path, that it loaded
	GIL       bool
}

// Environment returns the variables that can change the result of an import.
func Environment() []string {
	return proc.Settings("LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONPATH", "PYTHONHOME", "PYTHON_GIL")
}

// Timeout returns how long an import may take.
func Timeout() (time.Duration, error) { return proc.Duration("EXTBUILD_CHECK_TIMEOUT", time.Minute) }

// Run imports the module, and confirms that it was loaded from its file.
// Its package's __init__.py runs only if the module does not import without: that file may
// need what only the installed package has.
func (i Import) Run(ctx context.Context, run engine.Runner) (Imported, error) {
	imported, err := i.run(ctx, run, "alone")
	if failure, ok := errors.AsType[*diag.Error](err); ok && strings.Contains(failure.Output, "Traceback") && !i.Alone && strings.Contains(i.Module, ".") {
		return i.run(ctx, run, "package")
	}
	return imported, err
}

func (i Import) run(ctx context.Context, run engine.Runner, mode string) (Imported, error) {
	ctx, cancel := context.WithTimeout(ctx, i.Timeout)
	defer cancel()
	out, err := run(ctx, proc.Command{Args: i.args(mode), Env: append([]string{proc.NoRebuild}, i.Env...), Stdin: []byte(strings.Join(i.Names, "\n"))})
	findings := map[string][]string{}
	for line := range strings.Lines(string(out.Stdout)) {
		if finding, ok := strings.CutPrefix(line, mark); ok {
			kind, text, _ := strings.Cut(strings.TrimSuffix(finding, "\n"), " ")
			findings[kind] = append(findings[kind], text)
		}
	}
	if err != nil || findings["imported"] == nil {
		return Imported{}, i.explain(err, string(out.Stderr), findings["imported"] != nil)
	}
	if names := findings["interpreted"]; names != nil {
		return Imported{}, diag.Failf(i.Pos, "importing %s runs the source, not the compiled module", strings.Join(names, ", ")).
			Hintf("a source has changed since the build: run `extbuild build`")
	}
	file, _ := filepath.EvalSymlinks(i.Files[i.Module])
	if !slices.Contains(findings["mapped"], file) {
		return Imported{}, diag.Failf(i.Pos, "importing %s did not load %s", i.Module, i.Files[i.Module]).
			Hintf("something else in this Python takes that name first: rename the module")
	}
	if lacking := findings["lacks"]; lacking != nil {
		return Imported{}, diag.Failf(i.Pos, "module %s imports, but lacks %s", i.Module, strings.Join(lacking, ", ")).
			Hintf("this is a fault in extbuild; `skip` leaves these names out")
	}
	built := slices.Collect(maps.Values(i.Files))
	libraries := slices.DeleteFunc(findings["mapped"], func(path string) bool {
		return !strings.Contains(filepath.Base(path), ".so") ||
			slices.ContainsFunc(built, func(own string) bool { return filepath.Base(own) == filepath.Base(path) })
	})
	return Imported{Libraries: append(libraries, findings["ran"]...), GIL: findings["gil"] != nil}, nil
}

func (i Import) args(mode string) []string {
	args := []string{i.Python, "-B"}
	if i.Alone {
		args = append(args, "-S")
	}
	args = append(args, "-c", importerScript, i.Module, mode)
	for _, dir := range i.Path {
		args = append(args, "PATH="+dir)
	}
	for _, name := range i.Compiled {
		args = append(args, "COMPILED="+name)
	}
	for _, name := range slices.Sorted(maps.Keys(i.Files)) {
		args = append(args, name+"="+i.Files[name])
	}
	return args
}

func (i Import) explain(err error, stderr string, imported bool) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return diag.Failf(i.Pos, "importing %s did not finish in %v", i.Module, i.Timeout).WithOutput(stderr).
			Hintf("look for a wait in its init function or a static constructor; EXTBUILD_CHECK_TIMEOUT=5m allows longer")
	}
	if err != nil && !proc.Failed(err) {
		return err
	}
	if strings.Contains(stderr, "Sanitizer:") || strings.Contains(stderr, ": runtime error: ") {
		return diag.Failf(i.Pos, "a sanitizer stopped the import of %s", i.Module).WithOutput(stderr).Hintf("fix the fault that it reports")
	}
	if signal, ok := proc.Signal(err); ok {
		when, suspects := "was imported", "its init function and its static constructors"
		if imported {
			when, suspects = "was unloaded", "its static destructors and atexit functions"
		}
		return diag.Failf(i.Pos, "Python crashed (%v) when %s %s", signal, i.Module, when).WithOutput(stderr).
			Hintf("look at %s; `extbuild build --sanitize` may show the place", suspects)
	}
	// ImportError: /opt/conda/lib/libstdc++.so.6: version `GLIBCXX_3.4.30' not found (required by …)
	if m := regexp.MustCompile("Error: (.*libstdc\\+\\+[^:]*): version `(\\S+)' not found").FindStringSubmatch(stderr); m != nil {
		return diag.Failf(i.Pos, "module %s needs %s, but this Python loads an older libstdc++: %s", i.Module, m[2], m[1]).
			Hintf("update that copy (in conda: `conda install -c conda-forge libstdcxx`), or set CXX to a compiler as old as it is")
	}
	// ImportError: libfoo.so.1: cannot open shared object file: No such file or directory
	if m := regexp.MustCompile(`Error: (.+): cannot open shared object file`).FindStringSubmatch(stderr); m != nil {
		return diag.Failf(i.Pos, "module %s links, but the loader cannot find its library %s", i.Module, m[1]).
			Hintf("add the library's folder to library-dirs, which is searched at import too")
	}
	// ImportError: …/m.so: undefined symbol: PyLong_AsInt
	if m := regexp.MustCompile(`undefined symbol: (_?Py\w+)`).FindStringSubmatch(stderr); m != nil {
		return diag.Failf(i.Pos, "module %s uses %s, which this Python does not have", i.Module, m[1]).
			Hintf("choose a Python that has it with --python, or guard its use with PY_VERSION_HEX")
	}
	if !strings.Contains(stderr, "Traceback") {
		return diag.Failf(i.Pos, "Python exited while importing %s", i.Module).WithOutput(stderr).
			Hintf("look for a call of exit in its init function or a static constructor")
	}
	return diag.Failf(i.Pos, "module %s was built, but importing it fails", i.Module).WithOutput(OwnFramesRemoved(stderr)).
		Hintf("the import ran under %s", i.Python)
}

// OwnFramesRemoved leaves only the user's frames in a traceback.
func OwnFramesRemoved(traceback string) string {
	return regexp.MustCompile(`(?m)^  File "<(string|frozen importlib[^>]*)>".*\n(    .*\n)*`).ReplaceAllString(traceback, "")
}
