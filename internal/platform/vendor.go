package platform

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/proc"
	"extbuild/toolchain"
)

// Vendor gives modules their own copies of the libraries that a system may lack.
type Vendor struct {
	Family   string
	Folder   string   // of the copies, in the wheel
	Dirs     []string // where the linker found libraries
	External []string // globs of libraries that the user's system or another package provides
	Scratch  string

	copies []*Binary
	names  map[string]string // of the copies, by the name under which each is needed
}

// Complete returns the modules as they go into the wheel, then the libraries that they
// need, however indirectly. Each copy is named after its content, so that it cannot be
// taken for another wheel's, and nothing that is returned searches outside the wheel.
func (v *Vendor) Complete(ctx context.Context, modules []*Binary) (complete []*Binary, originals []string, err error) {
	v.names = map[string]string{}
	for _, module := range modules {
		if err := v.collect(ctx, module, nil); err != nil {
			return nil, nil, err
		}
	}
	for i, b := range slices.Concat(modules, v.copies) {
		linkage := toolchain.Linkage{Renamed: maps.Clone(v.names)}
		// musl's loader takes either name for itself, but auditwheel knows only Alpine's.
		plainMusl := slices.Contains(b.Needed, "libc.so")
		linkage.Renamed["libc.so"] = "libc.musl-" + b.Arch + ".so.1"
		if i >= len(modules) {
			linkage.Soname, originals = path.Base(b.Name), append(originals, b.Path)
		}
		if slices.ContainsFunc(b.Needed, func(name string) bool { return v.names[name] != "" }) {
			folder, _ := filepath.Rel(path.Dir(b.Name), v.Folder)
			linkage.RunPath = strings.TrimSuffix("$ORIGIN/"+folder, "/.")
		}
		if linkage.Soname+linkage.RunPath != "" || len(b.searched) > 0 || plainMusl {
			relinked := filepath.Join(v.Scratch, strconv.Itoa(i)+".so")
			if err := toolchain.Relink(b.Path, relinked, linkage); err != nil {
				return nil, nil, err
			}
			if b, err = Read(b.Name, relinked); err != nil {
				return nil, nil, err
			}
		}
		complete = append(complete, b)
	}
	return complete, originals, nil
}

// collect passes search paths down, as the loader does not: a library's own dependency is
// often in a folder that only the module names.
func (v *Vendor) collect(ctx context.Context, b *Binary, inherited []string) error {
	searched := slices.Concat(b.searched, inherited)
	for _, name := range b.Needed {
		if strings.HasPrefix(name, "libpython3") {
			return diag.Failf(diag.Pos{}, "%s is linked with %s, which many Pythons do not have", b.Name, name).
				Hintf("take it out of the libraries: the interpreter supplies those symbols")
		}
		if v.names[name] != "" || !v.mustCopy(name) {
			continue
		}
		library := v.find(ctx, name, b.Arch, append(slices.Clone(searched), filepath.Dir(b.Path)))
		if library == nil {
			return diag.Failf(diag.Pos{}, "%s needs %s, and there is none for %s to put in the wheel", b.Name, name, b.Arch).
				Hintf("add its folder to library-dirs; if users get it some other way, write external = [%q] under [package]", name)
		}
		digest, err := cache.SumFile(library.Path)
		if err != nil {
			return err
		}
		stem, version, _ := strings.Cut(filepath.Base(name), ".so")
		// Tools take a file that ends in .so for a module.
		v.names[name] = stem + "-" + digest.String()[:8] + ".so" + cmp.Or(version, ".0")
		library.Name = path.Join(v.Folder, v.names[name])
		if !slices.ContainsFunc(v.copies, func(c *Binary) bool { return c.Name == library.Name }) {
			v.copies = append(v.copies, library)
		}
		if err := v.collect(ctx, library, searched); err != nil {
			return err
		}
	}
	return nil
}

func (v *Vendor) mustCopy(name string) bool {
	return !isPromised(name, v.Family) && !isProcessWide(name) && !v.isExternal(name)
}

func (v *Vendor) isExternal(name string) bool {
	return slices.ContainsFunc(v.External, func(glob string) bool {
		matched, _ := path.Match(glob, name)
		return matched
	})
}

// Judge returns the widest platform for a wheel that holds these binaries, of which there is at least one.
func (v *Vendor) Judge(binaries []*Binary) Verdict {
	return judge(binaries, v.Family, func(name string) bool {
		return v.isExternal(name) || slices.ContainsFunc(binaries, func(b *Binary) bool { return path.Base(b.Name) == name })
	})
}

// find prefers the library that the module was linked with to one that the loader might pick.
func (v *Vendor) find(ctx context.Context, name, arch string, searched []string) *Binary {
	first := func(dirs []string) *Binary {
		for _, dir := range dirs {
			if library, err := Read(name, filepath.Join(dir, filepath.Base(name))); err == nil && library.Arch == arch {
				return library
			}
		}
		return nil
	}
	if library := first(slices.Concat(searched, v.Dirs, filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")))); library != nil {
		return library
	}
	// 	libgomp.so.1 (libc6,x86-64) => /lib/x86_64-linux-gnu/libgomp.so.1
	known, _ := proc.Run(ctx, proc.Command{Args: []string{"/sbin/ldconfig", "-p"}})
	var dirs []string
	for line := range strings.Lines(string(known.Stdout)) {
		if _, file, ok := strings.Cut(strings.TrimSpace(line), " => "); ok && filepath.Base(file) == name {
			dirs = append(dirs, filepath.Dir(file))
		}
	}
	return first(append(dirs, "/lib", "/usr/local/lib", "/usr/lib"))
}
