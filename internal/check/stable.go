package check

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"extbuild/internal/diag"
	"extbuild/toolchain"
)

// stableSymbols has a line for each symbol of CPython's stable ABI: its name, and the
// minor version of Python 3 that added it. The facts are those of Misc/stable_abi.toml.
//
//go:embed stable_abi.txt
var stableSymbols string

// StableABI checks that a binary needs nothing of Python beyond the stable ABI of 3.minor.
// Py_LIMITED_API does not ensure it: a source may undefine it, or an object predate it.
// With a minor of 0 there is nothing to check.
func StableABI(module string, pos diag.Pos, minor int, binary *toolchain.Binary) error {
	if minor == 0 {
		return nil
	}
	added := map[string]int{}
	for line := range strings.Lines(stableSymbols) {
		name, since, _ := strings.Cut(strings.TrimSpace(line), " ")
		added[name], _ = strconv.Atoi(since)
	}
	var faults []string
	for _, symbol := range binary.Unbound {
		switch since, stable := added[symbol]; {
		case !strings.HasPrefix(strings.TrimPrefix(symbol, "_"), "Py"):
		case !stable:
			faults = append(faults, "  "+symbol)
		case since > minor:
			faults = append(faults, fmt.Sprintf("  %s (stable since 3.%d)", symbol, since))
		}
	}
	if faults == nil {
		return nil
	}
	slices.Sort(faults)
	return diag.Failf(pos, "module %s uses symbols that are not in the stable ABI of Python 3.%d:", module, minor).
		WithOutput(strings.Join(faults, "\n")).Hintf("do without them, raise abi3, or remove it to build for each Python")
}
