package toolchain

import (
	"path/filepath"
	"slices"
	"strings"
)

// launchers are the programs that are recognised in front of the compiler in $CC or $CXX.
var launchers = []string{"ccache", "sccache", "buildcache", "distcc", "icecc"}

func splitLauncher(command []string) (launcher, compiler []string) {
	n := 0
	for n+1 < len(command) && slices.Contains(launchers, filepath.Base(command[n])) && !strings.HasPrefix(command[n+1], "-") {
		n++
	}
	return command[:n], command[n:]
}

// LauncherSettings make ccache and sccache preprocess. Their direct modes miss a new
// header that shadows an old one, and extbuild's own cache has had the easy hits.
var LauncherSettings = []string{"CCACHE_NODIRECT=1", "SCCACHE_DIRECT=false"}

// SplitLauncherMessages parts what launchers said, which describes one moment, from what
// the compiler said, which describes the code.
func SplitLauncherMessages(output string) (launcher, compiler string) {
	var parts [2]strings.Builder
	for line := range strings.Lines(output) {
		// distcc[123] (dcc_build_somewhere) Warning: failed to distribute, running locally instead
		if end := strings.IndexAny(line, "[:"); end > 0 && slices.Contains(launchers, strings.ToLower(line[:end])) {
			parts[0].WriteString(line)
		} else {
			parts[1].WriteString(line)
		}
	}
	return parts[0].String(), parts[1].String()
}
