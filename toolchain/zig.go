package toolchain

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/proc"
)

// FindZig returns the path of zig: the one on PATH, or that of the ziglang package.
func FindZig(ctx context.Context, python string) (string, error) {
	// `zig env` answers in JSON before 0.15, and in Zig's own notation since.
	program := regexp.MustCompile(`zig_exe"? ?[:=] (".*")`)
	for _, command := range [][]string{{"zig"}, {"python-zig"}, {python, "-m", "ziglang"}} {
		out, _ := proc.Run(ctx, proc.Command{Args: append(command, "env")})
		if m := program.FindSubmatch(out.Stdout); m != nil {
			path, err := strconv.Unquote(string(m[1]))
			if err != nil {
				return "", err
			}
			return filepath.Abs(path)
		}
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return "", diag.Failf(diag.Pos{}, "--target needs zig, which is not installed").
		Hintf("run `pip install ziglang` or `conda install -c conda-forge zig`, or put zig on PATH")
}

// Zig returns zig's Clang for a target such as aarch64-linux-gnu.2.17.
func Zig(ctx context.Context, store cache.Store, zig string, language Language, target string) (*Compiler, error) {
	driver := "cc"
	if language == CXX {
		driver = "c++"
	}
	c, err := identify(ctx, store, language, []string{zig, driver, "-target", target})
	if err != nil {
		return nil, err
	}
	// It links by itself, and what it says of libraries is about this machine, not the target.
	c.Path, c.FastLinker, c.LibraryDirs = zig, "", nil
	// It names its own headers from whichever folder it was asked in.
	c.IncludeDirs = slices.DeleteFunc(c.IncludeDirs, func(dir string) bool { return !filepath.IsAbs(dir) })
	if strings.HasSuffix(target, "-musl") {
		c.LibraryDirs, err = c.findMusl(ctx)
	}
	return c, err
}

// findMusl returns the folder of the libc that zig links with. musl's symbols have no
// versions, so only that file tells them from symbols that nothing defines.
func (c *Compiler) findMusl(ctx context.Context) ([]string, error) {
	scratch, err := os.MkdirTemp("", "extbuild")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	args := slices.Concat([]string{c.Path, "cc"}, c.Command[2:], []string{"-v", "-s", "-shared", "-x", "c", os.DevNull, "-o", "empty.so"})
	out, err := proc.Run(ctx, proc.Command{Args: args, Dir: scratch})
	// ld.lld … --as-needed -L/ /home/me/.cache/zig/o/2191740c987f8d93/libc.so …
	if m := regexp.MustCompile(`(?m)^ld\.lld .* (/.*)/libc\.so\b`).FindSubmatch(out.Stderr); m != nil {
		return []string{string(m[1])}, nil
	}
	return nil, cmp.Or(ctx.Err(), error(diag.Failf(diag.Pos{File: c.Path}, "this zig cannot link for musl: %v", err).
		WithOutput(string(out.Stderr)).Hintf("install a newer zig")))
}
