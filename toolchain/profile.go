package toolchain

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/internal/proc"
)

// Profile gives the commands of profile-guided optimisation. GCC keeps the counts of each
// object beside it; Clang writes those of each binary to Dir, and wants them merged.
type Profile struct {
	Compiler *Compiler
	Dir      string
}

// HoldsCounts reports whether instrumented code wrote the file.
func HoldsCounts(path string) bool {
	return filepath.Ext(path) == ".gcda" || filepath.Ext(path) == ".profraw"
}

func (p Profile) merged() string { return filepath.Join(p.Dir, "merged.profdata") }

// CountingFlags instrument the code.
func (p Profile) CountingFlags() []string {
	if p.Compiler.Family == Clang {
		return []string{"-fprofile-generate=" + p.Dir}
	}
	return []string{"-fprofile-generate"}
}

// Merge returns the command that prepares the counts for use, or nil if none is needed.
func (p Profile) Merge(ctx context.Context, counts []string) []string {
	if p.Compiler.Family != Clang {
		return nil
	}
	// The format changes between releases, so the tool must be this compiler's own.
	out, _ := proc.Run(ctx, proc.Command{Args: slices.Concat(p.Compiler.Command, []string{"-print-prog-name=llvm-profdata"})})
	return append([]string{strings.TrimSpace(string(out.Stdout)), "merge", "--output=" + p.merged()}, counts...)
}

// UsingFlags optimise by the counts.
func (p Profile) UsingFlags() []string {
	if p.Compiler.Family == Clang {
		return []string{"-fprofile-use=" + p.merged(), "-Wno-profile-instr-unprofiled"}
	}
	// Code that the training missed stays optimised for speed, and threads may have raced on the counters.
	return []string{"-fprofile-use", "-fprofile-partial-training", "-fprofile-correction", "-Wno-missing-profile"}
}
