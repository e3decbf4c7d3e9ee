package build

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"extbuild/internal/cache"
	"extbuild/internal/engine"
	"extbuild/internal/plan"
	"extbuild/internal/proc"
	"extbuild/toolchain"
)

// compileAll starts the largest sources first, so that no core idles behind one at the end.
func (j *job) compileAll(ctx context.Context, compiles []plan.Compile) error {
	sizes := make(map[string]int64, len(compiles))
	for _, c := range compiles {
		sizes[c.Source] = cache.StatOf(j.engine.Files.Abs(c.Source)).Size
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(j.engine.Jobs)
	for _, c := range slices.SortedStableFunc(slices.Values(compiles), func(a, b plan.Compile) int { return cmp.Compare(sizes[b.Source], sizes[a.Source]) }) {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			outcome, err := j.compile(ctx, c, false)
			if err == nil && outcome.Rejected {
				return toolchain.CompileError(c.Source, outcome.Log)
			} else if err == nil {
				j.warn(outcome.Log)
			}
			return err
		})
	}
	return group.Wait()
}

// toolKey is the part of a key that stands for running this compiler with these words,
// and with the content of the files that its options name.
func (j *job) toolKey(compiler *toolchain.Compiler, args []string) []string {
	key := slices.Concat([]string{engine.Fact("the compiler", compiler.ID)}, args, toolchain.Environment())
	expanded := toolchain.Expand(args, j.Root)
	facts := toolchain.Hidden(expanded, j.Root)
	for _, file := range toolchain.NamedFiles(expanded, j.Root) {
		facts[file] = j.engine.Files.Digest(file).String()
	}
	for _, label := range slices.Sorted(maps.Keys(facts)) {
		key = append(key, engine.Fact(label, facts[label]))
	}
	return key
}

// compile brings an object up to date. Errors in the code are an outcome, not an error.
func (j *job) compile(ctx context.Context, c plan.Compile, urgent bool) (engine.Outcome, error) {
	args := c.Args()
	expanded := toolchain.Expand(args, j.Root)
	var beside sync.WaitGroup
	defer beside.Wait()
	return j.engine.Do(ctx, &engine.Action{
		Title: "compile " + shownSource(c), Key: j.toolKey(c.Compiler, args), Urgent: urgent,
		Inputs: []string{c.Source}, Outputs: append([]string{c.Object}, toolchain.SideOutputs(expanded, c.Object)...),
		SearchDirs: c.Compiler.SearchDirs(expanded), Roots: j.Roots(),
		Run: func(ctx context.Context, run engine.Runner) (engine.Outcome, error) {
			preamble := j.preambleOf(c)
			if preamble == nil {
				return j.runCompiler(ctx, run, c)
			}
			header, due := preamble.prepare()
			if header != "" && preamble.try(ctx, run, header) {
				return engine.Outcome{Read: readDepfile(j.engine.Files.Abs(c.Depfile()))}, nil
			} else if due {
				beside.Go(func() { preamble.precompile(ctx) })
			}
			outcome, err := j.runCompiler(ctx, run, c)
			if err == nil && !outcome.Rejected && !due && (header != "" || outcome.Log != "") {
				preamble.forget() // the source has warnings, or the header is damaged
			}
			return outcome, err
		},
	})
}

func shownSource(c plan.Compile) string { return strings.TrimPrefix(c.Source, plan.WorkDir+"/") }

func (j *job) runCompiler(ctx context.Context, run engine.Runner, c plan.Compile) (engine.Outcome, error) {
	depfile := j.engine.Files.Abs(c.Depfile())
	_ = os.Remove(depfile)
	log, err := j.launch(ctx, run, c.Compiler, c.Args())
	listed, readErr := os.ReadFile(depfile)
	outcome := engine.Outcome{Read: toolchain.ParseDepfile(string(listed)), Log: log}
	switch {
	case err == nil:
		return outcome, readErr
	case !proc.Failed(err):
		return outcome, err
	case readErr != nil || !toolchain.OnlyCodeErrors(log):
		for _, message := range toolchain.ParseErrors(log) {
			outcome.Read = append(outcome.Read, message.Pos.File)
		}
		return outcome, toolchain.CompileError(c.Source, log)
	}
	outcome.Rejected = true
	return outcome, nil
}

// launch runs a compile through the launcher, if there is one, and returns the compiler's
// messages. A failure is tried again without, so that a dead server costs only time.
func (j *job) launch(ctx context.Context, run engine.Runner, compiler *toolchain.Compiler, args []string) (string, error) {
	launcher := compiler.Launcher
	if len(launcher) == 0 {
		launcher = j.session.launcher
	}
	var complaint string
	if len(launcher) > 0 {
		command := engine.Tool(slices.Concat(launcher, args))
		command.Env = append(command.Env, toolchain.LauncherSettings...)
		out, err := run(ctx, command)
		own, log := toolchain.SplitLauncherMessages(string(out.Stderr))
		if err == nil || ctx.Err() != nil {
			j.log.warn(own)
			return log, err
		}
		complaint = fmt.Sprintf("warning: %s failed (%v), so the compiler ran without it\n%s", launcher[0], err, out.Stderr)
	}
	out, err := run(ctx, engine.Tool(args))
	if err == nil {
		j.log.warn(complaint)
	}
	return string(out.Stderr), err
}
