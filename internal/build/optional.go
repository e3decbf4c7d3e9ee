package build

import (
	"errors"
	"fmt"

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
