package testenv

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Project is a temporary folder in which a test runs commands.
type Project struct {
	Dir string
	Env []string // later settings win

	t testing.TB
}

// NewProject makes a folder with the files of a txtar archive, each under "-- name --".
func NewProject(t testing.TB, archive string) *Project {
	t.Helper()
	p := &Project{Dir: t.TempDir(), Env: Environ(t), t: t}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		p.Write(file.Name, string(file.Data))
	}
	return p
}

// OwnCache gives the project an empty cache, and returns its folder.
func (p *Project) OwnCache() string {
	dir := p.t.TempDir()
	p.Env = append(p.Env, "EXTBUILD_CACHE="+dir)
	return dir
}

// Path returns the absolute path of a file in the project.
func (p *Project) Path(name string) string { return filepath.Join(p.Dir, name) }

// Write creates or overwrites a file, with its folders.
func (p *Project) Write(name, content string) {
	p.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(p.Path(name)), 0o777), os.WriteFile(p.Path(name), []byte(content), 0o666)); err != nil {
		p.t.Fatal(err)
	}
}

// Read returns a file's content.
func (p *Project) Read(name string) string {
	p.t.Helper()
	content, err := os.ReadFile(p.Path(name))
	if err != nil {
		p.t.Fatal(err)
	}
	return string(content)
}

// Command prepares a program to run in the project. "extbuild" and "python" stand for
// the command under test and the default interpreter.
func (p *Project) Command(program string, args ...string) *exec.Cmd {
	switch program {
	case "extbuild":
		program = Extbuild(p.t)
	case "python":
		program = DefaultPython(p.t).Path
	}
	command := exec.CommandContext(p.t.Context(), program, args...)
	command.Dir, command.Env = p.Dir, p.Env
	return command
}

// Result is how a program ended.
type Result struct {
	Stdout, Stderr string
	Status         int // -1 if a signal killed it
}

// Try runs a program that may fail.
func (p *Project) Try(program string, args ...string) Result {
	p.t.Helper()
	var stdout, stderr bytes.Buffer
	command := p.Command(program, args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		p.t.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// Run runs a program that must succeed.
func (p *Project) Run(program string, args ...string) Result {
	p.t.Helper()
	result := p.Try(program, args...)
	if result.Status != 0 {
		p.t.Fatalf("%s %s: exit status %d\n%s%s", program, strings.Join(args, " "), result.Status, result.Stdout, result.Stderr)
	}
	return result
}
