package toolchain

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/internal/cache"
	"extbuild/internal/proc"
)

// Mode is a kind of build for finding faults. Its flags come after all others.
type Mode struct {
	Debug    bool
	Sanitize string // as -fsanitize takes it
}

// Flags returns the mode's flags for compiling.
func (m Mode) Flags() (flags []string) {
	if m.Sanitize != "" {
		flags = []string{"-O1", "-g", "-fno-omit-frame-pointer", "-fsanitize=" + m.Sanitize, "-fno-sanitize-recover=all"}
	}
	if m.Debug {
		flags = append(flags, "-O0", "-g")
	}
	return flags
}

// Assertions reports whether the mode leaves assert on.
func (m Mode) Assertions() bool { return m != Mode{} }

func isSanitizerRuntime(library string) bool {
	name, _, _ := strings.Cut(library, ".so")
	return strings.HasPrefix(name, "libclang_rt.") || slices.Contains([]string{"libasan", "libtsan", "liblsan", "libubsan", "libhwasan"}, name)
}

// SanitizerSettings returns the environment in which Python can load a binary that was
// built with a sanitizer, whose runtime must be first in the process. For any other
// binary it returns nothing.
func (c *Compiler) SanitizerSettings(ctx context.Context, store cache.Store, binary *Binary) []string {
	preload := slices.DeleteFunc(slices.Clone(binary.Needed), func(library string) bool { return !isSanitizerRuntime(library) })
	if len(preload) == 0 {
		return nil
	}
	for i, library := range preload {
		preload[i], _ = cache.Remember(store, cache.Key("runtime", c.ID, c.Path, library), func() (string, []string, error) {
			out, err := proc.Run(ctx, proc.Command{Args: slices.Concat(c.Command, []string{"-print-file-name=" + library})})
			path := filepath.Clean(strings.TrimSpace(string(out.Stdout)))
			return path, []string{path}, err
		})
	}
	// The runtime looks for __cxa_throw as it starts, and aborts at a throw if it found none.
	if slices.Contains(binary.Needed, "libstdc++.so.6") {
		preload = append(preload, "libstdc++.so.6")
	}
	return []string{
		"LD_PRELOAD=" + strings.TrimSuffix(strings.Join(preload, ":")+":"+os.Getenv("LD_PRELOAD"), ":"),
		// Python frees little at exit, and its own allocator would hide overruns.
		"ASAN_OPTIONS=" + strings.TrimSuffix("detect_leaks=0:"+os.Getenv("ASAN_OPTIONS"), ":"),
		"PYTHONMALLOC=malloc",
	}
}
