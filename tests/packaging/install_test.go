package packaging

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"extbuild/internal/testenv"
	"extbuild/internal/version"
)

// expectWorks starts a project with an installed program, builds it, and checks where the project looks for extbuild.
func expectWorks(t *testing.T, program, origin string) project {
	p := newProject(t, "").with("PATH=/usr/bin:/bin")
	expect(t, p.Run(program, "--version").Stdout, version.Number)
	p.Run(program, "new", "demo")
	p = p.in("demo")
	expect(t, p.Read("pyproject.toml"), `requires = ["extbuild @ `+origin)
	p.Run(program, "build", "--python", testenv.DefaultPython(t).Path)
	expect(t, p.Run("python", "-c", "import demo; print(demo.add(2, 3))").Stdout, "5")
	return p
}

func TestGoInstall(t *testing.T) {
	t.Parallel()
	p := newProject(t, "")
	p.in(testenv.Root()).with("GOBIN="+p.Dir).Run("go", "install", "-buildvcs=false", "./cmd/extbuild")
	demo := expectWorks(t, p.Path("extbuild"), "file://"+testenv.Root()+`"`)
	p.venv().install(demo.Dir).prints("import demo; print(demo.add(2, 3))", "5")
}

func TestOwnWheel(t *testing.T) {
	t.Parallel()
	wheel := ownWheel(t)
	v := newProject(t, "").venv().install(wheel)
	expectWorks(t, v.Path("bin/extbuild"), "file://"+wheel)
	expect(t, v.with("PATH=").Run(v.python(), "-m", "extbuild", "--version").Stdout, version.Number)
	v.tool("twine", "check", "--strict", wheel)
}

func TestPipInstallOfTheRepository(t *testing.T) {
	t.Parallel()
	// A copy has the changes that are not committed yet.
	repository := newProject(t, "")
	entries, err := os.ReadDir(testenv.Root())
	repository.must(err)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			repository.Run("cp", "-r", filepath.Join(testenv.Root(), entry.Name()), ".")
		}
	}
	repository.Write(".gitignore", repository.in(testenv.Root()).Read(".gitignore"))
	repository.commit()
	v := repository.venv().install("git+file://" + repository.Dir)
	expectWorks(t, v.Path("bin/extbuild"), "git+file://"+repository.Dir+"@")

	// The source of this copy is gone, so its magefile runs the program.
	p := v.with("PATH=" + v.Path("bin") + ":" + os.Getenv("PATH"))
	p.Run(v.Path("bin/extbuild"), "new", "demo", "--mage")
	expect(t, p.in("demo").Run("go", "tool", "mage", "build").Stderr, "built demo")
}

func TestOwnWorkflow(t *testing.T) {
	t.Parallel()
	newProject(t, "").in(testenv.Root()).Run(testenv.Need(t, "actionlint"), ".github/workflows/ci.yml")
}
