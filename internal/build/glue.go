package build

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"extbuild/internal/binding"
	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/engine"
	"extbuild/internal/glue"
	"extbuild/internal/header"
	"extbuild/internal/plan"
	"extbuild/internal/stub"
	"extbuild/toolchain"
)

// Generate writes the glue and the stubs. It compiles the glue, to learn what cannot be
// bound, but none of the user's sources.
func Generate(ctx context.Context, o Options) (*Report, error) {
	s, err := open(ctx, o)
	if err != nil {
		return nil, err
	}
	unlock, _, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	files := cache.NewFiles(s.project.Root)
	if err := s.runGenerators(ctx, files); err != nil {
		return nil, err
	}
	jobs, err := s.jobs(files)
	if err != nil {
		return nil, err
	}
	report := &Report{}
	for _, j := range jobs {
		report.Modules = append(report.Modules, j.report)
	}
	err = each(ctx, jobs, func(j *job, ctx context.Context) error {
		if len(j.Config.Bind) == 0 {
			return nil
		}
		if err := j.generate(ctx); err != nil {
			return err
		}
		return j.publishStub()
	})
	return s.localised(report), err
}

// generate leaves glue that compiles. A module without sources is linked too, which
// shows what its library declares and lacks.
func (j *job) generate(ctx context.Context) error {
	if len(j.Sources())+len(j.libraries) == 0 {
		return j.makeWithGlue(ctx)
	}
	unit, err := j.readHeaders(ctx, func() {})
	if err != nil {
		return err
	}
	_, err = j.compileGlue(ctx, unit, binding.Rejections{})
	return err
}

// makeWithGlue compiles the sources and the runtime while the headers are being read.
func (j *job) makeWithGlue(ctx context.Context) error {
	var unit *header.Unit
	var bound *binding.Module
	rejected := binding.Rejections{}
	// All else waits for the headers, so no source may take the core from them.
	reading := make(chan struct{})
	underway := sync.OnceFunc(func() { close(reading) })
	group, inner := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		unit, err = j.readHeaders(inner, underway)
		if underway(); err != nil {
			return err
		}
		if len(j.Sources()) == 0 && !slices.ContainsFunc(j.Config.Bind, isSource) {
			if err := j.rejectUndefined(inner, unit, rejected); err != nil {
				return err
			}
		}
		bound, err = j.compileGlue(inner, unit, rejected)
		return err
	})
	group.Go(func() error {
		<-reading
		return j.compileAll(inner, append(j.Sources(), j.certainRuntime()...))
	})
	if err := group.Wait(); err != nil {
		return err
	}
	for {
		undefined, err := j.link(ctx, j.compiles)
		if err != nil {
			return err
		}
		if !rejectMissing(bound, undefined, rejected) {
			return j.audit(j.linked, undefined)
		}
		if bound, err = j.compileGlue(ctx, unit, rejected); err != nil {
			return err
		}
	}
}

// certainRuntime returns the parts of the runtime that are needed whatever the headers hold.
func (j *job) certainRuntime() []plan.Compile {
	compiles := []plan.Compile{j.Runtime("core.c")}
	if languages, _ := plan.GlueLanguages(j.Config); slices.Equal(languages, []toolchain.Language{toolchain.CXX}) {
		compiles = append(compiles, j.Runtime("exceptions.cpp"))
	}
	return compiles
}

// readHeaders reads the bound files in the first language in which they compile.
// It calls underway when a compiler starts on them.
func (j *job) readHeaders(ctx context.Context, underway func()) (*header.Unit, error) {
	languages, err := plan.GlueLanguages(j.Config)
	var first error
	for _, language := range languages {
		if j.Tools.For(language) == nil {
			continue
		}
		var unit *header.Unit
		if unit, err = j.readAs(ctx, language, underway); err == nil || ctx.Err() != nil {
			return unit, err
		}
		if first == nil {
			first = err
		}
	}
	return nil, likelierError(first, err)
}

// likelierError chooses between the errors of reading a header as C and as C++.
func likelierError(asC, asCXX error) error {
	if asC == nil || strings.Count(asCXX.Error(), "error") < strings.Count(asC.Error(), "error") || strings.Contains(asC.Error(), "No such file") {
		return asCXX
	}
	return asC
}

