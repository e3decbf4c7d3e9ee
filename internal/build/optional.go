package build

import (
	"errors"
	"fmt"
	"os"

	"extbuild/internal/diag"
	"extbuild/internal/plan"
)

// excusable reports whether a build may succeed although this module failed so.
// A mistake in the config is one on every machine, and is never excused.
func excusable(m *plan.Module, err error) bool {
	failure, ok := errors.AsType[*diag.Error](err)
	return ok && !failure.Usage && m.Config.Optional
}

func (j *job) excuse(err error) {
	j.failure = err
	j.report.Path, j.report.Failure = "", err.Error()
	j.warn(fmt.Sprintf("warning: the optional module %s is left out: %v", j.Config.Name, err))
}

// withdraw removes the older binary of an optional module that failed, which Python would
// otherwise import in place of the package's fallback.
func (j *job) withdraw() error {
	files := j.engine.Files
	defer files.Published(j.Output)
	if output := files.Abs(j.Output); IsOurs(output) {
		return os.Remove(output)
	}
	return nil
}
