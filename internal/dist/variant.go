package dist

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/detect"
	"extbuild/internal/cache"
	"extbuild/internal/plan"
	"extbuild/internal/platform"
	"extbuild/toolchain"
)

// A variant is what one wheel is built for.
type variant struct {
	abi     string           // the tag's first two parts, such as cp311-abi3
	python  *detect.Python   // as the build sees it
	pythons []*detect.Python // all those chosen that the wheel serves

	// With --target:
	target    *platform.Platform
	compilers *plan.Tools
}

// variants returns one for each wheel that the chosen Pythons need.
func (p *project) variants(ctx context.Context) ([]variant, error) {
	pythons, err := p.choosePythons(ctx)
	if err != nil {
		return nil, err
	}
	var variants []variant
	for _, python := range pythons {
		abi := p.abiTag(python)
		if i := slices.IndexFunc(variants, func(v variant) bool { return v.abi == abi }); i >= 0 {
			variants[i].pythons = append(variants[i].pythons, python)
		} else {
			variants = append(variants, variant{abi: abi, python: python, pythons: []*detect.Python{python}})
		}
	}
	if p.options.Target == "" {
		return variants, nil
	}
	return variants, p.retarget(ctx, variants)
}

// choosePythons returns the oldest first: its headers are the ones to build an abi3 wheel with.
func (p *project) choosePythons(ctx context.Context) (pythons []*detect.Python, err error) {
	finder := detect.Finder{Dir: p.Root, Store: cache.Open()}
	if len(p.options.Interpreters) == 0 {
		python, err := finder.Choose(ctx, "", p.Versions)
		return []*detect.Python{python}, err
	}
	for _, choice := range p.options.Interpreters {
		chosen, err := finder.ChooseAll(ctx, detect.ChoiceIn(p.options.Dir, choice), p.Versions)
		if err != nil {
			return nil, err
		}
		if len(chosen) > 1 {
			chosen = slices.DeleteFunc(chosen, func(python *detect.Python) bool { return python.Debug }) // a range is for users' Pythons
		}
		pythons = append(pythons, chosen...)
	}
	slices.SortStableFunc(pythons, func(a, b *detect.Python) int { return a.Minor - b.Minor })
	return slices.CompactFunc(pythons, func(a, b *detect.Python) bool { return a.ID == b.ID }), nil
}

// abiTag says abi3 only if every module is built for the stable ABI.
func (p *project) abiTag(python *detect.Python) string {
	floor := 0
	for _, m := range p.Modules {
		minor := plan.StableMinor(m.Abi3, python)
		if minor == 0 {
			return fmt.Sprintf("cp3%d-%s", python.Minor, python.ABI)
		}
		floor = max(floor, minor)
	}
	return fmt.Sprintf("cp3%d-abi3", floor)
}

func (p *project) retarget(ctx context.Context, variants []variant) error {
	target, err := platform.ParseTarget(p.options.Target)
	if err != nil {
		return err
	}
	zig, err := toolchain.FindZig(ctx, variants[0].python.Path)
	if err != nil {
		return err
	}
	store, tools := cache.Open(), &plan.Tools{}
	if tools.C, err = toolchain.Zig(ctx, store, zig, toolchain.C, target.Triple()); err != nil {
		return err
	}
	if tools.CXX, err = toolchain.Zig(ctx, store, zig, toolchain.CXX, target.Triple()); err != nil {
		return err
	}
	for i := range variants {
		v := &variants[i]
		v.target, v.compilers = &target, tools
		if v.python, err = p.standIn(v.python, target); err != nil {
			return err
		}
	}
	return nil
}

// standIn returns the same Python as it is on the target. This machine's headers serve:
// what extensions see of them is equal on the 64-bit little-endian systems that are targets.
func (p *project) standIn(host *detect.Python, target platform.Platform) (*detect.Python, error) {
	python := *host
	python.Suffix = fmt.Sprintf(".cpython-%s-%s.so", strings.TrimPrefix(host.ABI, "cp"), target.Multiarch(host.Minor))
	python.ID = cache.Key(host.ID, target.String()).String()
	// Debian's pyconfig.h only includes <MULTIARCH/pythonX.Y/pyconfig.h>, where zig does not look.
	include := host.IncludeDirs[0]
	settings, err := os.ReadFile(filepath.Join(filepath.Dir(include), host.Arch()+"-linux-gnu", filepath.Base(include), "pyconfig.h"))
	if os.IsNotExist(err) {
		return &python, nil
	}
	dir := p.path(filepath.Join(workDir, "include"))
	python.IncludeDirs = append(slices.Clone(host.IncludeDirs), dir)
	return &python, cmp.Or(err, cache.WriteFile(filepath.Join(dir, target.Arch+"-linux-gnu", filepath.Base(include), "pyconfig.h"), settings))
}

// family returns that of the variant's C library.
func (v variant) family(binaries []*platform.Binary) string {
	switch {
	case v.target != nil:
		return v.target.Family
	case strings.Contains(v.python.Suffix, "-musl"):
		return platform.Musllinux
	}
	return cmp.Or(binaries[0].Family(), platform.Manylinux)
}

// runsHere reports whether this machine's Pythons can load the variant's modules.
func (v variant) runsHere() bool { return v.python.Suffix == v.pythons[0].Suffix }
