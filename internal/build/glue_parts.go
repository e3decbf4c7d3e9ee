package build

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"extbuild/internal/engine"
	"extbuild/internal/plan"
	"extbuild/toolchain"
)

// glueSymbol matches the names that the glue and the probe define, mangled or not.
var glueSymbol = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^PyInit|^(_Z.*\d)?eb_`) })

// compileGlueParts compiles the glue on several cores, unless each part would have a copy of
// something in the bound files that must exist once. It returns the compiles to link.
func (j *job) compileGlueParts(ctx context.Context, whole plan.Compile, count int) ([]plan.Compile, engine.Outcome, error) {
	parts := []plan.Compile{whole}
	if count > 1 && j.repeatable {
		parts = whole.Parts(count)
	}
	outcomes := make([]engine.Outcome, len(parts))
	err := together(ctx, len(parts), func(ctx context.Context, i int) (err error) {
		outcomes[i], err = j.compile(ctx, parts[i], true)
		return err
	})
	var all engine.Outcome
	for _, outcome := range outcomes {
		if all.Rejected = all.Rejected || outcome.Rejected; !strings.Contains(all.Log, outcome.Log) {
			all.Log += outcome.Log
		}
	}
	// The header's probe does not show a variable within a static inline function.
	if err == nil && len(parts) > 1 && !all.Rejected && slices.ContainsFunc(parts, func(part plan.Compile) bool { return !j.canRepeat(part.Object) }) {
		return j.compileGlueParts(ctx, whole, 1)
	}
	return parts, all, err
}

func (j *job) canRepeat(object string) bool {
	return toolchain.CanRepeat(j.engine.Files.Abs(object), glueSymbol().MatchString)
}
