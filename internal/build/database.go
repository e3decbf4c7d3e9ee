package build

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/plan"
)

// databaseName is the file in which clangd and other tools look for each source's flags.
const databaseName = "compile_commands.json"

type databaseEntry struct {
	Directory string   `json:"directory"`
	File      string   `json:"file"`
	Arguments []string `json:"arguments"`
	Output    string   `json:"output"`
}

// CompileCommands writes the project's compilation database, and returns its path. It
// compiles nothing, so it also serves sources that are broken.
func CompileCommands(ctx context.Context, o Options) (string, error) {
	s, err := open(ctx, o)
	if err != nil {
		return "", err
	}
	if cache.StatOf(s.databasePath()).Exists() && !s.ownsDatabase() {
		return "", notOurs(databaseName).Hintf("delete it if it is left from another build tool")
	}
	return s.shown(databaseName), s.writeDatabase()
}

func notOurs(path string) *diag.Error {
	return diag.Failf(diag.Pos{File: path}, "extbuild did not write this file, and will not replace it")
}

func (s *session) databasePath() string { return filepath.Join(s.project.Root, databaseName) }

// ownsDatabase goes by the outputs, since the format has no room for a mark.
func (s *session) ownsDatabase() bool {
	text, _ := os.ReadFile(s.databasePath())
	var entries []databaseEntry
	return json.Unmarshal(text, &entries) == nil && len(entries) > 0 &&
		!slices.ContainsFunc(entries, func(e databaseEntry) bool { return !strings.HasPrefix(e.Output, plan.WorkDir+"/") })
}

// refreshDatabase keeps one that the user asked for in step with the project's usual build.
func (s *session) refreshDatabase() {
	if o := s.options; len(o.Targets) == 0 && o.Out == "" && o.Interpreter == nil && s.ownsDatabase() {
		_ = s.writeDatabase() // an editor's help is no reason to fail a build
	}
}

func (s *session) writeDatabase() error {
	var entries []databaseEntry
	for _, m := range slices.Concat(s.modules, s.libraries) {
		if s.unplanned[m.Config.Name] != nil {
			continue
		}
		for _, c := range m.UserFiles() {
			entries = append(entries, databaseEntry{s.project.Root, c.Source, append([]string{c.Compiler.Program()}, c.Args()[1:]...), c.Object})
		}
	}
	if entries == nil {
		return diag.Usagef(s.project.Places.Table, "the project has no source or header of its own to describe").Hintf("editors need no %s for it", databaseName)
	}
	text, _ := json.MarshalIndent(entries, "", "  ")
	if text = append(text, '\n'); cache.NewFiles(s.project.Root).Digest(databaseName) == cache.Sum(text) {
		return nil
	}
	if err := cache.WriteFile(s.databasePath(), text); err != nil {
		return cannotWrite(databaseName, err)
	}
	return nil
}
