package header

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/proc"
	"extbuild/toolchain"
)

// boundFiles tells the bound files from the others that the preprocessor reads.
type boundFiles struct {
	abs   func(string) string
	unit  *Unit
	paths map[cache.Stat]string // a file has one name, however it is reached
	// wholes are the bound files that stand also for the headers of their library.
	wholes []whole
}

type whole struct {
	path     string
	prefixes []string // of the absolute paths of its parts
}

// name returns the name by which to call a file if it is bound, and "" if not.
func (b *boundFiles) name(file string) string {
	path := filepath.Clean(b.abs(file))
	stat := cache.StatOf(path)
	if b.paths[stat] != "" || !stat.Exists() || stat.IsDir {
		return b.paths[stat]
	}
	for _, w := range b.wholes {
		for _, prefix := range w.prefixes {
			if rest, ok := strings.CutPrefix(path, prefix); ok && !strings.Contains("/"+rest, "/.") {
				b.paths[stat] = filepath.Clean(file)
				b.unit.PartOf[b.paths[stat]] = w.path
				return b.paths[stat]
			}
		}
	}
	return ""
}

// wholeOf gives a header its folder. In one that many libraries share, lzma.h has only
// lzma/…, lzma_… and lzma-….
func (r Request) wholeOf(path string) whole {
	absolute := filepath.Clean(r.Abs(path))
	folder := filepath.Dir(absolute)
	if !filepath.IsAbs(path) || filepath.Base(folder) != "include" && !slices.Contains(r.Compiler.IncludeDirs, folder) {
		return whole{path, []string{folder + "/"}}
	}
	stem := strings.TrimSuffix(absolute, filepath.Ext(absolute))
	return whole{path, []string{stem + "/", stem + "_", stem + "-"}}
}

// locate returns the path of a bound file, or "" if the include path does not have it.
func (r Request) locate(bound string) string {
	if !config.OnIncludePath(bound) {
		return bound
	}
	for _, dir := range append(toolchain.OptionValues(r.Flags, "-I", "-isystem"), r.Compiler.IncludeDirs...) {
		if path := filepath.Join(dir, strings.Trim(bound, "<>")); cache.StatOf(r.Abs(path)).Exists() {
			return path
		}
	}
	return ""
}

func (r Request) boundFiles(unit *Unit) (*boundFiles, error) {
	files := &boundFiles{abs: r.Abs, unit: unit, paths: map[cache.Stat]string{}}
	unit.PartOf = map[string]string{}
	for _, bound := range r.Bind {
		path := r.locate(bound)
		switch {
		case path == "":
			return nil, diag.Failf(r.Pos, "bind: %s is not on the include path", bound).
				Hintf("install the library's development package, or add the header's folder to include-dirs")
		case strings.ContainsAny(bound, "\"\n"):
			return nil, diag.Usagef(r.Pos, "bind: C cannot include %q, for the quote or line break in its path", bound).Hintf("rename it")
		case r.isUTF16(path):
			return nil, diag.Failf(diag.Pos{File: path}, "the file is in UTF-16, which compilers do not read").Hintf("save it as UTF-8")
		case config.OnIncludePath(bound):
			files.wholes = append(files.wholes, r.wholeOf(path))
		}
		files.paths[cache.StatOf(r.Abs(path))] = path
	}
	return files, nil
}

func (r Request) isUTF16(path string) bool {
	file, err := os.Open(r.Abs(path))
	if err != nil {
		return false // the compiler will say why
	}
	defer file.Close()
	var mark [2]byte
	_, _ = file.Read(mark[:])
	return mark == [2]byte{0xff, 0xfe} || mark == [2]byte{0xfe, 0xff}
}

// including returns a source that includes the bound files as the glue will.
func (u *Unit) including() []byte {
	var text strings.Builder
	for _, macro := range u.Macros {
		fmt.Fprintf(&text, "#ifndef %s\n#define %s\n#endif\n", strings.Fields(macro)[0], macro)
	}
	for _, operand := range u.Includes {
		text.WriteString("#include " + operand + "\n")
	}
	return []byte(text.String())
}

// preprocess includes each bound file, unless an earlier one does and it cannot be read twice.
func (r Request) preprocess(ctx context.Context, unit *Unit) (*preprocessed, []string, error) {
	files, err := r.boundFiles(unit)
	if err != nil {
		return nil, nil, err
	}
	depfile := r.Scratch + ".d"
	for direct := slices.Clone(r.Bind); ; {
		unit.Includes = nil
		for _, bound := range direct {
			if !config.OnIncludePath(bound) {
				bound = `"` + bound + `"`
			}
			unit.Includes = append(unit.Includes, bound)
		}
		out, err := r.compile(ctx, unit.including(), "-E", "-dD", "-w", "-MD", "-MF", depfile, "-MT", "header")
		if len(out.Stdout) > maxPreprocessed {
			return nil, nil, diag.Failf(r.Pos, "bind: with all that they include, the files come to more than %d MB", maxPreprocessed>>20).Hintf(smallerHint)
		}
		source := r.split(string(out.Stdout), files)
		before := len(direct)
		if direct = slices.DeleteFunc(direct, func(bound string) bool { return slices.Contains(source.repeated, r.locate(bound)) }); len(direct) < before {
			continue
		}
		listed, _ := os.ReadFile(r.Abs(depfile))
		// zig puts its input into a temporary file, and names that.
		included := slices.DeleteFunc(toolchain.ParseDepfile(string(listed)), func(path string) bool { return path == "-" || path == "<stdin>" || path == source.input })
		if proc.Failed(err) {
			err = r.compileError(out.Stderr)
		}
		return source, included, err
	}
}

// split takes the output apart. A header of the project that declares nothing is an
// umbrella, and stands for those that it includes.
func (r Request) split(output string, files *boundFiles) *preprocessed {
	source := splitPreprocessed(output, r.Compiler.Family, files.name)
	known := len(files.wholes)
	for _, bound := range r.Bind {
		if !config.OnIncludePath(bound) && config.IsHeader(bound) && !source.declares[bound] {
			files.wholes = append(files.wholes, r.wholeOf(bound))
		}
	}
	if len(files.wholes) > known {
		return splitPreprocessed(output, r.Compiler.Family, files.name)
	}
	return source
}