func (j *job) readAs(ctx context.Context, language toolchain.Language, underway func()) (*header.Unit, error) {
	compiler, flags, files := j.Tools.For(language), j.HeaderFlags(language), j.engine.Files
	scratch := filepath.Join(j.Work, "header")
	output := scratch + ".json"
	var fresh *header.Unit
	outcome, err := j.engine.Do(ctx, &engine.Action{
		Title: "read " + strings.Join(j.Config.Bind, ", "), Urgent: true, Outputs: []string{output}, Roots: j.Roots(),
		Key:        slices.Concat([]string{"read", engine.Fact("extbuild", toolchain.Self()), string(language)}, j.Config.Bind, j.toolKey(compiler, flags)),
		SearchDirs: compiler.SearchDirs(toolchain.Expand(flags, j.Root)),
		Run: func(ctx context.Context, run engine.Runner) (outcome engine.Outcome, err error) {
			underway()
			request := header.Request{Bind: j.Config.Bind, Pos: j.Config.Places.Of("bind"), Compiler: compiler, Flags: flags, Abs: files.Abs, Scratch: scratch, Run: run}
			if fresh, outcome.Read, err = header.Read(ctx, request); err != nil {
				return outcome, err
			}
			if compiler.ShowsState(toolchain.Expand(slices.Concat(compiler.Command, flags), j.Root)) && j.canRepeat(scratch+".o") {
				outcome.Log = "repeatable"
			}
			encoded, err := json.Marshal(fresh)
			if err != nil {
				return outcome, err
			}
			return outcome, os.WriteFile(files.Abs(output), encoded, 0o666)
		},
	})
	if j.headers, j.repeatable = outcome.Read, outcome.Log != ""; err != nil || fresh != nil {
		return fresh, err
	}
	encoded, err := os.ReadFile(files.Abs(output))
	if err != nil {
		return nil, err
	}
	unit := &header.Unit{}
	return unit, json.Unmarshal(encoded, unit)
}

// compileGlue binds, renders and compiles, leaving out what the compiler refuses until it refuses nothing.
func (j *job) compileGlue(ctx context.Context, unit *header.Unit, rejected binding.Rejections) (*binding.Module, error) {
	compile := j.Glue(unit.Language)
	for {
		bound, err := binding.Bind(unit, j.Config, rejected)
		if err != nil {
			return nil, err
		}
		rendered, err := glue.Render(bound)
		if err != nil {
			return nil, err
		}
		if err := j.engine.Files.Write(compile.Source, rendered.Source); err != nil {
			return nil, err
		}
		var parts, runtime []plan.Compile
		for _, file := range rendered.Runtime {
			runtime = append(runtime, j.Runtime(file))
		}
		var outcome engine.Outcome
		err = together(ctx, 2, func(ctx context.Context, step int) (err error) {
			if step == 0 {
				parts, outcome, err = j.compileGlueParts(ctx, compile, rendered.Parts)
				return err
			}
			if j.stub, err = stub.Render(bound); err != nil {
				return err
			}
			return j.compileAll(ctx, runtime)
		})
		switch {
		case err != nil:
			return nil, err
		case !outcome.Rejected:
			j.warn(outcome.Log)
			j.compiles, j.names = slices.Concat(j.Sources(), parts, runtime), bound.Names()
			j.report.Glue, j.report.Bound, j.report.Skipped = compile.Source, symbols(bound.Bound), symbols(bound.Skipped)
			return bound, nil
		case !rejectFailing(rendered, compile.Source, outcome.Log, rejected):
			return nil, glueError(compile.Source, outcome.Log)
		}
	}
}

func symbols(entries []binding.Entry) []Symbol {
	converted := make([]Symbol, len(entries))
	for i, entry := range entries {
		converted[i] = Symbol(entry)
	}
	return converted
}

func glueError(source, log string) *diag.Error {
	err := toolchain.CompileError(source, log)
	if strings.HasPrefix(err.Pos.File, plan.WorkDir) && !strings.Contains(err.Cause, "Python.h") {
		return err.Hintf("a macro or a name in the bound files may clash with Python.h or with the glue's own, which start with eb_")
	}
	return err
}
