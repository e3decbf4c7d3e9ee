package dist

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"extbuild/detect"
	"extbuild/internal/archive"
	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/metadata"
	"extbuild/internal/plan"
	"extbuild/internal/version"
)

// bundleVersion is the format that python/extbuild/stores/archives.py reads.
const bundleVersion = 1

// The formats of a bundle.
const (
	Zip    = "zip"
	SQLite = "sqlite"
)

// BundleOptions are what only a bundle takes.
type BundleOptions struct {
	Main   string // package.module:function
	Format string
}

func (o BundleOptions) validate() error {
	if o.Format != Zip && o.Format != SQLite {
		return diag.Usagef(diag.Pos{}, "--format cannot be %q", o.Format).Hintf("write %s or %s", Zip, SQLite)
	}
	if o.Main == "" {
		return nil
	}
	module, function, _ := strings.Cut(o.Main, ":")
	if slices.ContainsFunc(strings.Split(module+"."+function, "."), func(part string) bool { return !config.IsIdentifier(part) }) {
		return diag.Usagef(diag.Pos{}, "--main: %q does not name a function", o.Main).Hintf("write it as package.module:function")
	}
	if o.Format == SQLite {
		return diag.Usagef(diag.Pos{}, "--main applies only to a zip, since Python cannot run a database").Hintf("leave out --main or --format")
	}
	return nil
}

// A bundle holds what the wheels for several Pythons would install, side by side.
type bundle struct {
	*project
	BundleOptions
	*Archive

	files contents
	parts []*wheel
}

// Bundle makes one archive, from which each chosen Python can import the project.
func Bundle(ctx context.Context, o Options, own BundleOptions) (*Archive, error) {
	if err := own.validate(); err != nil {
		return nil, err
	}
	p, err := openNamed(ctx, o)
	if err != nil {
		return nil, err
	}
	b := &bundle{project: p, BundleOptions: own, Archive: &Archive{}, files: contents{}}
	if err := withScratch(p.path(workDir), func(scratch string) error { return b.make(ctx, scratch) }); err != nil {
		return nil, err
	}
	b.announce()
	return b.Archive, nil
}

// openNamed does without [project], which only an installer needs: the first module then gives the name.
func openNamed(ctx context.Context, o Options) (*project, error) {
	p, err := open(ctx, o)
	if err != nil && p != nil {
		if declared, readErr := config.LoadDeclared(p.Root); readErr == nil && !declared.Has("project") {
			top, _, _ := strings.Cut(p.Modules[0].Name, ".")
			p.meta, err = &metadata.Metadata{Name: top}, nil
		}
	}
	return p, err
}

func (b *bundle) make(ctx context.Context, scratch string) error {
	variants, err := b.variants(ctx)
	if err != nil {
		return err
	}
	for i, v := range variants {
		if err := b.addPart(ctx, v, filepath.Join(scratch, strconv.Itoa(i))); err != nil {
			return err
		}
	}
	b.addDescription()
	firstLine := ""
	if b.Main != "" {
		if err := b.addMain(ctx, scratch); err != nil {
			return err
		}
		firstLine = "#!/usr/bin/env python3\n"
	}
	finished := filepath.Join(scratch, b.fileName()+".pyz")
	err = create(finished, func(out io.Writer) error { return archive.WriteBundle(ctx, out, firstLine, b.files.sorted(), b.when) })
	if err != nil {
		return err
	}
	if err := b.verify(ctx, finished, scratch); err != nil {
		return err
	}
	if finished, err = b.inFormat(ctx, finished); err != nil {
		return err
	}
	b.Path, err = b.deliver(finished)
	return err
}

func (b *bundle) fileName() string {
	if b.meta.Version == "" {
		return b.meta.Name
	}
	return metadata.Escaped(b.meta.Name)
}

