package dist

import (
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/internal/archive"
	"extbuild/internal/build"
	"extbuild/internal/diag"
	"extbuild/internal/metadata"
	"extbuild/internal/platform"
	"extbuild/toolchain"
)

// Wheels makes a wheel for each ABI among the chosen Pythons.
func Wheels(ctx context.Context, o Options) (made []*Archive, err error) {
	p, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	if len(o.CheckWith) > 0 && o.Target == "" {
		return nil, diag.Usagef(diag.Pos{}, "--check-with applies only to a wheel for another platform").Hintf("add --target, or choose Pythons with --python")
	}
	variants, err := p.variants(ctx)
	if err != nil {
		return nil, err
	}
	for _, v := range variants {
		w := &wheel{project: p, variant: v, Archive: &Archive{}}
		steps := w.make
		if o.Editable {
			steps = w.makeEditable
		}
		if err := steps(ctx); err != nil {
			return made, err
		}
		w.announce()
		made = append(made, w.Archive)
	}
	return made, nil
}

// A wheel is one that is being made.
type wheel struct {
	*project
	variant
	*Archive

	files   contents
	modules []placed
}

func (w *wheel) make(ctx context.Context) error {
	report, read, err := w.compile(ctx, w.variant)
	if err != nil {
		return err
	}
	if w.files, err = w.packageFiles(ctx, w.variant, read); err != nil {
		return err
	}
	if w.modules, err = w.placeModules(w.files, w.variant, report); err != nil {
		return err
	}
	return withScratch(w.path(workDir), func(scratch string) error {
		if err := w.addBinaries(ctx, read, scratch); err != nil {
			return err
		}
		finished, err := w.pack(ctx, w.files, w.Tag, scratch)
		if err != nil {
			return err
		}
		if err := w.verify(ctx, finished, scratch); err != nil {
			return err
		}
		w.Path, err = w.deliver(finished)
		return err
	})
}

// compile builds the modules in the work folder, and returns the files that the build read.
func (p *project) compile(ctx context.Context, v variant) (report *build.Report, read []string, err error) {
	place := v.abi
	if v.target != nil {
		place += "-" + v.target.String()
	}
	o := p.buildOptions(v, filepath.Join(workDir, place))
	o.Read = func(paths []string) { read = paths }
	// Stripping at the link, before any relinking, also drops the folder in which it was built.
	if !slices.ContainsFunc(p.compilerFlags(v), func(flag string) bool { return strings.HasPrefix(flag, "-g") && flag != "-g0" }) {
		o.LDFlags = []string{"-s"}
	}
	report, err = build.Build(ctx, o)
	return report, read, err
}

// compilerFlags are all that the user gives, with those in response files.
func (p *project) compilerFlags(v variant) []string {
	env, _ := toolchain.EnvironmentFlags() // the build reports the error
	flags := slices.Concat(env.CPP, env.C, env.CXX, strings.Fields(os.Getenv("CC")), strings.Fields(os.Getenv("CXX")))
	for _, m := range slices.Concat(p.Modules, p.Libraries) {
		m = m.For(v.python)
		flags = slices.Concat(flags, m.CFlags, m.CXXFlags)
		for _, table := range m.Files {
			flags = slices.Concat(flags, table.CFlags, table.CXXFlags)
		}
	}
	return toolchain.Expand(flags, p.Root)
}

// addBinaries adds the modules and the libraries that they need, and derives the tag from them.
func (w *wheel) addBinaries(ctx context.Context, read []string, scratch string) error {
	var binaries []*platform.Binary
	for _, m := range w.modules {
		binaries = append(binaries, m.Binary)
	}
	if binaries = append(binaries, otherBinaries(w.files)...); len(binaries) == 0 {
		w.Tag, w.TagReason = w.abi+"-linux_"+w.python.Arch(), "none of its modules was built"
		return nil
	}
	vendor := &platform.Vendor{Family: w.family(binaries), Folder: w.librariesFolder(), External: w.Package.External, Scratch: scratch}
	for _, file := range read {
		if !filepath.IsAbs(file) {
			file = w.path(file)
		}
		if dir := filepath.Dir(file); strings.Contains(filepath.Base(file), ".so") && !slices.Contains(vendor.Dirs, dir) {
			vendor.Dirs = append(vendor.Dirs, dir)
		}
	}
	others := slices.Clone(binaries[len(w.modules):])
	complete, vendored, err := vendor.Complete(ctx, binaries[:len(w.modules)])
	if err != nil {
		return err
	}
	for _, b := range complete {
		w.files.copy(b.Name, b.Path)
	}
	w.Vendored = vendored
	return w.chooseTag(vendor.Judge(append(complete, others...)))
}

// librariesFolder lies inside a package where there is one, so that the wheel installs a single name.
func (w *wheel) librariesFolder() string {
	for _, m := range w.modules {
		if dir := path.Dir(m.Name); dir != "." {
			return dir + "/" + metadata.Escaped(w.meta.Name) + ".libs"
		}
	}
	return metadata.Escaped(w.meta.Name) + ".libs"
}

func (w *wheel) chooseTag(verdict platform.Verdict) error {
	// No binary records that it was tuned to this machine's processor.
	for _, flag := range w.compilerFlags(w.variant) {
		if flag == "-march=native" || flag == "-mcpu=native" {
			verdict = platform.Verdict{Platform: platform.Platform{Family: platform.Linux, Arch: verdict.Arch}, Reason: "it was compiled with " + flag}
		}
	}
	platforms := []string{verdict.String()}
	if w.target != nil {
		if !verdict.Within(*w.target) {
			return diag.Failf(diag.Pos{}, "this cannot be a %s wheel: %s", w.target, verdict.Reason).
				Hintf("build the libraries that it uses for the target too, as [[library]] tables, or choose a newer target")
		}
		// A wheel that also loads on older systems than the target gets both tags, as from auditwheel.
		platforms = slices.Compact(slices.Sorted(slices.Values(append(platforms, w.target.String()))))
	}
	w.Tag, w.TagReason = w.abi+"-"+strings.Join(platforms, "."), verdict.Reason
	return nil
}

// pack writes a wheel of these files in scratch, and returns its path.
func (p *project) pack(ctx context.Context, files contents, tag, scratch string) (string, error) {
	described := p.describe()
	described.write(distInfo(p.meta)+"/WHEEL", wheelFile(tag))
	finished := filepath.Join(scratch, p.meta.Stem()+"-"+tag+".whl")
	return finished, create(finished, func(out io.Writer) error {
		return archive.WriteWheel(ctx, out, distInfo(p.meta), append(files.sorted(), described.sorted()...), p.when, scratch)
	})
}

func (w *wheel) announce() {
	if w.options.Editable {
		return
	}
	for _, library := range w.Vendored {
		w.say("vendored %s; its licence now applies to the wheel", library)
	}
	if strings.Contains(w.Tag, "-linux_") {
		w.say("warning: this wheel is for this machine only, and indexes refuse it: %s", w.TagReason)
	} else if w.options.Verbose {
		w.say("tagged %s: %s", w.Tag, w.TagReason)
	}
	if w.python.Debug {
		w.say("warning: this wheel is for a debug build of Python, which few users have")
	}
	if w.Unchecked != "" {
		w.say("warning: this wheel was not import-checked: %s", w.Unchecked)
	}
	if len(w.CheckedOn) > 0 {
		w.say("checked %s (Python %s)", filepath.Base(w.Path), strings.Join(w.CheckedOn, ", "))
	}
}
