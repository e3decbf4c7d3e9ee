package plan

import (
	_ "embed"
	"fmt"
	"path"

	"extbuild/detect"
	"extbuild/internal/config"
	"extbuild/internal/diag"
)

// StableSuffix ends the name of a binary that is built for the stable ABI.
const StableSuffix = ".abi3.so"

// StableHeader is where StableHeaderText must be written before a module with abi3 is compiled.
const StableHeader = WorkDir + "/abi3/Python.h"

// StableHeaderText corrects Python's headers for the stable ABI of older versions.
//
//go:embed abi3.h
var StableHeaderText []byte

// StableMinor returns the oldest Python 3 that a module's binary serves through the stable
// ABI, or 0 if python needs a binary of its own. The macro, the suffix, the audit and the
// wheel's tag all follow from this one value.
func StableMinor(abi3 string, python *detect.Python) int {
	minor, _ := config.StableMinor(abi3, diag.Pos{}) // the config is valid
	if python.FreeThreaded || python.Debug || python.Minor < minor {
		return 0
	}
	return minor
}

// Suffix returns the end of a module's file name.
func Suffix(abi3 string, python *detect.Python) string {
	if StableMinor(abi3, python) > 0 {
		return StableSuffix
	}
	return python.Suffix
}

// LimitedAPI returns the flags that keep a module's code within the stable ABI, if it is to be.
// They go before Python's own folders.
func LimitedAPI(abi3 string, python *detect.Python) []string {
	if minor := StableMinor(abi3, python); minor > 0 {
		return []string{fmt.Sprintf("-DPy_LIMITED_API=0x03%02x0000", minor), "-I" + path.Dir(StableHeader)}
	}
	return nil
}
