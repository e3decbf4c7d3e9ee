package build

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/engine"
	"extbuild/internal/proc"
)

func (s *session) generatorKey(g *config.Generator) []string {
	program := s.scriptPython.ID
	if !strings.Contains(strings.Join(g.Command, " "), config.PythonMark) {
		program = ""
	}
	return slices.Concat([]string{"generate", engine.Fact("the interpreter", program)}, g.Command, g.Outputs, proc.Settings(g.Env...))
}

func (s *session) generatorKeys() (keys [][]string) {
	for _, g := range s.project.Generators {
		keys = append(keys, append(s.generatorKey(g), generatorInputs(g)...))
	}
	return keys
}

// generatorInputs include the program itself: a new protoc writes other code.
func generatorInputs(g *config.Generator) []string {
	if path, err := exec.LookPath(g.Command[0]); err == nil && filepath.IsAbs(path) {
		return append(slices.Clone(g.Inputs), path)
	}
	return g.Inputs
}

// runGenerators brings the outputs of the [[generate]] tables up to date. Each waits only
// for those whose outputs it reads, which the config has put before it.
func (s *session) runGenerators(ctx context.Context, files *cache.Files) error {
	generators, eng := s.project.Generators, s.engine(files)
	done := make([]chan struct{}, len(generators))
	for i := range done {
		done[i] = make(chan struct{})
	}
	return together(ctx, len(generators), func(ctx context.Context, i int) error {
		for before, earlier := range generators[:i] {
			if slices.ContainsFunc(earlier.Outputs, func(output string) bool { return slices.Contains(generators[i].Inputs, output) }) {
				select {
				case <-done[before]:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
		}
		err := s.runGenerator(ctx, eng, generators[i])
		if err == nil {
			close(done[i])
		}
		return err
	})
}

func (s *session) runGenerator(ctx context.Context, eng *engine.Engine, g *config.Generator) error {
	args := g.Command.With(s.scriptPython.Path)
	outcome, err := eng.Do(ctx, &engine.Action{
		Title: "generate " + strings.Join(g.Outputs, ", "), Key: s.generatorKey(g), Inputs: generatorInputs(g), Outputs: g.Outputs, InTree: true,
		Run: func(ctx context.Context, run engine.Runner) (engine.Outcome, error) {
			out, err := run(ctx, proc.Command{Args: args, Merged: true, Env: []string{proc.NoRebuild, "PYTHONDONTWRITEBYTECODE=1"}})
			if err != nil && ctx.Err() == nil {
				return engine.Outcome{}, diag.Failf(g.Places.Of("command"), "command: %s fails: %v", g.Command[0], err).WithOutput(string(out.Stdout)).
					Hintf(`it runs in the config's folder, with no shell; for a pipe or a >, write ["sh", "-c", "…"]`)
			}
			for _, output := range g.Outputs {
				if stat := cache.StatOf(eng.Files.Abs(output)); err == nil && (!stat.Exists() || stat.IsDir) {
					err = diag.Failf(g.Places.Of("outputs"), "outputs: the command did not write %s", output).WithOutput(string(out.Stdout)).
						Hintf("list just the files that it writes, from the config's folder")
				}
			}
			return engine.Outcome{Log: string(out.Stdout)}, err
		},
	})
	if err != nil {
		return err
	}
	if !outcome.Cached {
		s.log.print(outcome.Log)
	}
	for _, output := range g.Outputs {
		if err := enter(eng.Files, output); err != nil {
			return err
		}
	}
	return nil
}
