package header

import (
	"context"
	"os"
	"slices"
	"strings"

	"extbuild/internal/diag"
	"extbuild/internal/proc"
	"extbuild/toolchain"
)

// probeFlags undo whatever in the user's flags would hide the debug information.
func (r Request) probeFlags() []string {
	flags := []string{"-c", "-o", r.Scratch + ".o", "-w", "-O0", "-g2", "-gdwarf-4", "-gz=none", "-gno-split-dwarf", "-gno-strict-dwarf", "-fno-lto",
		"-fno-debug-types-section", "-fno-sanitize=all", "-fdata-sections", "-fno-common", "-undef"}
	if r.Compiler.Family == toolchain.Clang {
		return append(flags, "-fstandalone-debug", "-ferror-limit=0", "-fno-caret-diagnostics", "-fno-zero-initialized-in-bss")
	}
	flags = append(flags, "-fmax-errors=0", "-ftrack-macro-expansion=0", "-fno-diagnostics-show-caret", "-fno-zero-initialized-in-bss")
	if r.Compiler.Language == toolchain.CXX {
		flags = append(flags, "-femit-class-debug-always")
	}
	return flags
}

// probe compiles the probes, dropping those that fail until the rest do not.
func (r Request) probe(ctx context.Context, w *walker) error {
	// The text is preprocessed already, so it must meet no macro or forced include again.
	expanded := r
	expanded.Flags = withoutPreprocessing(r.Flags)
	for probes := w.probes; ; {
		out, err := expanded.compile(ctx, w.probeText(probes), r.probeFlags()...)
		if err == nil {
			return r.readProbes(w, probes)
		} else if !proc.Failed(err) {
			return err
		}
		failures, unexplained := blame(string(out.Stderr))
		if unexplained || len(failures) == 0 {
			// Let the compiler speak of the user's own files, if they are at fault.
			plain, err := r.compile(ctx, w.unit.including(), "-fsyntax-only")
			if err != nil {
				return r.compileError(plain.Stderr)
			}
		}
		before := len(probes)
		probes = slices.DeleteFunc(probes, func(p *probe) bool {
			message, failed := failures[p.name]
			if failed && p.failed != nil {
				p.failed(message)
			}
			return failed
		})
		if len(probes) == before {
			return diag.Failf(r.Pos, "%s compiles, but its types cannot be read", strings.Join(r.Bind, ", ")).WithOutput(string(out.Stderr)).
				Hintf("this is a fault in extbuild; a smaller header that wraps what you need gets around it")
		}
	}
}

// blame returns the first error of each probe, and whether any error is no probe's.
func blame(output string) (failures map[string]string, unexplained bool) {
	failures = map[string]string{}
	for _, e := range toolchain.ParseErrors(output) {
		places := append([]diag.Pos{e.Pos}, e.Trail...)
		i := slices.IndexFunc(places, func(pos diag.Pos) bool { return strings.HasPrefix(pos.File, probePrefix) })
		if unexplained = unexplained || i != 0; i >= 0 && failures[places[i].File] == "" {
			failures[places[i].File] = e.Text
		}
	}
	return failures, unexplained
}

func (r Request) readProbes(w *walker, probes []*probe) error {
	if len(probes) == 0 {
		return nil
	}
	object, err := os.ReadFile(r.Abs(r.Scratch + ".o"))
	if err != nil {
		return err
	}
	info, err := readDebugInfo(object, w.cxx())
	if err != nil {
		return diag.Failf(r.Pos, "cannot read the compiler's debug information: %v", err).Hintf("remove flags that change its format")
	}
	for _, p := range probes {
		p.read(info)
	}
	return nil
}

func withoutPreprocessing(flags []string) (kept []string) {
	for i := 0; i < len(flags); i++ {
		if slices.Contains([]string{"-include", "-imacros", "-D"}, flags[i]) {
			i++
		} else if !strings.HasPrefix(flags[i], "-D") {
			kept = append(kept, flags[i])
		}
	}
	return kept
}
