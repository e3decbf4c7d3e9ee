package build

import (
	"context"
	"fmt"
	"time"

	"extbuild/internal/cache"
)

// watchInterval is the least pause between two looks at a build's inputs. Looking, unlike
// inotify, also works on network and container mounts, and needs no list of folders.
const watchInterval = 100 * time.Millisecond

// Watch builds, and again whenever the result could differ, until ctx ends. It passes
// each result to show.
func Watch(ctx context.Context, o Options, show func(*Report, error)) error {
	for first := true; ; first = false {
		s, err := open(ctx, o)
		if err != nil && first {
			return err
		}
		settings, files := describeSettings(s, err), cache.NewFiles("")
		var report *Report
		if err == nil {
			files = cache.NewFiles(s.project.Root)
			report, err = s.build(ctx, files)
			err = s.log.finish(err)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		show(report, err)
		newLogger(o).print("watching for changes; Ctrl-C stops")
		if err := awaitChange(ctx, func() bool { return files.Changed() || describeSettings(open(ctx, o)) != settings }); err != nil {
			return err
		}
	}
}

func describeSettings(s *session, err error) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(s.stamp())
}

// awaitChange spends at most a tenth of its time looking, however large the project.
func awaitChange(ctx context.Context, changed func() bool) error {
	for {
		start := time.Now()
		if changed() {
			return ctx.Err()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(max(watchInterval, 9*time.Since(start))):
		}
	}
}