// addPart keeps the file of an older Python where two have the same name: an abi3 module serves later ones too.
func (b *bundle) addPart(ctx context.Context, v variant, scratch string) error {
	w := &wheel{project: b.project, variant: v, Archive: &Archive{}}
	report, read, err := w.compile(ctx, v)
	if err != nil {
		return err
	}
	if w.files, err = w.packageFiles(ctx, v, read); err != nil {
		return err
	}
	if w.modules, err = w.placeModules(w.files, v, report); err != nil {
		return err
	}
	if err := os.Mkdir(scratch, 0o777); err != nil {
		return err
	}
	if err := w.addBinaries(ctx, read, scratch); err != nil {
		return err
	}
	maps.Copy(w.files, b.files)
	b.files, b.parts = w.files, append(b.parts, w)
	b.Vendored = slices.Compact(slices.Sorted(slices.Values(append(b.Vendored, w.Vendored...))))
	return nil
}

func (b *bundle) pythons() (all []*detect.Python) {
	for _, w := range b.parts {
		all = append(all, w.pythons...)
	}
	slices.SortStableFunc(all, func(a, b *detect.Python) int { return cmp.Or(a.Minor-b.Minor, strings.Compare(a.ABI, b.ABI)) })
	return slices.CompactFunc(all, func(a, b *detect.Python) bool { return a.ABI == b.ABI })
}

func (b *bundle) addDescription() {
	if b.meta.Version != "" {
		maps.Copy(b.files, b.describe())
	}
	text, floor := fmt.Sprintf("Bundle-Version: %d\nGenerator: extbuild %s\n", bundleVersion, version.Number), 0
	for _, w := range b.parts {
		text += "Tag: " + w.Tag + "\n"
		for _, m := range b.Modules {
			floor = max(floor, plan.StableMinor(m.Abi3, w.python))
		}
	}
	if floor > 0 {
		text += fmt.Sprintf("Stable-ABI: cp3%d-abi3\n", floor)
	}
	b.files.write(".extbuild/BUNDLE", text)
}

func (b *bundle) verify(ctx context.Context, finished, scratch string) error {
	for i, w := range b.parts {
		if err := w.verify(ctx, finished, filepath.Join(scratch, strconv.Itoa(i))); err != nil {
			return err
		}
		b.CheckedOn, b.Unchecked = append(b.CheckedOn, w.CheckedOn...), cmp.Or(b.Unchecked, w.Unchecked)
	}
	if b.Main == "" {
		return nil
	}
	return b.verifyMain(ctx, finished)
}

// inFormat returns the path of the bundle as it is delivered.
func (b *bundle) inFormat(ctx context.Context, zipped string) (string, error) {
	if b.Format == SQLite {
		database := strings.TrimSuffix(zipped, ".pyz") + ".sqlar"
		return database, b.writeDatabase(ctx, zipped, database)
	}
	if b.Main == "" {
		return zipped, nil
	}
	info, err := os.Stat(zipped)
	if err != nil {
		return "", err
	}
	return zipped, os.Chmod(zipped, info.Mode()|info.Mode()&0o444>>2)
}

func (b *bundle) announce() {
	for _, library := range b.Vendored {
		b.say("vendored %s; its licence now applies to the bundle", library)
	}
	if b.Unchecked != "" {
		b.say("warning: this bundle was not import-checked: %s", b.Unchecked)
	}
	if len(b.CheckedOn) > 0 {
		b.say("checked %s (Python %s)", filepath.Base(b.Path), strings.Join(b.CheckedOn, ", "))
	}
}

// addScript adds the main module's file or package, where [package] has not.
func (b *bundle) addScript(ctx context.Context) error {
	top := b.Main[:strings.IndexAny(b.Main, ".:")]
	for name := range b.files {
		if strings.HasPrefix(name, top+"/") || strings.HasPrefix(name, top+".") {
			return nil
		}
	}
	for _, path := range []string{top + ".py", top, "src/" + top + ".py", "src/" + top} {
		if cache.StatOf(b.path(path)).Exists() {
			script, settings := *b.project, *b.Project
			settings.Package.Packages, settings.Package.Places.Keys = []string{path}, map[string]int{"packages": 0}
			script.Project = &settings
			files, err := script.packageFiles(ctx, b.parts[0].variant, nil)
			maps.Copy(b.files, files)
			return err
		}
	}
	return nil
}
