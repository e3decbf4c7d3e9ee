package build

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"extbuild/detect"
	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/toolchain"
)

// Inventory is what this machine can build with.
type Inventory struct {
	Pythons   []*detect.Python      `json:"pythons"`
	Versions  []string              `json:"versions"` // of the usable ones, as --python and actions/setup-python take them
	Compilers []*toolchain.Compiler `json:"compilers"`
}

// Detect lists the compilers, and the interpreters that o.Python admits.
func Detect(ctx context.Context, o Options) (*Inventory, error) {
	store := cache.Open()
	compilers := make(chan []*toolchain.Compiler, 1)
	go func() { compilers <- toolchain.All(ctx, store) }()
	finder, inventory := detect.Finder{Dir: o.fromUser("."), Store: store}, &Inventory{Pythons: []*detect.Python{}}
	if wanted, err := detect.ParseVersions(o.Python); err == nil {
		for _, p := range finder.All(ctx) {
			if wanted.Admits(p) {
				inventory.Pythons = append(inventory.Pythons, p)
			}
		}
	} else {
		p, err := finder.Choose(ctx, o.Python, detect.Versions{})
		if err != nil {
			return nil, err
		}
		inventory.Pythons = append(inventory.Pythons, p)
	}
	for _, p := range inventory.Pythons {
		if p.Problem == "" {
			inventory.Versions = append(inventory.Versions, p.Label())
		}
	}
	inventory.Versions, inventory.Compilers = slices.Compact(slices.Sorted(slices.Values(inventory.Versions))), <-compilers
	if len(inventory.Pythons) == 0 && o.Python != "" {
		return nil, diag.Failf(diag.Pos{}, "found no Python %s", o.Python).Hintf("`extbuild detect` lists those that there are")
	}
	return inventory, ctx.Err()
}

// Write prints the inventory as tables. With details, each interpreter's paths follow it.
func (v *Inventory) Write(w io.Writer, details bool) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "PYTHON\tABI\tFROM\tSUFFIX\tPATH")
	var unusable []string
	for _, p := range v.Pythons {
		if p.Problem != "" {
			unusable = append(unusable, fmt.Sprintf("  %s: %s\n", p.Path, p.Problem))
			continue
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", p.Version, p.ABI, p.Origin, p.Suffix, p.Path)
		fmt.Fprintf(table, "\t\t\t  headers\t%s\n", strings.Join(p.IncludeDirs, ", "))
		if details {
			fmt.Fprintf(table, "\t\t\t  library\t%s\n\t\t\t  config\t%s\n", p.Stdlib, p.ConfigDir)
		}
	}
	if len(unusable) > 0 {
		fmt.Fprint(table, "\nUNUSABLE\n", strings.Join(unusable, ""))
	}
	fmt.Fprintln(table, "\nCOMPILER\tVERSION\tLANGUAGE\tTARGET\tPATH")
	for _, c := range v.Compilers {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", c.Family, c.Version, c.Language, c.Target, c.Path)
	}
	_ = table.Flush()
}
